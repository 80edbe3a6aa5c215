"""Estimates the confidence in an answer from a long story, and decides when to abstain."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from narrkit.config.build import load
from narrkit.core.errors import unknown
from narrkit.core.interfaces import Component, Reader
from narrkit.core.records import Question
from narrkit.models.model import Model
from narrkit.qa.abstention import MIN_ANSWERABILITY
from narrkit.qa.clustering import AnswerCluster
from narrkit.qa.passage_answers import PassageAnswer
from narrkit.text.index import index_of

# Fitted on LiteraryQA's validation split, as `benchmarks/novels.py fit` does.
FITTED_WEIGHTS = {"constant": -7.0, "share": 3.9, "confidence": 3.3, "answerability": 1.9}


class Doubt(Component):
    """Estimates the confidence in the answer that won a vote."""

    KIND = "doubt"

    @abstractmethod
    def score(self, question: Question, cluster: AnswerCluster, readings: Sequence[PassageAnswer]) -> float:
        """The confidence, from 0 to 1. `readings` holds the answers from all the passages that were read."""

    @abstractmethod
    def is_found(self, question: Question, score: float) -> bool:
        """Whether an answer with that confidence is given as found. If not, narrkit abstains."""


@dataclass
class FittedConfidence(Doubt):
    """The probability of being right, by a logistic regression on the default reader's answers about novels."""

    threshold: Annotated[float, Field(ge=0, le=1)] = 0.33
    """The lowest probability at which an answer is given as found."""
    weights: dict[str, float] = field(default_factory=FITTED_WEIGHTS.copy)
    """The weight of each feature. Fit them again for another reader."""

    def check(self) -> None:
        for name in self.weights:
            if name not in FITTED_WEIGHTS:
                raise unknown("feature in qa.doubt.weights:", name, FITTED_WEIGHTS)

    def score(self, question: Question, cluster: AnswerCluster, readings: Sequence[PassageAnswer]) -> float:
        if question.choices:  # the fit is for free answers
            return cluster.share
        values = features(cluster)
        log_odds = math.fsum(weight * values[name] for name, weight in self.weights.items())
        return (1 + math.tanh(log_odds / 2)) / 2

    def is_found(self, question: Question, score: float) -> bool:
        return score >= self.threshold


@dataclass
class AutoConfidence(FittedConfidence):
    """`fitted` for the default reader or if a setting here is changed; else `votes`, or `words` with no model."""


@dataclass
class WordOverlapConfidence(Doubt):
    """The answer's share of the votes. It abstains if no part of the story has enough of the question's words."""

    def score(self, question: Question, cluster: AnswerCluster, readings: Sequence[PassageAnswer]) -> float:
        return min(cluster.share, 1.0)

    def is_found(self, question: Question, score: float) -> bool:
        return index_of(question.passage).covers(question.text)


@dataclass
class VoteShareConfidence(WordOverlapConfidence):
    """The answer's share of the votes, which is no probability. It abstains if that or the word overlap is low."""

    threshold: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The lowest share at which an answer is given as found."""

    def is_found(self, question: Question, score: float) -> bool:
        return score >= self.threshold and super().is_found(question, score)


def is_fitted_to(reader: Reader) -> bool:
    """Whether this is the reader whose answers `fitted` was fitted on."""
    default = load(Reader, "prompt")
    model, default_model = getattr(reader, "model", None), vars(default)["model"]
    if not isinstance(reader, type(default)) or not isinstance(model, Model):
        return False
    has_stock_weights = model.id == default_model.id and not model.has_adapter
    return has_stock_weights and not getattr(reader, "template", None)


def features(cluster: AnswerCluster) -> dict[str, float]:
    """The inputs of the logistic regression. If the reader gives no answerability, that counts as borderline."""
    return {
        "constant": 1.0,
        "share": cluster.share,
        "confidence": max(vote.reading.confidence for vote in cluster.votes),
        "answerability": MIN_ANSWERABILITY if cluster.answerability is None else cluster.answerability,
    }
