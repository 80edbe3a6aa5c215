"""Readies a model's shared weights for FSDP, which goes by the model's structure and config alone.

Only the main process is sure to hold real weights. The others may hold placeholders, which all look alike and so have
been tied, and therefore take the main process's word for what is shared.
"""

from typing import Any

import torch

from narrkit.training.processes import main_process_value


def declare_shared_weights(module: Any) -> None:
    _merge_embedding_layers(module)
    _declare_output_layer(module)


def _merge_embedding_layers(module: Any) -> None:
    """T5 and BART have three embedding layers round one weight, and FSDP can give a weight only one owner."""
    embeddings = module.get_input_embeddings()
    twins = []
    for name, layer in module.named_modules():
        if isinstance(layer, torch.nn.Embedding) and layer is not embeddings and layer.weight is embeddings.weight:
            twins.append(name)
    twins = main_process_value(twins)
    for name in twins:
        module.set_submodule(name, embeddings)

    # torch cannot load a sharded checkpoint that names one layer several times, so only its first name is kept.
    twin_keys = tuple(f"{name}.weight" for name in twins)

    def leave_out_twins(module: Any, state: dict[str, Any], prefix: str, metadata: Any) -> None:
        for key in twin_keys:
            del state[prefix + key]

    def do_not_miss_twins(module: Any, report: Any) -> None:
        report.missing_keys[:] = [key for key in report.missing_keys if not key.endswith(twin_keys)]

    module.register_state_dict_post_hook(leave_out_twins)
    module.register_load_state_dict_post_hook(do_not_miss_twins)


def _declare_output_layer(module: Any) -> None:
    """transformers says of every T5 that its output layer is its embeddings, and FSDP would make Flan-T5's so."""
    embeddings, output_layer = module.get_input_embeddings(), module.get_output_embeddings()
    looks_tied = output_layer.weight is embeddings.weight
    is_tied = main_process_value(looks_tied)
    module.config.tie_word_embeddings = is_tied
    if is_tied:
        output_layer.weight = embeddings.weight
    elif looks_tied:
        output_layer.weight = torch.nn.Parameter(torch.empty_like(embeddings.weight))
