"""Answers a person's questions about one story."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import overload

from narrkit.config.job import Job
from narrkit.core.errors import InputError
from narrkit.core.progress import progress
from narrkit.core.records import Answer, Question
from narrkit.documents.book import Book
from narrkit.documents.limits import LONGEST_QUESTION, check_length
from narrkit.documents.stories import STORY_SUFFIXES, Document, read_story
from narrkit.models.ready import ready
from narrkit.qa.reading import read
from narrkit.text.english import warn_unless_english

_AT_ONCE = 16


@overload
def ask(
    story: str | Path, questions: str, *overrides: str, until: str | int | None = None, **settings: object
) -> Answer: ...
@overload
def ask(
    story: str | Path, questions: list[str], *overrides: str, until: str | int | None = None, **settings: object
) -> list[Answer]: ...
def ask(
    story: str | Path, questions: str | list[str], *overrides: str, until: str | int | None = None, **settings: object
) -> Answer | list[Answer]:
    """Answer a question, or a list of them, about a story of any length: its text, or the `Path` of its file.

    `until` is the number or title of the last chapter to read. Overrides are as on the command line, and top-level
    ones may be keywords: `ask(story, "Who?", reader="tfidf")`.
    """
    if isinstance(story, str) and re.fullmatch(r"\S+", story) and Path(story).suffix.lower() in STORY_SUFFIXES:
        raise InputError(f"'{story}' would be read as the story itself. For a file, pass Path('{story}').")
    document = read_story(story) if isinstance(story, Path) else Document(story)
    asked = list(map(tidy_question, [questions] if isinstance(questions, str) else questions))
    answers = Asking(document, until, overrides, settings).answer(asked)
    return answers[0] if isinstance(questions, str) else answers


class Asking:
    """A story and a reader, ready for any number of questions."""

    def __init__(
        self, document: Document, until: str | int | None, overrides: Sequence[str], settings: Mapping[str, object]
    ) -> None:
        self._book = Book(document, until=until)
        warn_unless_english(self._book.passage, "The story")
        self._reader = ready(Job.compose("ask", overrides, settings)).components["reader"]

    def answer(self, questions: Sequence[str]) -> list[Answer]:
        """The answers to questions that `tidy_question` has passed."""
        pending = iter([Question(question, self._book.passage) for question in questions])
        answers: list[Answer] = []
        with progress("Reading", len(questions)) as advance:
            while batch := list(islice(pending, _AT_ONCE)):
                answers += map(self._book.in_original, read(self._reader, batch))
                advance(len(batch))
        return answers


def tidy_question(question: str) -> str:
    if not question.strip():
        raise InputError("A question is empty. Write it out, or leave it out.")
    check_length(len(question), f'The question "{question[:40]}..."', LONGEST_QUESTION)
    return unicodedata.normalize("NFC", " ".join(question.split()))
