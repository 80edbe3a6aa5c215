"""Answers a person's questions about one story."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import overload

from narrkit.config.job import Job
from narrkit.core.errors import InputError
from narrkit.core.interfaces import SHORT_PASSAGE
from narrkit.core.progress import progress
from narrkit.core.records import Answer, Question
from narrkit.documents.book import Book
from narrkit.documents.limits import MAX_QUESTION_LENGTH, check_length
from narrkit.documents.stories import as_document
from narrkit.models.preflight import ready
from narrkit.qa.pipeline import for_long_stories, read
from narrkit.runs.token_estimate import announce
from narrkit.text.english import warn_unless_english

_QUESTIONS_AT_ONCE = 16


@overload
def ask(
    story: str | Path,
    questions: str,
    *overrides: str,
    until: str | int | None = None,
    until_text: str | None = None,
    **settings: object,
) -> Answer: ...
@overload
def ask(
    story: str | Path,
    questions: list[str],
    *overrides: str,
    until: str | int | None = None,
    until_text: str | None = None,
    **settings: object,
) -> list[Answer]: ...
def ask(
    story: str | Path,
    questions: str | list[str],
    *overrides: str,
    until: str | int | None = None,
    until_text: str | None = None,
    **settings: object,
) -> Answer | list[Answer]:
    """Answer a question, or a list of them, about a story of any length: its text, or the `Path` of its file.

    To avoid spoilers, say how far you have read. `until` is the number or title of the last chapter, or a percentage
    such as `"40%"`. `until_text` is the last few words that you read.

    Overrides are as on the command line, and top-level ones may be keywords: `ask(story, "Who?", reader="tfidf")`.
    """
    texts = [questions] if isinstance(questions, str) else questions
    tidied = [tidy_question(text) for text in texts]
    book = Book(as_document(story), until=until, until_text=until_text)
    answers = Asking(book, overrides, settings).answer(tidied)
    return answers[0] if isinstance(questions, str) else answers


class Asking:
    """A story and a reader, ready for any number of questions."""

    def __init__(self, book: Book, overrides: Sequence[str], settings: Mapping[str, object]) -> None:
        warn_unless_english(book.passage, "The story")
        job = Job.compose("ask", overrides, settings)
        self._is_long = len(book.passage) > SHORT_PASSAGE
        reader_alone = replace(job, components={"reader": job.components["reader"]})  # no retriever is fetched
        job = ready(for_long_stories(job) if self._is_long else reader_alone)
        self._job = job
        self._book = book
        self._reader = job.components["reader"]
        self._qa = job.components.get("qa")

    def answer(self, texts: Sequence[str]) -> list[Answer]:
        """The answers to questions that `tidy_question` has passed."""
        questions = [Question(text, self._book.passage, headings=self._book.headings) for text in texts]
        announce(self._job, questions)
        # On a book, one question's passages are a batch already.
        batch_size = 1 if self._is_long else _QUESTIONS_AT_ONCE
        answers: list[Answer] = []
        with progress("Reading", len(questions)) as advance:
            for start in range(0, len(questions), batch_size):
                batch = questions[start : start + batch_size]
                answers += map(self._book.in_original, read(self._reader, batch, self._qa, verify=True))
                advance(len(batch))
        return answers


def tidy_question(question: str) -> str:
    """The question on one line, with one spelling of each accent."""
    if not question.strip():
        raise InputError("A question is empty. Write it out, or leave it out.")
    check_length(len(question), f'The question "{question[:40]}..."', MAX_QUESTION_LENGTH)
    return unicodedata.normalize("NFC", " ".join(question.split()))
