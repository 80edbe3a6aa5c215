"""The entry point of question answering: `read` has any Reader answer from a story of any length."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from narrkit.config.build import load, name_of
from narrkit.config.job import Job
from narrkit.core.errors import NarrkitError
from narrkit.core.interfaces import SHORT_PASSAGE, Component, Reader, Retriever
from narrkit.core.records import Answer, Passage, Question
from narrkit.qa.evidence import with_chapters
from narrkit.qa.places import place_of
from narrkit.qa.sliding_window import read_whole

WHOLE = "whole"


class ReadingPlan(NamedTuple):
    """How a story will be read for one question, as far as that is known beforehand."""

    method: str
    """For a run's signature. It is WHOLE if the reader gets all of the story at once."""
    characters: int
    """About the most that the reader gets at once."""
    passes: int = 1


class Strategy(Component):
    """Answers questions on stories that are too long to read whole. `qa=` chooses one."""

    KIND = "qa"

    @property
    def needs_references(self) -> bool:
        """Whether it holds an oracle. It is then shown the references, and must keep them from the reader."""
        return False

    @abstractmethod
    def answer(self, reader: Reader, questions: Sequence[Question]) -> list[Answer]:
        """One answer for each question, in order, with its evidence at the story's offsets."""

    def resolve(self, reader: Reader) -> tuple["Strategy", Reader]:
        """The strategy and the reader that will run, with each `auto` setting replaced by a concrete value."""
        return self, reader

    def plan(self, reader: Reader, question: Question) -> ReadingPlan:
        """How it will have the reader read this question's story."""
        return ReadingPlan(",".join(filter(None, [name_of(self), self.signature()])), len(question.passage))


def read(
    reader: Reader, questions: Sequence[Question], qa: Strategy | None = None, *, verify: bool = False
) -> list[Answer]:
    """Have a reader answer questions on stories of any length, with evidence.

    A story of up to 8,000 characters is read whole. A longer one goes to the strategy `qa`, by default the vote, and
    is read only at the place that the question names, if it names one. The reader is never shown the references.

    With `verify`, the reader is also asked whether a short story answers the question at all. That makes `found` more
    exact, and takes about as long again.
    """
    places = [place_of(question, reader) if is_long(question) else None for question in questions]
    narrowed = [place.question if place else question for question, place in zip(questions, places, strict=True)]
    answers = []
    for question, place, answer in zip(questions, places, _read(reader, narrowed, qa, verify), strict=True):
        in_story = place.in_story(answer) if place else answer
        answers.append(in_story.with_spans(partial(with_chapters, headings=question.headings)))
    return answers


def _read(reader: Reader, questions: Sequence[Question], qa: Strategy | None, verify: bool) -> list[Answer]:
    on_short = [question.without_references() for question in questions if not is_long(question)]
    on_long = [question for question in questions if is_long(question)]
    short_answers = iter(read_whole(reader, on_short, verify))
    long_answers = iter(_read_long(reader, on_long, qa) if on_long else [])
    return [next(long_answers if is_long(question) else short_answers) for question in questions]


def reading_plan(reader: Reader, question: Question, qa: Strategy | None = None) -> ReadingPlan:
    """How `read` will go about a question."""
    question = question.without_references()
    if is_long(question):
        return (qa or load(Strategy, "vote")).plan(reader, question)
    return ReadingPlan(WHOLE if reader.fits(question) else "windows", len(question.passage))


def _read_long(reader: Reader, questions: Sequence[Question], qa: Strategy | None) -> list[Answer]:
    strategy, reader = (qa or load(Strategy, "vote")).resolve(reader)
    if not strategy.needs_references:
        questions = [question.without_references() for question in questions]
    return strategy.answer(reader, questions)


def is_long(question: Question) -> bool:
    return len(question.passage) > SHORT_PASSAGE


def for_long_stories(job: Job) -> Job:
    """The job with its strategy and reader resolved, so that its saved config names what runs."""
    strategy, reader = job.components["qa"].resolve(job.components["reader"])
    return replace(job, components={**job.components, "reader": reader, "qa": strategy})


def retrieve(retriever: Retriever, questions: Sequence[Question], count: int) -> list[list[Passage]]:
    """Each question's most relevant passages, after checking that they are its story's own text."""
    name = type(retriever).__name__
    found = retriever.retrieve(questions, count)
    if len(found) != len(questions):
        raise NarrkitError(f"{name} gave {len(found)} lists of passages for {len(questions)} questions.")
    for question, passages in zip(questions, found, strict=True):
        for passage in passages:
            if question.passage[passage.span.start : passage.span.end] != passage.span.text:
                raise NarrkitError(f"{name} gave a passage that is not the story's text at its offsets. Use Span.of.")
    return [passages[:count] for passages in found]
