"""Section 3.3: a language model scores the story with each candidate put first."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import Component, Model, content_words
from narrkit_edgar.story import cast_of

_RUNNING_ON = 0.5
_NATS_A_POINT = 100


class Ranker(Component):
    """Scores candidate events."""

    KIND = "ranker"

    @abstractmethod
    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        """How well each event would open a story that goes on with these sentences. Higher is better."""


@dataclass
class PerplexityRanker(Ranker):
    """Prefers the story with the lowest perplexity, as in the paper. The score is minus its logarithm."""

    model: Model = Model.default("openai-community/gpt2")

    def check(self) -> None:
        self.model.require({"scoring"})

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        return [found.mean for found in self.model.score([("", " ".join([event, *window])) for event in events])]


@dataclass
class LikeliestRanker(Ranker):
    """Keeps the answerer's own order, which is by how likely it finds each answer to its question."""

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        return [float(-place) for place in range(len(events))]


@dataclass
class FreshRanker(Ranker):
    """Prefers one plain, likely event that tells something new. Perplexity would reward restating the story."""

    model: Model = Model.default("openai-community/gpt2")

    def check(self) -> None:
        self.model.require({"scoring"})

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        told, cast = content_words(" ".join(window)), cast_of(window)
        scores = []
        for event, likelihood in zip(events, self.model.score([("", event) for event in events]), strict=True):
            own = content_words(event) - cast
            novelty = len(own - told) / max(len(own), 1)
            # A second clause tends to run on into what the story already tells.
            runs_on = "," in event or " and " in event
            scores.append(novelty - _RUNNING_ON * runs_on + likelihood.total / _NATS_A_POINT)
        return scores
