"""Turns examples into the token ids that a model is trained on."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

import torch

from narrkit.core.errors import InputError
from narrkit.core.records import Chat, Example
from narrkit.models.model import Model
from narrkit.models.tokens import Tokenizer

IGNORED_LABEL = -100  # the label that transformers leaves out of the loss


class Features(TypedDict):
    input_ids: list[int]
    labels: list[int]
    token_type_ids: NotRequired[list[int]]


def encode_fitting(examples: Sequence[Example], model: Model, chat_format: bool) -> list[Features]:
    """The examples that fit the model. None is cut."""
    tokenizer, labels = model.tokenizer, model.checkpoint.labels
    fitting = []
    for example in examples:
        features = _encode_labelled(example, tokenizer, labels) if labels else _encode(example, tokenizer, chat_format)
        if max(len(features["input_ids"]), len(features["labels"])) <= tokenizer.limit:
            fitting.append(features)
    return fitting


def _encode(example: Example, tokenizer: Tokenizer, chat_format: bool) -> Features:
    prompt, reply = tokenizer.encode_example(Chat(example.input) if chat_format else example.input, example.target)
    if tokenizer.is_seq2seq:
        return Features(input_ids=prompt, labels=reply)
    # A decoder reads the prompt and the reply as one text, and learns only from the reply.
    return Features(input_ids=prompt + reply, labels=[IGNORED_LABEL] * len(prompt) + reply)


def _encode_labelled(example: Example, tokenizer: Tokenizer, labels: dict[str, int]) -> Features:
    label = labels.get(example.target.lower())
    if label is None:
        raise InputError(
            f"The model is a classifier, and the target {example.target!r:.40} is none of its labels "
            f"({', '.join(labels)}). Train a language model on these examples."
        )
    encoded = tokenizer.hf(*example.input.split("\n\n", maxsplit=1), split_special_tokens=True)
    features = Features(input_ids=encoded["input_ids"], labels=[label])
    if "token_type_ids" in encoded:
        features["token_type_ids"] = encoded["token_type_ids"]
    return features


def collate(batch: Sequence[Features]) -> dict[str, Any]:
    """A batch as padded tensors."""
    input_ids = [example["input_ids"] for example in batch]
    return {
        "input_ids": _padded(input_ids, 0),
        "attention_mask": _padded([[1] * len(ids) for ids in input_ids], 0),
        "labels": _padded([example["labels"] for example in batch], IGNORED_LABEL),
    }


def collate_labelled(batch: Sequence[Features]) -> dict[str, Any]:
    """A classifier's batch, which has one label for each example."""
    tensors = collate(batch)
    tensors["labels"] = tensors["labels"].flatten()
    if "token_type_ids" in batch[0]:
        tensors["token_type_ids"] = _padded([example["token_type_ids"] for example in batch], 0)
    return tensors


def _padded(rows: list[list[int]], value: int) -> Any:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value)
