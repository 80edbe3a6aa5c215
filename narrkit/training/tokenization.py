"""Turns examples into the token ids that a model is trained on."""

from collections.abc import Sequence
from typing import Any, TypedDict

import torch

from narrkit.core.records import Chat, Example
from narrkit.models.tokens import Tokenizer

IGNORED_LABEL = -100  # the label that transformers leaves out of the loss


class Features(TypedDict):
    input_ids: list[int]
    labels: list[int]


def encode_fitting(examples: Sequence[Example], tokenizer: Tokenizer, chat_format: bool) -> list[Features]:
    """The examples that fit the model. None is cut."""
    fitting = []
    for example in examples:
        features = _encode(example, tokenizer, chat_format)
        if max(len(features["input_ids"]), len(features["labels"])) <= tokenizer.limit:
            fitting.append(features)
    return fitting


def _encode(example: Example, tokenizer: Tokenizer, chat_format: bool) -> Features:
    prompt, reply = tokenizer.encode_example(Chat(example.input) if chat_format else example.input, example.target)
    if tokenizer.is_seq2seq:
        return Features(input_ids=prompt, labels=reply)
    # A decoder reads the prompt and the reply as one text, and learns only from the reply.
    return Features(input_ids=prompt + reply, labels=[IGNORED_LABEL] * len(prompt) + reply)


def collate(batch: Sequence[Features]) -> dict[str, Any]:
    """A batch as padded tensors."""
    input_ids = [example["input_ids"] for example in batch]
    return {
        "input_ids": _padded(input_ids, 0),
        "attention_mask": _padded([[1] * len(ids) for ids in input_ids], 0),
        "labels": _padded([example["labels"] for example in batch], IGNORED_LABEL),
    }


def _padded(rows: list[list[int]], value: int) -> Any:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value)
