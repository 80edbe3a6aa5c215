"""An automatic measure of a generated story. It is only a proxy for coherence, and its metric's name says so."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import Evaluator, InputError, Model, Prediction

# It opens both prompts, so that the ending is split into the same tokens with the story and without.
_LEAD_IN = "A story."


@dataclass
class EndingLift(Evaluator):
    """A proxy for coherence: how much the story raises the ending's log-likelihood, in nats per token.

    It names no best system, because a story that only repeats its ending scores highest.
    """

    model: Model = Model.default("HuggingFaceTB/SmolLM2-135M-Instruct")
    """The model that scores the ending. Use one that did not write or rank the stories."""

    def check(self) -> None:
        self.model.require({"scoring"})

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        with_story, without_story = [], []
        for prediction in predictions:
            if prediction.story is None:
                raise InputError("ending-lift scores a generator's stories. For a reader, use evaluator=rouge.")
            ending = prediction.story.ending
            with_story.append((f"{_LEAD_IN} {prediction.story.lead_up}".rstrip(), f" {ending}"))
            without_story.append((_LEAD_IN, f" {ending}"))
        likelihoods = zip(self.model.score(with_story), self.model.score(without_story), strict=True)
        return [{"proxy_ending_lift": after_story.mean - alone.mean} for after_story, alone in likelihoods]
