"""The Entropy Index with a sampled language model in the raters' place."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import PositiveInt

from narrkit.core.interfaces import Evaluator
from narrkit.core.progress import log
from narrkit.core.records import Chat, Completion, Decoding, Prediction
from narrkit.models.model import Model
from narrkit.studies.responses import TRUTH
from narrkit.studies.statements import draft_statements
from narrkit.studies.statistics import binary_entropy
from narrkit.text.words import words

# The likeliest first words with their probabilities. Drawing every rater from these takes one pass, not one a rater.
_FIRST_WORDS = Decoding(max_tokens=1, count=4, beams=4)


@dataclass
class ModelEntropy(Evaluator):
    """Model-rated, not by people: the Entropy Index of a story, with samples from a model as its raters."""

    lower_is_better = ("model_rated_entropy",)

    model: Model = Model.default("google/flan-t5-base")
    raters: PositiveInt = 10
    seed: int = 0

    def check(self) -> None:
        self.model.require(_FIRST_WORDS.needs)

    def protocol(self) -> str:
        return f"model-rated,{self.model.id},raters={self.raters},seed={self.seed}"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [self._score(prediction.text) for prediction in predictions]

    def _score(self, story: str) -> dict[str, float]:
        rng = random.Random(f"{self.seed}/{story}")
        requests = []
        for statement in draft_statements(story, rng):
            requests.append(Chat(f"{story}\n\nIs this true of the story? {statement}\nAnswer yes or no."))
        if not all(self.model.fits(request, _FIRST_WORDS.max_tokens) for request in requests):
            log.warning("A story is too long for %s, so it has no model-rated entropy. Raise max_input.", self.model.id)
            return {}
        entropies = []
        for replies in self.model.generate(requests, _FIRST_WORDS):
            answers = self._draw_answers(replies, rng)
            if answers:
                entropies.append(binary_entropy(answers))
        return {"model_rated_entropy": fmean(entropies)} if entropies else {}

    def _draw_answers(self, replies: Sequence[Completion], rng: random.Random) -> list[bool]:
        """An answer for each rater, drawn from the replies that say yes or no by their probabilities."""
        answers = []
        probabilities = []
        for reply in replies:
            for word in words(reply.text):
                if word in TRUTH:
                    answers.append(TRUTH[word])
                    probabilities.append(math.exp(reply.logprob))
        return rng.choices(answers, probabilities, k=self.raters) if answers else []
