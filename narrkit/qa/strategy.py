"""The kind of component that `qa=` chooses."""

from abc import abstractmethod
from collections.abc import Collection, Sequence

from narrkit.core.errors import NarrkitError
from narrkit.core.interfaces import Component, Reader, Retriever
from narrkit.core.records import Answer, Passage, Question


class Strategy(Component):
    """Has a reader answer questions on stories that are too long to read through."""

    KIND = "qa"

    @abstractmethod
    def answer(self, reader: Reader, questions: Sequence[Question]) -> list[Answer]:
        """One answer for each question, in order, with its evidence at the story's offsets."""

    def suited_to(self, reader: Reader, named: Collection[str]) -> "Strategy":
        """This strategy with the defaults that suit a reader. The settings that the user has `named` stay."""
        return self


def retrieve(retriever: Retriever, questions: Sequence[Question], count: int) -> list[list[Passage]]:
    """Each question's most relevant passages, once they are known to be its story's own text."""
    name = type(retriever).__name__
    found = retriever.retrieve(questions, count)
    if len(found) != len(questions):
        raise NarrkitError(f"{name} gave {len(found)} lists of passages for {len(questions)} questions.")
    for question, passages in zip(questions, found, strict=True):
        for passage in passages:
            if question.passage[passage.span.start : passage.span.end] != passage.span.text:
                raise NarrkitError(f"{name} gave a passage that is not the story's text at its offsets. Use Span.of.")
    return [passages[:count] for passages in found]
