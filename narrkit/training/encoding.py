"""Turns examples into the token ids that a model is trained on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from narrkit.core.records import Chat, Example
from narrkit.models.tokens import Tokenizer

_NO_LOSS = -100  # the label that transformers leaves out of the loss


class Encoded(NamedTuple):
    input_ids: list[int]
    labels: list[int]


def encode_fitting(examples: Sequence[Example], tokenizer: Tokenizer, chat_format: bool) -> list[Encoded]:
    """The examples that fit the model. None is cut."""
    fitting = []
    for example in examples:
        encoded = _encode(example, tokenizer, chat_format)
        if max(len(encoded.input_ids), len(encoded.labels)) <= tokenizer.limit:
            fitting.append(encoded)
    return fitting


def _encode(example: Example, tokenizer: Tokenizer, chat_format: bool) -> Encoded:
    prompt = tokenizer.encode(Chat(example.input) if chat_format else example.input)
    if tokenizer.checkpoint.is_seq2seq:
        return Encoded(prompt, tokenizer.encode_reply(example.target))
    reply = [*tokenizer.encode_reply(f" {example.target}"), tokenizer.hf.eos_token_id]
    # A decoder reads the prompt and the reply as one text, and learns only from the reply.
    return Encoded(prompt + reply, [_NO_LOSS] * len(prompt) + reply)


def collate(batch: Sequence[Encoded]) -> dict[str, Any]:
    """A batch as padded tensors."""
    input_ids = [example.input_ids for example in batch]
    return {
        "input_ids": _padded(input_ids, 0),
        "attention_mask": _padded([[1] * len(ids) for ids in input_ids], 0),
        "labels": _padded([example.labels for example in batch], _NO_LOSS),
    }


def _padded(rows: list[list[int]], value: int) -> Any:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value)
