"""Loads the torch module that a Trainer's settings describe, ready to be trained."""

import os
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from narrkit.core.errors import InputError
from narrkit.models.checkpoint import Checkpoint
from narrkit.models.loading import quiet
from narrkit.models.weights import language_head, load_weights
from narrkit.training.distributed import is_sharded, process_count
from narrkit.training.fsdp import declare_shared_weights
from narrkit.training.settings import Trainer


def trainable_module(settings: Trainer) -> Any:
    checkpoint = settings.base.checkpoint
    head = AutoModelForSequenceClassification if checkpoint.labels else language_head(checkpoint)
    module = load_weights(checkpoint, head, settings.stored_precision, _device(settings))
    if is_sharded():
        declare_shared_weights(module)
    if settings.dropout is not None:
        _set_dropout(module, settings.dropout)
    module = with_adapter(module.requires_grad_(), settings)
    if settings.initial_adapter:
        _copy_weights(settings.initial_adapter, module)
    return module


def with_adapter(module: Any, settings: Trainer) -> Any:
    """The module with a new LoRA adapter, if the settings ask for one."""
    if not settings.trains_adapter:
        return module
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(
        task_type=_task_type(module),
        r=settings.lora_rank,
        lora_alpha=settings.lora_alpha,
        target_modules="all-linear",
    )
    initial = settings.initial_adapter
    if initial:
        config = LoraConfig.from_pretrained(initial.source, **initial.pin)
        config.inference_mode = False
    with quiet():
        return get_peft_model(module, config)


def _task_type(module: Any) -> str:
    if type(module).__name__.endswith("ForSequenceClassification"):
        return "SEQ_CLS"
    return "SEQ_2_SEQ_LM" if module.config.is_encoder_decoder else "CAUSAL_LM"


def _copy_weights(adapter: Checkpoint, module: Any) -> None:
    from peft import load_peft_weights, set_peft_model_state_dict

    outcome = set_peft_model_state_dict(module, load_peft_weights(adapter.source, device="cpu", **adapter.pin))
    if outcome.unexpected_keys:  # peft would leave them out
        raise InputError(
            f"The adapter {adapter.source} has weights for no layer, such as {outcome.unexpected_keys[0]}."
        )


def _device(settings: Trainer) -> str:
    """Under DDP, this process's own GPU. FSDP places its shards itself."""
    if is_sharded():
        return "sharded"
    device = settings.model.chosen_device
    if process_count() > 1 and device.startswith("cuda"):
        return f"cuda:{os.environ['LOCAL_RANK']}"
    return device


def _set_dropout(module: Any, rate: float) -> None:
    for layer in module.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = rate
        elif isinstance(getattr(layer, "dropout", None), float):  # attention keeps its rate as a number
            layer.dropout = rate
