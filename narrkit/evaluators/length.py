"""How long the answers are, which ROUGE and F1 are sensitive to."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit.core.interfaces import Evaluator
from narrkit.core.records import Prediction


@dataclass
class Length(Evaluator):
    """The number of words in each answer. Neither more nor fewer is better."""

    def protocol(self) -> str:
        return "words"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [{"answer_words": float(len(prediction.text.split()))} for prediction in predictions]
