"""Section 3.2: each question is answered with events that could have come just before."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from narrkit import Completion, Component, Decoding, Model
from narrkit_edgar.chain import Chain, copies_an_example
from narrkit_edgar.questions import UNKNOWN, WhyQuestion
from narrkit_edgar.story import lines_of

_LEADING_PRONOUN = re.compile(r"^(he|she)\b", re.IGNORECASE)
_NAMES_NOBODY = re.compile(r"(he|she|they|it|his|her|their|this|that|of)\b", re.IGNORECASE)


class Answerer(Component):
    """Answers why-questions with earlier events."""

    KIND = "answerer"

    @abstractmethod
    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        """Some events for each question, the likeliest first. `window` is the opening of the story so far."""

    def needs(self) -> frozenset[str]:
        """What the model's backend must be able to do."""
        return frozenset()


@dataclass
class InstructedAnswerer(Answerer):
    """Shows an instruction model a few stories written backward, and samples one earlier event at a time."""

    answers: PositiveInt = 6
    """For each question."""
    max_tokens: PositiveInt = 26
    """The longest reply."""
    temperature: PositiveFloat = 0.7
    """Of sampling."""
    horizon_ngram: NonNegativeInt = 0
    """If set, no run of this many tokens from an earlier step may come again."""

    def needs(self) -> frozenset[str]:
        return self._decoding("", 0).needs

    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        story = " ".join(window)
        chats = [(question.chain or Chain(story)).answering(question.text) for question in questions]
        replies = model.generate(chats, self._decoding(questions[0].horizon, seed)) if questions else []
        # In a long story the ending lies outside the window.
        told = " ".join([story, *{question.chain.ending for question in questions if question.chain}])
        return [
            [
                event
                for reply in sorted(group, key=_doubtfulness)
                if (event := _as_event(reply.text, question.character)) and not copies_an_example(event, told)
            ]
            for question, group in zip(questions, replies, strict=True)
        ]

    def _decoding(self, horizon: str, seed: int) -> Decoding:
        return Decoding(
            self.max_tokens,
            self.answers,
            temperature=self.temperature,
            top_p=0.9,
            seed=seed,
            one_line=True,
            no_repeat_ngram=self.horizon_ngram,
            horizon=horizon,
        )


def _doubtfulness(reply: Completion) -> tuple[bool, float]:
    return bool(_NAMES_NOBODY.match(reply.text)), -reply.logprob


def _as_event(reply: str, character: str) -> str:
    first = "".join(lines_of(reply)[:1])
    # The event will open the story, where a pronoun would refer to nobody.
    event = first if character == UNKNOWN else _LEADING_PRONOUN.sub(lambda _: character, first)
    return event[:1].upper() + event[1:]
