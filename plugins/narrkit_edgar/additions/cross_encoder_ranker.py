"""Ranks whole drafts with a cross-encoder for natural language inference (NLI).

The three labels of NLI suit a story. A lead-up that entails its ending has told it already, and a sound one is neutral.
Training widens "contradiction" to any lead-up that does not lead to its ending.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from narrkit import InputError, Model
from narrkit_edgar.ranking import Ranker

LABELS = {"sound": "neutral", "restates": "entailment", "unsound": "contradiction"}
"""The NLI label for each verdict on a lead-up."""

_BASE_MODEL = "cross-encoder/nli-deberta-v3-base"
SHIPPED_ADAPTER = "ranker-deberta-v3-base"


@dataclass
class CrossEncoderRanker(Ranker):
    """Scores a lead-up by the log-probability that it is sound, given the sentence that follows it."""

    model: Model = Model.default(_BASE_MODEL, adapter="auto")
    """An NLI model. `adapter=auto` is the shipped adapter for the default model, or else `none`."""

    def __post_init__(self) -> None:
        if self.model.adapter == "auto":
            self.model = replace(self.model, adapter=SHIPPED_ADAPTER if self.model.id == _BASE_MODEL else "none")

    def check(self) -> None:
        self.model.require({"heads"})
        if LABELS["sound"] not in self.model.checkpoint.labels:
            raise InputError(
                f"ranker=cross-encoder needs an NLI model, and {self.model.id} has no label '{LABELS['sound']}'. "
                "For a language model, use ranker=perplexity."
            )

    def score(self, events: Sequence[str], window: Sequence[str]) -> list[float]:
        return [self._soundness(event, window[0]) for event in events]

    def _soundness(self, lead_up: str, following: str) -> float:
        import torch
        from transformers import AutoModelForSequenceClassification

        module, tokenizer = self.model.network(AutoModelForSequenceClassification), self.model.tokenizer
        inputs = tokenizer.hf(
            lead_up,
            following,
            split_special_tokens=True,
            truncation=True,
            max_length=tokenizer.limit,
            return_tensors="pt",
        )
        with torch.inference_mode():
            (logits,) = module(**inputs.to(module.device)).logits
        return float(logits.float().log_softmax(0)[self.model.checkpoint.labels[LABELS["sound"]]])
