"""The backend that runs a decoder with 4-bit weights in ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import PositiveInt

from narrkit.backends.local import LocalBackend, Reply
from narrkit.backends.onnxruntime.families import unsupported_reason
from narrkit.backends.shared_prefixes import common_length, groups_within
from narrkit.core.progress import log
from narrkit.core.records import Chat, Completion, Decoding, Prompt
from narrkit.core.storage import digest
from narrkit.models import devices, model_cache
from narrkit.models.batching import in_groups
from narrkit.models.checkpoint import Checkpoint
from narrkit.models.disk_cache import made_once
from narrkit.models.info import ModelSize
from narrkit.models.model import Model, checkpoint_size
from narrkit.models.placement import LARGE, Placement
from narrkit.models.tokens import Encoded

if TYPE_CHECKING:
    from narrkit.backends.onnxruntime.session import Session


@dataclass(frozen=True)
class OnnxRuntimeBackend(LocalBackend):
    """Runs a Llama-like decoder with 4-bit weights, the fastest choice for a large one on a CPU."""

    abilities = frozenset({"beams", "sampling", "penalties", "scoring"})
    auto_priority = 15

    batch_tokens: PositiveInt = 1024
    """The most tokens in one batch, not counting the prefix that all its prompts share."""

    def precision_of(self, model: Model) -> str:
        return "int4"

    def is_fast_for(self, model: Model, needs: frozenset[str]) -> bool:
        if model.names_precision:
            return model.precision == "int4"
        return model.parameter_count >= LARGE and model.placement.device == "cpu"

    def obstacle(self, model: Model, needs: frozenset[str]) -> str | None:
        if model.names_precision and model.precision != "int4":
            return "it runs int4 only; leave the precision out"
        obstacle = super().obstacle(model, needs)
        if obstacle:
            return obstacle
        if model.has_adapter:
            return "it takes no adapter; use backend=torch"
        obstacle = unsupported_reason(model.architecture)
        if obstacle:
            return f"{obstacle}; use backend=torch"
        if model.named_device not in (None, "cpu") and _device(model) == "cpu":
            return f"it cannot use {model.named_device}, as it needs CUDA and onnxruntime-gpu; use backend=torch"
        return None

    def model_size(self, model: Model, input_lengths: Sequence[int]) -> ModelSize:
        return checkpoint_size(model, input_lengths, self.batch_tokens, Placement(_device(model), "int4"))

    def generate(self, model: Model, prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        examples = _shared_examples(model, prompts)
        if examples and all(self.fits(model, prompt, decoding.max_tokens) for prompt in prompts):
            session = session_of(model)
            with session.lock:
                session.prefill(examples, on_disk=True)
        return super().generate(model, prompts, decoding)

    def generate_ids(
        self, model: Model, prompts: list[list[int]], decoding: Decoding, ends: list[int]
    ) -> list[list[Reply]]:
        from narrkit.backends.decoding import Decoder
        from narrkit.backends.onnxruntime.tree import SlotTree

        session = session_of(model)
        reply_tokens = decoding.max_tokens * max(decoding.beams, decoding.count)
        groups = groups_within(self.batch_tokens, prompts, [reply_tokens] * len(prompts))
        decoder = Decoder(model.tokenizer, decoding, ends)
        with session.lock:
            return in_groups(lambda group: decoder.generate(SlotTree(session, group), group), prompts, groups)

    def score_ids(self, model: Model, pairs: list[Encoded]) -> list[list[float]]:
        from narrkit.backends.onnxruntime.tree import score

        session = session_of(model)
        groups = groups_within(self.batch_tokens, [pair.prompt for pair in pairs], [len(pair.reply) for pair in pairs])
        with session.lock:
            return in_groups(partial(score, session), pairs, groups)


def _shared_examples(model: Model, prompts: Sequence[Prompt]) -> list[int]:
    """The tokens of the few-shot examples that all the prompts open with, and of none of their requests."""
    first = prompts[0] if prompts else None
    if not isinstance(first, Chat) or not first.examples:
        return []
    encoded = list(map(model.tokenizer.encode, [replace(first, request="", prefill=""), *prompts]))
    return encoded[0][: common_length(encoded)]


def session_of(model: Model) -> "Session":
    """The loaded model, converted first if it has not been."""
    from narrkit.backends.onnxruntime.session import GRAPH_FILE, Session

    checkpoint = model.checkpoint
    device = _device(model)
    weights = int(model.parameter_count * devices.BYTES["int4"])

    def load() -> Session:
        devices.require_room(f"{model.id} in int4", weights, device, "Choose a smaller model.")
        model.log_placement(Placement(device, "int4"))
        return Session(_converted(checkpoint) / GRAPH_FILE, device, devices.threads())

    return model_cache.once(model.cache_key, (checkpoint, Session, device), load, lambda: weights, device)


def _converted(checkpoint: Checkpoint) -> Path:
    from narrkit.backends.onnxruntime.session import GRAPH_VERSION

    def convert(folder: Path) -> None:
        from narrkit.backends.onnxruntime.graph import write_graph
        from narrkit.backends.onnxruntime.weights import Weights
        from narrkit.models.loading import loading
        from narrkit.models.memory_estimate import config_of

        log.info("Preparing %s for ONNX Runtime. This happens once.", Path(checkpoint.source).name)
        with loading(checkpoint):
            write_graph(config_of(checkpoint), Weights(checkpoint), folder)

    key = digest(f"{checkpoint.revision}|{GRAPH_VERSION}")
    return made_once(devices.cache_folder() / "onnxruntime" / f"{Path(checkpoint.source).name}-{key}", convert)


def _device(model: Model) -> str:
    """The GPU that the model's settings choose, if this build of ONNX Runtime can use it, or else the CPU."""
    from narrkit.backends.onnxruntime.session import runtime

    device = model.placement.device
    has_cuda = device.startswith("cuda") and "CUDAExecutionProvider" in runtime().get_available_providers()
    return device if has_cuda else "cpu"
