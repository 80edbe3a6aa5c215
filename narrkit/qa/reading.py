"""Has any Reader answer from a passage of any length: split it, search it if it is long, read, choose, cite."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from narrkit.core.errors import NarrkitError
from narrkit.core.interfaces import SHORT_PASSAGE, Reader
from narrkit.core.records import Answer, Question, Span
from narrkit.qa.evidence import bearing, cite
from narrkit.qa.search import Hit, index_of
from narrkit.qa.windows import windows

_MOST_HITS = 3
_CONTENDER = 0.8
"""A stretch is read only if it matches this well beside the best."""
_LEAST_MATCH = 0.3
"""Below this, the story does not seem to hold the answer."""


def read(reader: Reader, questions: Sequence[Question]) -> list[Answer]:
    """One answer for each question, with its evidence, from a passage of any length."""
    plans = [(question, *_plan(reader, question)) for question in questions]
    parts = [replace(question, passage=span.text) for question, hits, _ in plans for span, _ in hits]
    answers = reader.answer(parts)
    if len(answers) != len(parts):
        raise NarrkitError(f"{type(reader).__name__} gave {len(answers)} answers to {len(parts)} questions.")
    remaining = iter(answers)
    return [_choose(question, hits, list(islice(remaining, len(hits))), found) for question, hits, found in plans]


def _plan(reader: Reader, question: Question) -> tuple[list[Hit], bool]:
    """The stretches to read, each with its weight, and whether any speaks of what was asked."""
    hits = list(islice(index_of(question.passage).search(question.text), _MOST_HITS))
    best = hits[0][1] if hits else 0.0
    if not hits or len(question.passage) <= SHORT_PASSAGE or _fits_whole(reader, question):
        spans = list(windows(reader, question))
        weighed = list(zip(spans, bearing(question.text, [span.text for span in spans]), strict=True))
    else:
        weighed = [
            (_within(stretch, span), match)
            for stretch, match in hits
            if match >= _CONTENDER * best
            for span in windows(reader, replace(question, passage=stretch.text))
        ]
    return weighed, best >= _LEAST_MATCH


def _fits_whole(reader: Reader, question: Question) -> bool:
    """Ever longer openings are tried first, so that a book is not tokenized to learn that it is too long."""
    length = SHORT_PASSAGE + 1
    while reader.fits(replace(question, passage=question.passage[:length])):
        if length >= len(question.passage):
            return True
        length *= 2
    return False


def _choose(question: Question, hits: Sequence[Hit], answers: Sequence[Answer], found: bool) -> Answer:
    """The answer with the best product of the reader's confidence and its stretch's weight."""
    merits = [
        (bool(answer.text), weight * (1.0 if answer.score is None else answer.score))
        for answer, (_, weight) in zip(answers, hits, strict=True)
    ]
    best = merits.index(max(merits))
    answer, (stretch, _) = answers[best], hits[best]
    evidence = tuple(_within(stretch, span) for span in cite(question.text, answer, stretch.text))
    return replace(answer, evidence=evidence, found=found and answer.found and bool(answer.text))


def _within(outer: Span, inner: Span) -> Span:
    return Span(outer.start + inner.start, outer.start + inner.end, inner.text)
