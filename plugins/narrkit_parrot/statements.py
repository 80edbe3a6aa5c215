"""Section 3.3: a question becomes a statement with a typed mask where its answer goes."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from narrkit import BLANK, Component, check_template, fill, words

Share = Annotated[float, Field(ge=0, le=1)]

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


@dataclass(frozen=True)
class Statement:
    """A text with a BLANK for each mask, and the masks' types. A `fallback` is a question with a mask put after it."""

    text: str
    types: tuple[str, ...]
    fallback: bool = False

    @classmethod
    def after(cls, question: str) -> "Statement":
        """For a question that cannot be turned around, such as a yes/no question."""
        wh_word = next((word for word in words(question) if word in WH_TYPES), "what")
        return cls(f"{question.strip()} {BLANK}", (WH_TYPES[wh_word],), fallback=True)

    def written(self, mask: str) -> str:
        """The text with each mask written by a template with {type} and {blank}."""
        first, *rest = self.text.split(BLANK)
        masks = (fill(mask, type=wh_type, blank=BLANK) for wh_type in self.types)
        return first + "".join(written + piece for written, piece in zip(masks, rest, strict=True))


def check_format(template: str, mask: str) -> None:
    """Raise InputError unless these can write a model's input and its masks."""
    check_template(template, ["statement", "passage"])
    check_template(mask, [], ["type", "blank"])


class Rewriter(Component):
    """Turns questions into masked statements."""

    KIND = "rewriter"

    @abstractmethod
    def rewrite(self, questions: Sequence[str]) -> list[Statement]:
        """One statement with one mask for each question, in order."""
