"""Asks a natural language inference model whether one text contradicts or entails another."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from narrkit import InputError, Model, in_batches

DEFAULT_NLI_MODEL = "cross-encoder/nli-deberta-v3-small"

_BATCH_TOKENS = 2048
_CHARACTERS_PER_TOKEN = 3


class Pair(NamedTuple):
    premise: str
    hypothesis: str


class Verdict(NamedTuple):
    """The probabilities that a premise contradicts its hypothesis, and that it entails it."""

    contradiction: float
    entailment: float


def check_nli(model: Model) -> None:
    """Raise InputError unless this is an NLI model that can be run here."""
    model.require({"heads"})
    _label_columns(model)


def verdicts(model: Model, pairs: Sequence[Pair]) -> dict[Pair, Verdict]:
    """The verdict on each distinct pair, in order."""
    distinct = list(dict.fromkeys(pairs))
    judged = in_batches(partial(_judge, model), distinct, _estimated_tokens, _BATCH_TOKENS)
    return dict(zip(distinct, judged, strict=True))


def _judge(model: Model, batch: list[Pair]) -> list[Verdict]:
    import torch
    from transformers import AutoModelForSequenceClassification

    classifier = model.network(AutoModelForSequenceClassification)
    tokenizer = model.tokenizer
    inputs = tokenizer.hf(list(map(tuple, batch)), padding=True, split_special_tokens=True, return_tensors="pt")
    if inputs.input_ids.shape[1] > tokenizer.limit:
        raise InputError(f"Two sentences pass the {tokenizer.limit} tokens that {model.id} reads. Choose another.")
    with torch.inference_mode():
        probabilities = classifier(**inputs.to(classifier.device)).logits.softmax(-1)
    return [Verdict(*row) for row in probabilities[:, _label_columns(model)].tolist()]


def _estimated_tokens(pair: Pair) -> int:
    return (len(pair.premise) + len(pair.hypothesis)) // _CHARACTERS_PER_TOKEN


def _label_columns(model: Model) -> list[int]:
    """Where each field of a Verdict stands in the model's output."""
    labels = model.checkpoint.config.get("id2label", {})
    columns = {label.lower(): int(column) for column, label in labels.items()}
    for label in Verdict._fields:
        if label not in columns:
            raise InputError(f"{model.id} has no label '{label}'. Choose an NLI model.")
    return [columns[label] for label in Verdict._fields]
