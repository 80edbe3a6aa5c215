"""A model with no weights, built on the meta device, for its size."""

from functools import cache
from typing import Any

import torch
import transformers
import yaml

from narrkit.core.errors import InputError
from narrkit.models.checkpoint import Checkpoint
from narrkit.models.loading import loading
from narrkit.registry.entries import installed


def published_shape(name: str) -> Any | None:
    """The config of a large checkpoint that a plugin's architectures.yaml describes."""
    for folder in installed().config_dirs:
        file = folder / "architectures.yaml"
        if file.is_file() and (shape := yaml.safe_load(file.read_bytes()).get(name)):
            return transformers.AutoConfig.for_model(**shape)
    return None


def config_of(checkpoint: Checkpoint) -> Any:
    with loading(checkpoint):
        return transformers.AutoConfig.from_pretrained(checkpoint.source, **checkpoint.options)


def skeleton(config: Any) -> Any:
    named = getattr(transformers, (config.architectures or [""])[0], None)
    automatic = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    is_own_class = not type(config).__module__.startswith("transformers.")  # only a trusted checkpoint's can be
    try:
        with torch.device("meta"):
            network = named(config) if named else automatic.from_config(config, trust_remote_code=is_own_class)
            # transformers builds every T5 with its output layer tied, and unties Flan's only when it sees the weights.
            if getattr(config, "scale_decoder_outputs", True) is False and hasattr(network, "lm_head"):
                network.lm_head.weight = torch.nn.Parameter(torch.empty_like(network.lm_head.weight))
    except ValueError as error:
        raise InputError(f"{config.name_or_path} is not a language model that transformers can build.") from error
    return network


@cache
def count_parameters(checkpoint: Checkpoint) -> int:
    return skeleton(config_of(checkpoint)).num_parameters()
