"""`ranker=auto`: the ranker that suits the generator, or else the model that the user has given it."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit_edgar.additions.cross_encoder_ranker import SHIPPED_ADAPTER, CrossEncoderRanker
from narrkit_edgar.additions.prompted_ranker import PromptedRanker
from narrkit_edgar.ranking import PerplexityRanker, Ranker


@dataclass
class AutoRanker(CrossEncoderRanker):
    """For whole drafts, `cross-encoder`, or `prompted` if the generator's model is served. Step by step, `likeliest`.

    Another `model` is used by `cross-encoder` if it is a classifier, `prompted` if served, and else `perplexity`.
    """

    @property
    def has_default_model(self) -> bool:
        return self.model.adapter == SHIPPED_ADAPTER

    def for_its_model(self) -> Ranker:
        if self.model.backend.served:
            return PromptedRanker(self.model)
        if self.has_default_model or (self.model.can({"heads"}) and self.model.checkpoint.labels):
            return CrossEncoderRanker(self.model)
        return PerplexityRanker(self.model)

    def check(self) -> None:
        self.for_its_model().check()

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        return self.for_its_model().score(events, window)
