"""Makes the model that a Trainer's settings describe, ready to be trained."""

import os
from typing import Any

import torch

from narrkit.models.loading import hushed
from narrkit.models.weights import language_head, load_weights
from narrkit.training.processes import process_count
from narrkit.training.trainer import Trainer


def trainable_network(settings: Trainer) -> Any:
    checkpoint = settings.base.checkpoint
    network = load_weights(checkpoint, language_head(checkpoint), settings.stored_precision, _device())
    if settings.dropout is not None:
        for module in network.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = settings.dropout
            elif isinstance(getattr(module, "dropout", None), float):  # attention keeps its rate as a number
                module.dropout = settings.dropout
    return with_adapter(network.requires_grad_(), settings)


def with_adapter(network: Any, settings: Trainer) -> Any:
    if not settings.trains_adapter:
        return network
    from peft import LoraConfig, get_peft_model

    task = "SEQ_2_SEQ_LM" if network.config.is_encoder_decoder else "CAUSAL_LM"
    config = LoraConfig(
        task_type=task, r=settings.lora_rank, lora_alpha=settings.lora_alpha, target_modules="all-linear"
    )
    with hushed():
        return get_peft_model(network, config)


def _device() -> str | None:
    """Under DDP, this process's own GPU. FSDP places its shards itself."""
    if process_count() == 1:
        return None
    if os.environ.get("ACCELERATE_USE_FSDP", "").lower() == "true":
        return "sharded"
    return f"cuda:{os.environ['LOCAL_RANK']}" if torch.cuda.is_available() else "cpu"
