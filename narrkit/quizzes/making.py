"""Writes a quiz's questions, spread over the story and over the narrative elements."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from narrkit.core.interfaces import Questioner, Reader
from narrkit.core.records import Question, QuestionRequest, Span, WrittenQuestion
from narrkit.qa.evidence import within
from narrkit.qa.pipeline import read
from narrkit.qa.questioning import is_intended, write_questions
from narrkit.quizzes.filters import is_usable, repeats
from narrkit.text.elements import ELEMENTS, element_of

_ROUNDS = 7
_REQUESTS_AT_ONCE = 10


@dataclass(frozen=True)
class QuizQuestion:
    """A question of a quiz. Its `evidence` points into the story, and `passage` is the text that it was written for."""

    question: str
    answer: str
    element: str
    evidence: tuple[Span, ...]
    passage: str = field(repr=False)

    @property
    def chapter(self) -> str | None:
        """The heading of the chapter that its evidence is in."""
        return self.evidence[0].chapter


class _Attempt(NamedTuple):
    stretch: int
    """The number of the stretch of the story that it is for. Each stretch gives one question."""
    passage: Span
    element: str


class QuizMaker:
    """Cuts the story into a stretch for each question, and tries other passages and elements until each has one."""

    def __init__(self, questioner: Questioner, reader: Reader, passages: Sequence[Span], count: int, seed: int) -> None:
        self._questioner = questioner
        self._reader = reader
        self._rng = random.Random(seed)
        self._open: dict[int, list[Span]] = {}
        for number in range(count):
            first = number * len(passages) // count
            stretch = passages[first : max((number + 1) * len(passages) // count, first + 1)]
            self._open[number] = self._rng.sample(stretch, len(stretch))
        self._tried: set[tuple[Span, str]] = set()
        self._kept: list[WrittenQuestion] = []

    def batches(self) -> Iterator[list[QuizQuestion]]:
        """The questions that each call of the models has added."""
        for round_number in range(_ROUNDS):
            attempts = list(self._attempts(round_number))
            for start in range(0, len(attempts), _REQUESTS_AT_ONCE):
                yield list(self._try(attempts[start : start + _REQUESTS_AT_ONCE]))

    def _attempts(self, round_number: int) -> Iterator[_Attempt]:
        """For each open stretch, its next passage, with the rarest element that has not been tried there."""
        uses = Counter(element_of(question.text) for question in self._kept)
        for number, stretch in self._open.items():
            passage = stretch[round_number % len(stretch)]
            untried = [element for element in ELEMENTS if (passage, element) not in self._tried]
            if untried:
                element = min(self._rng.sample(untried, len(untried)), key=uses.__getitem__)
                uses[element] += 1
                self._tried.add((passage, element))
                yield _Attempt(number, passage, element)

    def _try(self, attempts: Sequence[_Attempt]) -> Iterator[QuizQuestion]:
        requests = [QuestionRequest(attempt.passage.text, element=attempt.element) for attempt in attempts]
        candidates = []
        for attempt, written in zip(attempts, write_questions(self._questioner, requests), strict=True):
            if is_usable(written) and not repeats(written, self._kept):
                candidates.append((attempt, written))
        questions = [Question(written.text, attempt.passage.text) for attempt, written in candidates]
        for (attempt, written), answer in zip(candidates, read(self._reader, questions, verify=True), strict=True):
            is_answered = answer.found and answer.evidence and is_intended(answer.text, written.answer)
            if is_answered and not repeats(written, self._kept):
                self._kept.append(written)
                del self._open[attempt.stretch]
                evidence = tuple(within(attempt.passage, span) for span in answer.evidence)
                # A model may not keep to the element that it was asked for, so the wording decides.
                element = element_of(written.text)
                yield QuizQuestion(written.text, written.answer, element, evidence, attempt.passage.text)
