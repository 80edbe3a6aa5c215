"""A reader for jobs that score only the retriever."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit.core.interfaces import Reader
from narrkit.core.records import Answer, Question


@dataclass
class NoReader(Reader):
    """Answers nothing, so that `evaluator=retrieval` can score a retriever by itself."""

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        return [Answer("", found=False) for _ in questions]
