"""Section 3.2: each question is answered with events that could have come just before."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import PositiveFloat, PositiveInt

from narrkit import Chat, Component, Decoding, Model, sentences
from narrkit_edgar.questions import WhyQuestion

_INSTRUCTION = (
    "You write stories backward. Given how a story goes on and a question about it, answer with one short sentence "
    "that invents one concrete earlier event."
)
_EXAMPLES = (
    (
        "Story: Nils sold his boat and moved inland.\nQuestion: Why did Nils want to leave the sea?",
        "Nils wanted to leave the sea because, earlier, a storm had drowned his brother.",
    ),
    (
        "Story: The queen pardoned the thief.\nQuestion: Why did the queen have to think again?",
        "The queen had to think again because, earlier, she had seen the thief give the bread to orphans.",
    ),
)
_LEADING_PRONOUN = re.compile(r"^(he|she)\b")


class Answerer(Component):
    """Answers why-questions with earlier events."""

    KIND = "answerer"

    @abstractmethod
    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        """Some events for each question. `window` is the opening of the story so far."""


@dataclass
class InstructedAnswerer(Answerer):
    """Starts an instruction model's reply with "... because, earlier," and keeps the event that it goes on with."""

    answers: PositiveInt = 2
    """For each question."""
    max_tokens: PositiveInt = 28
    temperature: PositiveFloat = 0.8

    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        chats = [
            Chat(
                f"Story: {' '.join(window)}\nQuestion: {question.text}",
                _INSTRUCTION,
                _EXAMPLES,
                opening=f"{_capitalized(question.premise)} because, earlier,",
            )
            for question in questions
        ]
        decoding = Decoding(
            self.max_tokens, self.answers, temperature=self.temperature, top_p=0.9, seed=seed, one_line=True
        )
        return [
            [_as_event(reply.text, question.character) for reply in replies if reply.text]
            for question, replies in zip(questions, model.generate(chats, decoding), strict=True)
        ]


def _as_event(reply: str, character: str) -> str:
    # The event will open the story, where a pronoun would refer to nobody.
    return _capitalized(_LEADING_PRONOUN.sub(lambda _: character, sentences(reply)[0].text))


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
