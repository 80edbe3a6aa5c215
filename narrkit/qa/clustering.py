"""Clusters the answers from many passages, and ranks the clusters by their votes."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from narrkit.core.interfaces import Component
from narrkit.core.records import Answer, Question, Span
from narrkit.qa.abstention import is_refusal
from narrkit.qa.evidence import cite
from narrkit.qa.passage_answers import PassageAnswer
from narrkit.text.names import have_other_titles
from narrkit.text.words import agreement

_SAME_ANSWER = 0.5
"""Two answers in one cluster agree by more than this, so "John Holt" and "Ezra Holt" stay apart."""
_MIN_WEIGHT = 1e-6


@dataclass(frozen=True)
class Vote:
    """One passage's answer, with its evidence and its weight in the vote."""

    reading: PassageAnswer
    evidence: tuple[Span, ...]
    weight: float

    @property
    def text(self) -> str:
        """The answer that it votes for."""
        return self.reading.answer.text


@dataclass(frozen=True)
class AnswerCluster:
    """An answer, its `share` of the total weight, and the `votes` that give it in any wording, the heaviest first."""

    text: str
    share: float
    votes: tuple[Vote, ...]
    answerability: float | None = None
    """The winner's only: the reader's probability that the text around its evidence answers the question."""


class Chooser(Component):
    """Chooses among the answers that a reader gave from different passages."""

    KIND = "chooser"

    @abstractmethod
    def rank(self, question: Question, readings: Sequence[PassageAnswer]) -> list[AnswerCluster]:
        """The distinct answers, the best first. The list is empty if no passage gave an answer."""


@dataclass
class AgreementChooser(Chooser):
    """Chooses the answer whose words agree most with all the others, each weighted by confidence and relevance."""

    def rank(self, question: Question, readings: Sequence[PassageAnswer]) -> list[AnswerCluster]:
        votes = [self._vote(question, reading) for reading in readings if _is_an_answer(question, reading.answer)]
        votes.sort(key=lambda vote: vote.weight, reverse=True)
        total_weight = math.fsum(vote.weight for vote in votes)
        clusters = []
        while votes:
            supports = [_support(question, vote.text, votes) for vote in votes]
            winner = votes[supports.index(max(supports))]
            agreeing: list[Vote] = []
            others: list[Vote] = []
            for vote in votes:
                agrees = _agreement(question, winner.text, vote.text) > _SAME_ANSWER
                (agreeing if agrees else others).append(vote)
            clusters.append(AnswerCluster(winner.text, max(supports) / total_weight, tuple(agreeing)))
            votes = others
        return clusters

    def _vote(self, question: Question, reading: PassageAnswer) -> Vote:
        evidence = cite(question.text, reading.answer, reading.passage.span)
        weight = reading.weight * reading.confidence * reading.passage.relevance
        return Vote(reading, tuple(evidence), max(weight, _MIN_WEIGHT))


def _is_an_answer(question: Question, answer: Answer) -> bool:
    return bool(answer.text) if question.choices else answer.found and not is_refusal(answer.text)


def _support(question: Question, answer: str, votes: Sequence[Vote]) -> float:
    return math.fsum(vote.weight * _agreement(question, answer, vote.text) for vote in votes)


def _agreement(question: Question, one: str, other: str) -> float:
    """From 0 for different answers to 1 for the same."""
    if question.choices:  # options often share words
        return float(one == other)
    return 0.0 if have_other_titles(one, other) else agreement(one, other)  # Mr and Mrs Voss are two people
