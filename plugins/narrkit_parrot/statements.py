"""Section 3.3, first half: QA2D turns a question into a statement, with a typed mask where its answer goes."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import BLANK, Component, Decoding, Model, check_template, fill, words

WH_TYPES = {
    "who": "who",
    "whom": "who",
    "whose": "who",
    "what": "what",
    "which": "what",
    "when": "when",
    "where": "where",
    "why": "why",
    "how": "how",
}
"""The type that each question word gives its mask."""

_PLACEHOLDER = "XYZ"  # an answer that QA2D copies as it is
_QA2D_DECODING = Decoding(max_tokens=96)


@dataclass(frozen=True)
class Statement:
    """A text with a BLANK for each mask, and the masks' types. A `fallback` is a question with a mask put after it."""

    text: str
    types: tuple[str, ...]
    fallback: bool = False

    @classmethod
    def after(cls, question: str) -> "Statement":
        """The fallback for a question that cannot be turned around, such as a yes/no question."""
        return cls(f"{question.strip()} {BLANK}", (_type_of(question),), fallback=True)

    def written(self, mask: str) -> str:
        """The text with each mask written by a template with {type} and {blank}."""
        text, *pieces = self.text.split(BLANK)
        for wh_type, piece in zip(self.types, pieces, strict=True):
            text += fill(mask, type=wh_type, blank=BLANK) + piece
        return text


class Rewriter(Component):
    """Turns questions into masked statements."""

    KIND = "rewriter"

    @abstractmethod
    def rewrite(self, questions: Sequence[str]) -> list[Statement]:
        """One statement with one mask for each question, in order."""


@dataclass
class Qa2dRewriter(Rewriter):
    """Rewrites a question with a QA2D checkpoint."""

    model: Model = Model.default("MarkS/bart-base-qa2d")
    template: str = "question: {question} answer: {answer}"
    """With {question} and {answer}."""

    def check(self) -> None:
        check_template(self.template, ["question", "answer"])
        self.model.require()

    def rewrite(self, questions: Sequence[str]) -> list[Statement]:
        prompts = [fill(self.template, question=question, answer=_PLACEHOLDER) for question in questions]
        statements = []
        for question, (reply,) in zip(questions, self.model.generate(prompts, _QA2D_DECODING), strict=True):
            if reply.finished and reply.text.count(_PLACEHOLDER) == 1:
                statements.append(Statement(reply.text.replace(_PLACEHOLDER, BLANK), (_type_of(question),)))
            else:
                statements.append(Statement.after(question))
        return statements


def check_format(template: str, mask: str) -> None:
    """Raise InputError unless these can write a model's input and its masks."""
    check_template(template, ["statement", "passage"])
    check_template(mask, [], ["type", "blank"])


def _type_of(question: str) -> str:
    """The type of its first question word."""
    for word in words(question):
        if word in WH_TYPES:
            return WH_TYPES[word]
    return "what"
