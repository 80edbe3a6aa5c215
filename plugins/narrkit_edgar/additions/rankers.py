"""Rankers that do not go by the whole story's perplexity, which rewards restating it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from narrkit import Model, content_words
from narrkit_edgar.additions.pronouns import names_nobody
from narrkit_edgar.ranking import Ranker
from narrkit_edgar.text import cast_of

_RUN_ON_PENALTY = 0.5
_NATS_PER_POINT = 100


@dataclass
class LikeliestRanker(Ranker):
    """Keeps the answerer's own order among the answers to one question. Every question's first answer ties."""

    def method_changes(self, items: Sequence[Any]) -> dict[str, str]:
        return {"ranked-by-question": "an answer's likelihood is set only against those of answers to its question"}

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        return self.score_answers([events], window)

    def score_answers(self, answers: Sequence[Sequence[str]], window: Sequence[str]) -> list[float]:
        places = max(map(len, answers), default=0)
        scores = []
        for events in answers:
            for place, event in enumerate(events):
                # An event that opens on a pronoun goes behind every question's other answers.
                rank = place + places if names_nobody(event) else place
                scores.append(float(-rank))
        return scores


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
