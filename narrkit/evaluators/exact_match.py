"""Exact match, with SQuAD's idea of what does not matter."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from narrkit.core.interfaces import Evaluator
from narrkit.core.records import Prediction

_ARTICLES = {"a", "an", "the"}


@dataclass
class ExactMatch(Evaluator):
    """100 if the answer equals a reference but for case, punctuation and articles, and otherwise 0."""

    def protocol(self) -> str:
        return "normalized,max"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [
            {"exact_match": 100.0 * (_essence(one.text) in map(_essence, one.references))} if one.references else {}
            for one in predictions
        ]


def _essence(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold()
    words = "".join(char for char in folded if not unicodedata.category(char).startswith("P")).split()
    # An answer such as "A" or "?" would otherwise match an empty one.
    return [word for word in words if word not in _ARTICLES] or words or folded.split()
