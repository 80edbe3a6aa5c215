"""Asks a natural language inference model how one sentence bears on another."""

from collections.abc import Sequence
from typing import NamedTuple

from narrkit import InputError, Model, in_batches

DEFAULT_NLI_MODEL = "cross-encoder/nli-deberta-v3-small"

_BATCH_TOKENS = 2048

Pair = tuple[str, str]


class Verdict(NamedTuple):
    """The chances that the first of two sentences contradicts the second, and that it entails it."""

    contradiction: float
    entailment: float


def check_nli(model: Model) -> None:
    model.require({"heads"})
    _labels(model)


def verdicts(model: Model, pairs: Sequence[Pair]) -> dict[Pair, Verdict]:
    import torch
    from transformers import AutoModelForSequenceClassification

    def judge(batch: list[Pair]) -> list[Verdict]:
        network, tokenizer = model.network(AutoModelForSequenceClassification), model.tokenizer
        inputs = tokenizer.hf(batch, padding=True, split_special_tokens=True, return_tensors="pt")
        if inputs.input_ids.shape[1] > tokenizer.limit:
            raise InputError(f"Two sentences pass the {tokenizer.limit} tokens that {model.id} reads. Choose another.")
        with torch.inference_mode():
            chances = network(**inputs.to(network.device)).logits.softmax(-1)
        return [Verdict(*row) for row in chances[:, _labels(model)].tolist()]

    distinct = list(dict.fromkeys(pairs))
    found = in_batches(judge, distinct, lambda pair: sum(map(len, pair)) // 3, _BATCH_TOKENS)  # about its tokens
    return dict(zip(distinct, found, strict=True))


def _labels(model: Model) -> list[int]:
    indexes = {label.lower(): int(index) for index, label in model.checkpoint.config.get("id2label", {}).items()}
    if missing := [label for label in Verdict._fields if label not in indexes]:
        raise InputError(f"{model.id} has no label '{missing[0]}'. Choose an NLI model.")
    return [indexes[label] for label in Verdict._fields]
