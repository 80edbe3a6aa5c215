"""Saves a quiz as a table that `narrkit eval` reads, or as a page to print."""

from collections.abc import Sequence
from pathlib import Path

from narrkit.core.errors import InputError, OutputExistsError
from narrkit.export.output_file import OutputFile
from narrkit.export.table_files import TABLE_SUFFIXES, as_table_file
from narrkit.quizzes.making import QuizQuestion
from narrkit.report.html import render

_PAGE = Path(__file__).with_name("assets") / "quiz.html"


class QuizSheet:
    """A new file for a quiz. Whatever would keep it from being saved is found before the questions are written."""

    def __init__(self, file: Path) -> None:
        self._suffix = file.suffix.lower()
        if self._suffix not in (".html", *TABLE_SUFFIXES):
            raise InputError(f"Cannot save {file}. Give --out an .html, .xlsx, .csv or .tsv file.")
        self._path = file
        self._require_new()
        self._file = OutputFile(file)

    def save(self, questions: Sequence[QuizQuestion], title: str) -> None:
        if not questions:
            raise InputError(f"There are no questions to save in {self._path}.")
        self._require_new()
        if self._suffix == ".html":
            self._file.save(render(_PAGE, title=title, questions=questions).encode())
        else:
            self._file.save(as_table_file(list(map(_row, questions)), self._suffix))

    def _require_new(self) -> None:
        if self._path.exists():
            raise OutputExistsError(f"{self._path} exists. Choose another name, or delete it first.")


def _row(question: QuizQuestion) -> dict[str, str]:
    return {
        "question": question.question,
        "answer": question.answer,
        "element": question.element,
        "chapter": question.chapter or "",
        "evidence": " ".join(" ".join(span.text for span in question.evidence).split()),
        "story": question.passage,
    }
