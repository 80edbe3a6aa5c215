"""Loads a checkpoint's weights with transformers."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import huggingface_hub
import torch
import transformers
from safetensors import SafetensorError

from narrkit.errors import InputError, first_line
from narrkit.models.checkpoint import Checkpoint


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def language_head(checkpoint: Checkpoint) -> Any:
    """The transformers class that loads the checkpoint for writing text."""
    return transformers.AutoModelForSeq2SeqLM if checkpoint.is_seq2seq else transformers.AutoModelForCausalLM


@cache
def count_parameters(checkpoint: Checkpoint) -> int:
    """The model's size, from its config alone."""
    with loading(checkpoint), torch.device("meta"):
        config = transformers.AutoConfig.from_pretrained(checkpoint.source, trust_remote_code=False, **checkpoint.pin)
        network = getattr(transformers, (config.architectures or [""])[0], None)
        count = (network(config) if network else transformers.AutoModel.from_config(config)).num_parameters()
    # transformers builds every T5 with its output layer tied, and unties Flan's only when it sees the weights.
    is_untied = getattr(config, "scale_decoder_outputs", True) is False
    return count + (config.vocab_size * config.d_model if is_untied else 0)


def load_weights(checkpoint: Checkpoint, auto_class: Any, precision: str, device: str | None) -> Any:
    """The model, ready for inference, with its adapter merged in."""
    with loading(checkpoint):
        network, report = auto_class.from_pretrained(
            checkpoint.source,
            dtype=getattr(torch, precision),
            device_map=device or best_device(),
            trust_remote_code=False,
            output_loading_info=True,
            **checkpoint.pin,
        )
        if report["missing_keys"]:  # transformers would fill them with random numbers
            raise ValueError(
                f"it lacks weights that {type(network).__name__} needs, such as {min(report['missing_keys'])}"
            )
        if adapter := checkpoint.adapter:
            from peft import PeftModel

            network = PeftModel.from_pretrained(network, adapter.source, **adapter.pin).merge_and_unload()
    return network.eval()


@contextmanager
def loading(checkpoint: Checkpoint) -> Iterator[None]:
    """Hush transformers but for its download bars, and turn its failures into one short error."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    if transformers.logging.is_progress_bar_enabled():
        transformers.logging.disable_progress_bar()
        huggingface_hub.utils.enable_progress_bars()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(
            f"Cannot load {checkpoint.source}: {first_line(error)}. "
            "Check that it is complete and the right sort of model for this component."
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
