"""What the page asks of narrkit, each with the command that does the same. It runs in the worker process."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import narrkit
from narrkit import Answer, Ending, QuizQuestion, Span, Step, Story
from narrkit.web.worker import Report

_CONTEXT_LENGTH = 300
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class Setup:
    """The overrides of one command, as whoever started the server gave them."""

    overrides: tuple[str, ...] = ()
    config_dirs: tuple[Path, ...] = ()

    @property
    def keywords(self) -> dict[str, Any]:
        return {"config_dir": list(self.config_dirs)} if self.config_dirs else {}

    def command(self, *words: str, **flags: object) -> str:
        given = []
        for name, value in flags.items():
            if value is not None:  # a value that starts like a flag must be joined to its own
                given += [f"--{name}={value}"] if str(value).startswith("-") else [f"--{name}", str(value)]
        given += [f"--config-dir={folder}" for folder in self.config_dirs]
        return shlex.join(["narrkit", *words, *given, *self.overrides])


class Quote(NamedTuple):
    """A piece of evidence, and the text around it."""

    before: str
    span: Span
    after: str


class Reading(NamedTuple):
    reader: str
    answer: Answer
    quotes: list[Quote]


@dataclass(frozen=True)
class Asking:
    story: Path
    until: str | None
    question: str
    readers: dict[str, Setup]

    @property
    def command(self) -> str:
        flags = {"question": self.question, "until": self.until}
        return "\n".join(setup.command("ask", self.story.name, **flags) for setup in self.readers.values())

    def __call__(self, report: Report) -> list[Reading]:
        text = narrkit.story_text(self.story, until=self.until)
        readings: list[Reading] = []
        for name, setup in self.readers.items():
            answer = narrkit.ask(self.story, self.question, *setup.overrides, until=self.until, **setup.keywords)
            readings.append(Reading(name, answer, [_in_context(span, text) for span in answer.evidence]))
            report(readings)
        return readings


def _in_context(span: Span, text: str) -> Quote:
    """The context stays inside the paragraph, since a preface or a note may stand next to it."""
    start, end = max(span.start - _CONTEXT_LENGTH, 0), span.end + _CONTEXT_LENGTH
    *earlier, before = _PARAGRAPH_BREAK.split(text[start : span.start])
    after, *later = _PARAGRAPH_BREAK.split(text[span.end : end])
    # An ellipsis replaces the word that was cut.
    if start and not earlier:
        before = re.sub(r"^\S*", "…", before)
    if end < len(text) and not later:
        after = re.sub(r"\S*\Z", "…", after, count=1)
    return Quote(before, span, after)


@dataclass(frozen=True)
class Writing:
    ending: str
    setup: Setup
    chosen: Sequence[Step] = ()
    """The first steps, which take the place of those that the generator makes."""

    @property
    def command(self) -> str:
        return self.setup.command("generate", *["--interactive"] * bool(self.chosen), ending=self.ending)

    def __call__(self, report: Report) -> Story:
        steps: list[Step] = []

        def on_step(ending: Ending, step: Step) -> Step:
            steps.append(self.chosen[len(steps)] if len(steps) < len(self.chosen) else step)
            report(replace(Story.backward(ending.text, [*steps, *self.chosen[len(steps) :]]), finished=False))
            return steps[-1]

        return narrkit.generate(self.ending, *self.setup.overrides, on_step=on_step, **self.setup.keywords)


@dataclass(frozen=True)
class Quizzing:
    story: Path
    start: str | None
    until: str | None
    count: int
    setup: Setup

    @property
    def command(self) -> str:
        flags = {"count": self.count, "from": self.start, "until": self.until}
        return self.setup.command("quiz", self.story.name, **flags)

    def __call__(self, report: Report) -> list[QuizQuestion]:
        return narrkit.quiz(
            self.story,
            *self.setup.overrides,
            count=self.count,
            start=self.start,
            until=self.until,
            on_progress=report,
            **self.setup.keywords,
        )
