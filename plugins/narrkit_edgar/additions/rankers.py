"""Rankers that do not go by the whole story's perplexity, which rewards restating it."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import Model, content_words
from narrkit_edgar.ranking import Ranker
from narrkit_edgar.text import cast_of

_RUN_ON_PENALTY = 0.5
_NATS_PER_POINT = 100


@dataclass
class LikeliestRanker(Ranker):
    """Keeps the answerer's own order, which is by how likely it finds each answer to its question."""

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        return [float(-place) for place in range(len(events))]


@dataclass
class FreshRanker(Ranker):
    """Prefers one plain, likely event that tells something new."""

    model: Model = Model.default("openai-community/gpt2")

    def check(self) -> None:
        self.model.require({"scoring"})

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        story_words = content_words(" ".join(window))
        cast = cast_of(window)
        likelihoods = self.model.score([("", event) for event in events])
        scores = []
        for event, likelihood in zip(events, likelihoods, strict=True):
            event_words = content_words(event) - cast
            novelty = len(event_words - story_words) / max(len(event_words), 1)
            # A second clause tends to run on into what the story already tells.
            penalty = _RUN_ON_PENALTY if "," in event or " and " in event else 0.0
            scores.append(novelty - penalty + likelihood.total / _NATS_PER_POINT)
        return scores
