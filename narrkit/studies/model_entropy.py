"""The Entropy Index with a sampled language model in the raters' place."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import PositiveInt

from narrkit.interfaces import Evaluator
from narrkit.models.model import Model
from narrkit.progress import log
from narrkit.records import Chat, Decoding, Prediction
from narrkit.studies.responses import TRUTH
from narrkit.studies.statements import draft_statements
from narrkit.studies.statistics import binary_entropy
from narrkit.text import digest, words


@dataclass
class ModelEntropy(Evaluator):
    """Model-rated, not by people: the Entropy Index of a story, with samples from a model as its raters."""

    model: Model = Model.default("google/flan-t5-base")
    raters: PositiveInt = 10
    seed: int = 0

    def check(self) -> None:
        self.model.require({"sampling"})

    def protocol(self) -> str:
        return f"model-rated,{self.model.id},raters={self.raters},seed={self.seed}"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [self._score(prediction.text) for prediction in predictions]

    def _score(self, story: str) -> dict[str, float]:
        seed = int(digest(f"{self.seed}/{story}")[:8], 16)
        decoding = Decoding(max_tokens=2, count=self.raters, temperature=1.0, seed=seed)
        requests = [
            Chat(f"{story}\n\nIs this true of the story? {statement}\nAnswer yes or no.")
            for statement in draft_statements(story, random.Random(seed))
        ]
        if not all(self.model.fits(request, decoding.max_tokens) for request in requests):
            log.warning("A story is too long for %s, so it has no model-rated entropy. Raise max_input.", self.model.id)
            return {}
        entropies = []
        for replies in self.model.generate(requests, decoding):
            # A reply that is neither yes nor no is a rater who did not answer.
            answers = [TRUTH[word] for reply in replies for word in words(reply.text)[:1] if word in TRUTH]
            if len(answers) > 1:
                entropies.append(binary_entropy(answers))
        return {"model_rated_entropy": fmean(entropies)} if entropies else {}
