"""Says how large a job's models are and how much memory it will need, without fetching any weights."""

import math
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from narrkit.config.job import Job
from narrkit.core.records import Question
from narrkit.datasets.loading import load_items
from narrkit.models.machine import BYTES, total_memory
from narrkit.models.model import Model
from narrkit.models.ready import models_of
from narrkit.training.prepared import MANIFEST, Prepared
from narrkit.training.trainer import OPTIMIZER_BYTES, Trainer

# Measured with benchmarks/memory.py.
_LIBRARIES = 0.55e9
_LAYERS_RECOMPUTED = 6
"""One at a time, but the allocator holds on to several layers' worth."""
_CHARACTERS_A_TOKEN = 3.8
_USUAL_INPUT = 512
_TEMPLATE_TOKENS = 16
_REPLY_TOKENS = 32
_ITEMS_MEASURED = 5000
_STORY_PROMPTS = [300] * 8


@dataclass(frozen=True)
class Footprint:
    """A job's models, their parameters, and its peak `memory` beside what is `available`, both in bytes."""

    models: tuple[str, ...]
    parameters: int
    trainable: int
    memory: int
    available: int

    @property
    def fits(self) -> bool:
        return self.memory <= self.available


def dry_run(
    command: Literal["eval", "train"], *overrides: str, data: str | Path | None = None, **settings: object
) -> Footprint:
    """The size of an `eval` or `train` job. Without `data`, inputs are taken to be as long as the model allows."""
    return footprint(Job.compose(command, overrides, settings), Path(data) if data else None, None)


def footprint(job: Job, data: Path | None, split: str | None) -> Footprint:
    from narrkit.models.weights import best_device

    lengths = _input_lengths(job, data, split)
    if trainer := job.components.get("trainer"):
        sizes = {trainer.model.id: _training(trainer, lengths)}
    else:
        sizes = {model.id: _inference(model, lengths) for model in models_of(job) if not model.backend.served}
    parameters, trainable, memory = (sum(size[place] for size in sizes.values()) for place in range(3))
    return Footprint(tuple(sizes), parameters, trainable, int(memory + _LIBRARIES), total_memory(best_device()))


def _inference(model: Model, lengths: list[int]) -> tuple[int, int, int]:
    from narrkit.models.shapes import skeleton

    config = model.shape
    parameters, length = skeleton(config).num_parameters(), _length(model, lengths)
    weights = parameters * BYTES[model.precision]
    tokens = min(max(getattr(model.backend, "batch_tokens", 2048), length), sum(lengths) or math.inf)
    # About a third of one layer's numbers are alive at a time, beside the keys and values that every layer keeps.
    kept = 2 * config.num_hidden_layers * _attention_width(config)
    return parameters, 0, int(weights + tokens * 4 * (_layer_activations(config, length) / 3 + kept))


def _training(trainer: Trainer, lengths: list[int]) -> tuple[int, int, int]:
    from narrkit.models.shapes import skeleton
    from narrkit.training.trainable import with_adapter

    config = trainer.base.shape
    network = skeleton(config)
    parameters = network.num_parameters()
    trainable = with_adapter(network, trainer).num_parameters(only_trainable=True)
    length, layers = _length(trainer.base, lengths), config.num_hidden_layers
    tokens = length + (2 * _REPLY_TOKENS if config.is_encoder_decoder else 0)
    one_layer = tokens * _layer_activations(config, length)
    checkpointed = _LAYERS_RECOMPUTED * one_layer + layers * tokens * config.hidden_size
    saved = checkpointed if trainer.gradient_checkpointing else layers * one_layer
    logits = 3 * config.vocab_size * (_REPLY_TOKENS if config.is_encoder_decoder else length)
    activations = trainer.micro_batch * (saved + logits) * BYTES[trainer.model.precision]
    weights = parameters * BYTES[trainer.stored_precision] + OPTIMIZER_BYTES * trainable
    return parameters, trainable, weights + activations


def _layer_activations(config: Any, length: int) -> int:
    """The numbers that one layer makes for one token."""
    inner = getattr(config, "d_ff", None) or getattr(config, "intermediate_size", None) or 4 * config.hidden_size
    is_gated = getattr(config, "is_gated_act", hasattr(config, "rms_norm_eps"))
    scores = 3 * config.num_attention_heads * length
    return 8 * config.hidden_size + 4 * _attention_width(config) + (8 if is_gated else 3) * inner + scores


def _attention_width(config: Any) -> int:
    return config.num_heads * config.d_kv if hasattr(config, "d_kv") else config.hidden_size


def _length(model: Model, lengths: list[int]) -> int:
    limit = model.max_input or getattr(model.shape, "max_position_embeddings", _USUAL_INPUT)
    return min(limit, max(lengths, default=limit))


def _input_lengths(job: Job, data: Path | None, split: str | None) -> list[int]:
    """About how many tokens each has, if the data is of a sort that shows it."""
    if "generator" in job.components:
        return _STORY_PROMPTS
    if data and MANIFEST.is_in(data):
        lengths = [len(one.input) for one in islice(Prepared(data).examples("train"), _ITEMS_MEASURED)]
    elif data and (dataset := job.components.get("dataset")):
        items = islice(load_items(dataset, data, split or dataset.default_split, object), _ITEMS_MEASURED)
        lengths = [len(one.passage) + len(one.text) for one in items if isinstance(one, Question)]
    else:
        return []
    return [int(length / _CHARACTERS_A_TOKEN) + _TEMPLATE_TOKENS for length in lengths]
