"""Loads the torch module that a Trainer's settings describe, ready to be trained."""

import os
from typing import Any

import torch

from narrkit.models.loading import hushed
from narrkit.models.weights import language_head, load_weights
from narrkit.training.processes import is_sharded, main_process_value, process_count
from narrkit.training.trainer import Trainer


def trainable_module(settings: Trainer) -> Any:
    checkpoint = settings.base.checkpoint
    module = load_weights(checkpoint, language_head(checkpoint), settings.stored_precision, _device())
    if is_sharded():
        _declare_shared_weights(module)
    if settings.dropout is not None:
        _set_dropout(module, settings.dropout)
    return with_adapter(module.requires_grad_(), settings)


def with_adapter(module: Any, settings: Trainer) -> Any:
    """The module with a new LoRA adapter, if the settings ask for one."""
    if not settings.trains_adapter:
        return module
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(
        task_type="SEQ_2_SEQ_LM" if module.config.is_encoder_decoder else "CAUSAL_LM",
        r=settings.lora_rank,
        lora_alpha=settings.lora_alpha,
        target_modules="all-linear",
    )
    with hushed():
        return get_peft_model(module, config)


def _device() -> str | None:
    """Under DDP, this process's own GPU. FSDP places its shards itself."""
    if is_sharded():
        return "sharded"
    if process_count() == 1:
        return None
    return f"cuda:{os.environ['LOCAL_RANK']}" if torch.cuda.is_available() else "cpu"


def _declare_shared_weights(module: Any) -> None:
    """Make the module's structure and config say which weights are one, since FSDP goes by those alone."""
    embeddings, output_layer = module.get_input_embeddings(), module.get_output_embeddings()
    # T5's encoder and decoder each have an embedding layer round the same weight, and FSDP can give it only one owner.
    module.set_input_embeddings(embeddings)
    # transformers says of every T5 that its output layer is tied, and FSDP would then tie Flan-T5's. The other
    # processes may hold placeholders for the weights, which all look alike.
    is_tied = main_process_value(output_layer.weight is embeddings.weight)
    module.config.tie_word_embeddings = is_tied
    if is_tied:
        output_layer.weight = embeddings.weight
    elif output_layer.weight is embeddings.weight:
        output_layer.weight = torch.nn.Parameter(torch.empty_like(embeddings.weight))


def _set_dropout(module: Any, rate: float) -> None:
    for layer in module.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = rate
        elif isinstance(getattr(layer, "dropout", None), float):  # attention keeps its rate as a number
            layer.dropout = rate
