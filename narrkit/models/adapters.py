"""Applies a peft adapter in full, or refuses it."""

from typing import Any

from narrkit.core.errors import RefusedError, first_line
from narrkit.models.checkpoint import Checkpoint

_UNMERGEABLE_TYPES = frozenset({"ADAPTION_PROMPT", "LILY", "POLY", "SHADOW", "XLORA"})
# Virtual tokens, and the sorts of LoRA that switch on part of the way, choose among experts or add layers.
_UNMERGEABLE_SETTINGS = ("num_virtual_tokens", "alora_invocation_tokens", "arrow_config", "layer_replication")
_EMBEDDINGS = ("lm_head", "embed_tokens", "shared", "wte")


def is_mergeable(checkpoint: Checkpoint) -> bool:
    """Whether the checkpoint's adapter, if it has one, can be added into its weights."""
    if checkpoint.adapter is None:
        return True
    config = checkpoint.adapter.config
    if config.get("peft_type") in _UNMERGEABLE_TYPES or any(map(config.get, _UNMERGEABLE_SETTINGS)):
        return False
    # Where the input and the output share their weights, merging into one would change the other too.
    targets = str(config.get("target_modules"))
    changes_embeddings = config.get("trainable_token_indices") or any(name in targets for name in _EMBEDDINGS)
    return not (changes_embeddings and checkpoint.text_config.get("tie_word_embeddings", True))


def apply_adapter(module: Any, checkpoint: Checkpoint) -> Any:
    """The model with the checkpoint's adapter merged into it, or else wrapped round it."""
    adapter = checkpoint.adapter
    if adapter is None:
        return module
    from peft import PeftModel

    try:
        # By default peft only warns of weights that match no layer, and leaves them out.
        adapted = PeftModel.from_pretrained(module, adapter.source, strict_adapter_check="error", **adapter.pin)
        return adapted.merge_and_unload() if is_mergeable(checkpoint) else adapted
    except (RuntimeError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise RefusedError(
            f"The adapter {adapter.source} cannot be applied to {checkpoint.source} ({first_line(error)[:240]}). "
            "Save it again with peft from that model, wrapped once, or set adapter=none."
        ) from error
