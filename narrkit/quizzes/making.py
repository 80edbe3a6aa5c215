"""Writes a quiz's questions, spread over the story and over the narrative elements."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from narrkit.core.interfaces import Questioner, Reader
from narrkit.core.records import Question, QuestionRequest, Span, WrittenQuestion
from narrkit.qa.abstention import answerabilities
from narrkit.qa.evidence import within
from narrkit.qa.pipeline import read
from narrkit.qa.questioning import is_intended, write_questions
from narrkit.quizzes.filters import is_usable, repeats
from narrkit.text.elements import ELEMENTS, element_of

_ROUNDS = 21
_REQUESTS_AT_ONCE = 10
_MIN_ANSWERABILITY = 0.985
"""Far stricter than `ask`, since a question that is dropped costs only time. Chosen on validation stories."""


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


class _Candidate(NamedTuple):
    attempt: _Attempt
    written: WrittenQuestion

    @property
    def question(self) -> Question:
        return Question(self.written.text, self.attempt.passage.text)


class QuizMaker:
    """Cuts the story into a stretch for each question, and tries other passages and elements until each has one."""

    def __init__(self, questioner: Questioner, reader: Reader, passages: Sequence[Span], count: int, seed: int) -> None:
        self._questioner = questioner
        self._reader = reader
        self._rng = random.Random(seed)
        self._passages = passages
        self._open: dict[int, Sequence[Span]] = {}
        for number in range(count):
            first = number * len(passages) // count
            self._open[number] = passages[first : max((number + 1) * len(passages) // count, first + 1)]
        self._tried: set[tuple[Span, str]] = set()
        self._kept: list[WrittenQuestion] = []

    def batches(self) -> Iterator[list[QuizQuestion]]:
        """The questions that each call of the models has added."""
        for _ in range(_ROUNDS):
            attempts = list(self._attempts())
            for start in range(0, len(attempts), _REQUESTS_AT_ONCE):
                yield list(self._try(attempts[start : start + _REQUESTS_AT_ONCE]))

    def _attempts(self) -> Iterator[_Attempt]:
        """For each open stretch, its least tried passage and element. One that has none left borrows from the rest."""
        passage_uses = Counter(passage for passage, _ in self._tried)
        element_uses = Counter(element for _, element in self._tried)
        for number, stretch in self._open.items():
            untried = self._untried(stretch) or self._untried(self._passages)
            if untried:
                passage, element = min(untried, key=lambda pair: (passage_uses[pair[0]], element_uses[pair[1]]))
                passage_uses[passage] += 1
                element_uses[element] += 1
                self._tried.add((passage, element))
                yield _Attempt(number, passage, element)

    def _untried(self, passages: Sequence[Span]) -> list[tuple[Span, str]]:
        """The untried pairs of an element and one of a sample of the passages, in random order."""
        sample = self._rng.sample(passages, min(len(passages), _ROUNDS))
        pairs = [pair for pair in product(sample, ELEMENTS) if pair not in self._tried]
        return self._rng.sample(pairs, len(pairs))

    def _try(self, attempts: Sequence[_Attempt]) -> Iterator[QuizQuestion]:
        requests = [QuestionRequest(attempt.passage.text, element=attempt.element) for attempt in attempts]
        candidates = []
        for attempt, written in zip(attempts, write_questions(self._questioner, requests), strict=True):
            if is_usable(written) and not repeats(written, self._kept):
                candidates.append(_Candidate(attempt, written))
        candidates = self._answerable(candidates)
        answers = read(self._reader, [candidate.question for candidate in candidates])
        for (attempt, written), answer in zip(candidates, answers, strict=True):
            is_answered = answer.found and answer.evidence and is_intended(answer.text, written.answer)
            if is_answered and not repeats(written, self._kept):
                self._kept.append(written)
                del self._open[attempt.stretch]
                evidence = tuple(within(attempt.passage, span) for span in answer.evidence)
                # A model may not keep to the element that it was asked for, so the wording decides.
                element = element_of(written.text)
                yield QuizQuestion(written.text, written.answer, element, evidence, attempt.passage.text)

    def _answerable(self, candidates: Sequence[_Candidate]) -> list[_Candidate]:
        """Those that the reader is sure the passage answers, or all if it cannot tell."""
        probabilities = answerabilities(self._reader, [candidate.question for candidate in candidates])
        pairs = zip(candidates, probabilities, strict=True)
        return [one for one, probability in pairs if probability is None or probability >= _MIN_ANSWERABILITY]
