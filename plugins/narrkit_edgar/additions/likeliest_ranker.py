"""Ranks by the answerer's own likelihood, because the whole story's perplexity rewards restating it."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit_edgar.additions.pronouns import starts_with_pronoun
from narrkit_edgar.ranking import Ranker


@dataclass
class LikeliestRanker(Ranker):
    """Keeps the answerer's own order among the answers to one question. Every question's first answer ties."""

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        return self.score_answers([events], window)

    def score_answers(self, answers: Sequence[Sequence[str]], window: Sequence[str]) -> list[float]:
        max_answers = max(map(len, answers), default=0)
        scores = []
        for events in answers:
            for index, event in enumerate(events):
                # An event that opens on a pronoun goes behind every question's other answers.
                rank = index + max_answers if starts_with_pronoun(event) else index
                scores.append(float(-rank))
        return scores
