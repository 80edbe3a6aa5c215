"""Exact match and F1, as SQuAD defines them."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from narrkit.core.interfaces import Evaluator
from narrkit.core.records import Prediction

_ARTICLES = ("a", "an", "the")
_ARTICLE = re.compile(rf"\b(?:{'|'.join(_ARTICLES)})\b")
_WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)


@dataclass
class ExactMatch(Evaluator):
    """100 if the answer equals a reference but for case, punctuation and articles, and otherwise 0."""

    higher_is_better = ("exact_match",)

    normalization: Literal["unicode", "squad"] = "unicode"
    """`unicode` also drops curly quotes and dashes. `squad` is the official script's, which knows only ASCII."""

    def protocol(self) -> str:
        return "squad,max" if self.normalization == "squad" else "normalized,max"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [self._score(prediction) if prediction.references else {} for prediction in predictions]

    def _score(self, prediction: Prediction) -> dict[str, float]:
        tokenize = _squad_tokens if self.normalization == "squad" else _unicode_tokens
        is_match = tokenize(prediction.text) in map(tokenize, prediction.references)
        return {"exact_match": 100.0 * is_match}


@dataclass
class F1(Evaluator):
    """SQuAD's F1 of the answer's words against those of the best reference, from 0 to 100."""

    higher_is_better = ("f1",)

    def protocol(self) -> str:
        return "squad,max"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [self._score(prediction) if prediction.references else {} for prediction in predictions]

    def _score(self, prediction: Prediction) -> dict[str, float]:
        return {"f1": 100 * max(_f1(prediction.text, reference) for reference in prediction.references)}


def _f1(answer: str, reference: str) -> float:
    given = Counter(_squad_tokens(answer))
    if not reference:  # SQuAD 2's mark of a question that has no answer
        return float(not given)
    wanted = Counter(_squad_tokens(reference))
    shared = (given & wanted).total()
    return 2 * shared / (given.total() + wanted.total()) if shared else 0.0


def _squad_tokens(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_WITHOUT_PUNCTUATION)).split()


def _unicode_tokens(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold()
    words = "".join(char for char in folded if not unicodedata.category(char).startswith("P")).split()
    without_articles = [word for word in words if word not in _ARTICLES]
    # An answer such as "A" or "?" would otherwise match an empty one.
    return without_articles or words or folded.split()
