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

        _warn_of_other_letters(predictions)
        # Without a tokenizer the scorer logs a line, which sets up the program's root logger.
        scorer = rouge_scorer.RougeScorer(_METRICS, tokenizer=tokenizers.DefaultTokenizer(self.stem))
        return [self._score(scorer, prediction) if prediction.references else {} for prediction in predictions]

    def _score(self, scorer: Any, prediction: Prediction) -> dict[str, float]:
        by_reference = [scorer.score(reference, prediction.text) for reference in prediction.references]
        scores = {metric: self._combined(by_reference, metric, _FIELDS[self.measure]) for metric in _METRICS}
        scores["rougeL_recall"] = self._combined(by_reference, "rougeL", "recall")
        return scores

    def _combined(self, by_reference: Sequence[Any], metric: str, field: str) -> float:
        values = [getattr(scores[metric], field) for scores in by_reference]
        return 100 * (max(values) if self.references == "max" else fmean(values))


def _warn_of_other_letters(predictions: Sequence[Prediction]) -> None:
    references = "".join("".join(prediction.references) for prediction in predictions)
    letters = list(filter(str.isalpha, references))
    if sum(not letter.isascii() for letter in letters) > len(letters) / 4:
        log.warning("ROUGE counts only the letters a to z, so it says little about these references.")
