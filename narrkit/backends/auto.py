"""The backend that picks another."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit.backends.ctranslate2 import CTranslate2Backend
from narrkit.backends.local import CheckpointBackend
from narrkit.backends.torch import TorchBackend
from narrkit.core.records import Completion, Decoding, Prompt
from narrkit.models.model import Backend, Model


@dataclass(frozen=True)
class AutoBackend(CheckpointBackend):
    """Takes the fastest backend that can do the job: ctranslate2 for int8 and for T5 on a CPU, or else torch."""

    def select(self, model: Model, needs: frozenset[str]) -> Backend:
        from narrkit.models.weights import best_device

        fastest = CTranslate2Backend()
        # On torch, a decoder-only model reads what its prompts share only once, which outweighs a faster engine.
        is_faster = model.precision == "int8" or (model.checkpoint.is_seq2seq and best_device() == "cpu")
        if is_faster and fastest.obstacle(model, needs) is None:
            return fastest
        return TorchBackend()

    def generate(self, model: Model, prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        return self.select(model, decoding.needs).generate(model, prompts, decoding)
