"""ROUGE, as the PARROT paper and both benchmarks use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

from narrkit.core.interfaces import Evaluator
from narrkit.core.progress import log
from narrkit.core.records import Prediction

_METRICS = ("rouge1", "rouge2", "rougeL")
_FIELDS = {"f1": "fmeasure", "precision": "precision", "recall": "recall"}


@dataclass
class Rouge(Evaluator):
    """ROUGE-1, -2 and -L, and ROUGE-L recall, from 0 to 100, by the rouge-score package."""

    higher_is_better = (*_METRICS, "rougeL_recall")

    measure: Literal["f1", "precision", "recall"] = "f1"
    stem: bool = True
    references: Literal["max", "mean"] = "max"

    def protocol(self) -> str:
        return f"{self.measure},{'stem' if self.stem else 'nostem'},{self.references}"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        from rouge_score import rouge_scorer, tokenizers

        letters = [char for prediction in predictions for char in "".join(prediction.references) if char.isalpha()]
        if sum(not char.isascii() for char in letters) > len(letters) / 4:
            log.warning("ROUGE counts only the letters a to z, so it says little about these references.")
        # Without a tokenizer the scorer logs a line, which sets up the program's root logger.
        scorer = rouge_scorer.RougeScorer(_METRICS, tokenizer=tokenizers.DefaultTokenizer(self.stem))
        return [self._combined([scorer.score(text, one.text) for text in one.references]) for one in predictions]

    def _combined(self, by_reference: Sequence[Any]) -> dict[str, float]:
        combine = max if self.references == "max" else fmean
        parts = {metric: (metric, _FIELDS[self.measure]) for metric in _METRICS} | {
            "rougeL_recall": ("rougeL", "recall")
        }
        return {
            name: 100 * combine([getattr(scores[metric], field) for scores in by_reference])
            for name, (metric, field) in parts.items()
            if by_reference
        }
