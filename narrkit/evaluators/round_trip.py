"""Round-trip consistency of written questions."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit.config.build import slot
from narrkit.core.interfaces import Evaluator, Reader
from narrkit.core.records import Prediction, Question
from narrkit.qa.pipeline import read
from narrkit.qa.questioning import is_intended


@dataclass
class RoundTrip(Evaluator):
    """100 if a reader answers a written question with the answer that it was written for, and otherwise 0."""

    higher_is_better = ("round_trip",)
    score_range = (0, 100)

    reader: Reader = slot(Reader, "prompt")
    """Answers each question from its passage."""

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        questions = [Question(one.text, one.request.passage) for one in predictions if one.request and one.text]
        answers = iter(read(self.reader, questions))
        scores: list[dict[str, float]] = []
        for prediction in predictions:
            if prediction.request is None:
                scores.append({})
            else:
                comes_back = bool(prediction.text) and is_intended(next(answers).text, prediction.request.answer)
                scores.append({"round_trip": 100.0 * comes_back})
        return scores
