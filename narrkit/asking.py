"""Answers a person's questions about one story."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import overload

from narrkit.config.job import Job
from narrkit.errors import InputError
from narrkit.files.text import read_text
from narrkit.models.ready import ready
from narrkit.progress import progress
from narrkit.reading import read
from narrkit.records import Answer, Question, Span

_AT_ONCE = 16


@overload
def ask(story: str | Path, questions: str, *overrides: str, **settings: object) -> Answer: ...
@overload
def ask(story: str | Path, questions: list[str], *overrides: str, **settings: object) -> list[Answer]: ...
def ask(story: str | Path, questions: str | list[str], *overrides: str, **settings: object) -> Answer | list[Answer]:
    """Answer a question, or a list of them, about a story: its text, or the `Path` of its file.

    Overrides are as on the command line, and top-level ones may be keywords: `ask(story, "Who?", reader="tfidf")`.
    """
    text = read_text(story) if isinstance(story, Path) else story
    asked = [questions] if isinstance(questions, str) else list(questions)
    if not text.strip():
        raise InputError("The story is empty. Give its text.")
    if isinstance(story, str) and re.fullmatch(r"\S+\.(txt|md)", story):
        raise InputError(f"'{story}' would be read as the story itself. For a file, pass Path('{story}').")
    if not all(question.strip() for question in asked):
        raise InputError("A question is empty. Write it out, or leave it out.")
    reader = ready(Job.compose("ask", overrides, settings)).components["reader"]

    # Models read line ends, so they get the same ones whichever system saved the file.
    passage = re.sub(r"\r\n?", "\n", text)
    removed = [match.start() - count for count, match in enumerate(re.finditer("\r\n", text))]
    answers = []
    with progress("Reading", len(asked)) as advance:
        pending = (Question(question.strip(), passage) for question in asked)
        while batch := list(islice(pending, _AT_ONCE)):
            answers += [_in_original(answer, text, removed) for answer in read(reader, batch)]
            advance(len(batch))
    return answers[0] if isinstance(questions, str) else answers


def _in_original(answer: Answer, text: str, removed: Sequence[int]) -> Answer:
    """The answer with its evidence moved past the characters that were removed at those offsets."""
    bounds = [[offset + bisect_left(removed, offset) for offset in (span.start, span.end)] for span in answer.evidence]
    return replace(answer, evidence=tuple(Span.of(text, start, end) for start, end in bounds))
