"""Loads a checkpoint's weights with transformers."""

from typing import Any

import torch
import transformers

from narrkit.models.checkpoint import Checkpoint
from narrkit.models.loading import loading
from narrkit.models.machine import BYTES, require_room
from narrkit.models.shapes import count_parameters


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def language_head(checkpoint: Checkpoint) -> Any:
    """The transformers class that loads the checkpoint for writing text."""
    return transformers.AutoModelForSeq2SeqLM if checkpoint.is_seq2seq else transformers.AutoModelForCausalLM


def load_weights(
    checkpoint: Checkpoint, auto_class: Any, precision: str, device: str | None, mapped: bool = True
) -> Any:
    """The model, straight in its precision and on its devices, with its adapter merged in.

    The device "sharded" leaves the placing to FSDP. A `mapped` file stays in memory until its last weight is let go.
    """
    device = device or best_device()
    if device != "sharded":
        fix = "Choose a smaller model or precision; `narrkit eval --dry-run` compares them."
        require_room(
            f"{checkpoint.source} in {precision}", count_parameters(checkpoint) * BYTES[precision], device, fix
        )
    # Layers fill one GPU before the next is used.
    placing = {"sharded": None, "cuda": "sequential"}.get(device, device)
    with loading(checkpoint):
        network, report = auto_class.from_pretrained(
            checkpoint.source,
            dtype=getattr(torch, precision),
            device_map=placing,
            output_loading_info=True,
            disable_mmap=None if mapped else True,
            **checkpoint.options,
        )
        if report["missing_keys"]:  # transformers would fill them with random numbers
            raise ValueError(
                f"it lacks weights that {type(network).__name__} needs, such as {min(report['missing_keys'])}"
            )
        if adapter := checkpoint.adapter:
            from peft import PeftModel

            network = PeftModel.from_pretrained(network, adapter.source, **adapter.pin).merge_and_unload()
    return network.eval()
