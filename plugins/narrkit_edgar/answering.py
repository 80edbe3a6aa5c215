"""Section 3.2: each question is answered with events that could have come just before."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from narrkit import Chat, Component, Decoding, Model
from narrkit_edgar.questions import UNKNOWN, WhyQuestion
from narrkit_edgar.story import lines_of

_INSTRUCTION = (
    "You write a story backward. Answer the question in one short sentence, by inventing a new, concrete event that "
    "happened before the story began."
)
_EXAMPLES = (
    ("Nils sold his boat and moved inland.", "Why did Nils sell his boat?", "Nils had grown terrified of the sea."),
    (
        "Nils had grown terrified of the sea. Nils sold his boat and moved inland.",
        "Why had Nils grown terrified of the sea?",
        "A winter storm had swept his brother overboard before his eyes.",
    ),
    (
        "The queen pardoned the thief.",
        "Why did the queen want to show mercy?",
        "The queen had seen the thief give the stolen bread to orphans.",
    ),
    (
        "The baker had caught her partner stealing. She changed the locks.",
        "Why had the baker caught her partner stealing?",
        "The baker had hidden in the shop one night to watch the till.",
    ),
    (
        "A fire had gutted Ada's barn. Ada had lost her harvest. Ada begged her rival for a loan.",
        "Why had a fire gutted Ada's barn?",
        "Ada had left a cracked lantern burning beside the hay.",
    ),
)
_EXAMPLES_CAST = ("Nils", "Ada")
_OPENING = "Earlier:"
_LEADING_PRONOUN = re.compile(r"^(he|she)\b", re.IGNORECASE)


class Answerer(Component):
    """Answers why-questions with earlier events."""

    KIND = "answerer"

    @abstractmethod
    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        """Some events for each question. `window` is the opening of the story so far."""

    def needs(self) -> frozenset[str]:
        """What the model's backend must be able to do."""
        return frozenset()


@dataclass
class InstructedAnswerer(Answerer):
    """Shows an instruction model a few stories written backward, and samples one earlier event at a time."""

    answers: PositiveInt = 8
    """For each question."""
    max_tokens: PositiveInt = 24
    """The longest reply."""
    temperature: PositiveFloat = 0.8
    """Of sampling."""
    horizon_ngram: NonNegativeInt = 0
    """If set, no run of this many tokens from an earlier step may come again."""

    def needs(self) -> frozenset[str]:
        return self._decoding("", 0).needs

    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        story = " ".join(window)
        examples = tuple((_request(told, asked), f"{_OPENING} {event}") for told, asked, event in _EXAMPLES)
        chats = [Chat(_request(story, question.text), _INSTRUCTION, examples, _OPENING) for question in questions]
        replies = model.generate(chats, self._decoding(questions[0].horizon, seed)) if questions else []
        strangers = [name for name in _EXAMPLES_CAST if name not in story]
        return [
            [
                event
                for reply in group
                if (event := _as_event(reply.text, question.character)) and not any(name in event for name in strangers)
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


def _request(story: str, question: str) -> str:
    return f"Story: {story}\nQuestion: {question}"


def _as_event(reply: str, character: str) -> str:
    first = "".join(lines_of(reply)[:1])
    # The event will open the story, where a pronoun would refer to nobody.
    event = first if character == UNKNOWN else _LEADING_PRONOUN.sub(lambda _: character, first)
    return event[:1].upper() + event[1:]
