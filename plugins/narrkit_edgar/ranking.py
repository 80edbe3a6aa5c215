"""Section 3.3: a language model scores the story with each candidate put first."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import Component, Model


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
