"""The backend that picks another."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit.backends.ctranslate2 import CTranslate2Backend
from narrkit.backends.local import CheckpointBackend
from narrkit.backends.torch import TorchBackend
from narrkit.interfaces import Backend
from narrkit.models.model import Model
from narrkit.records import Completion, Decoding, Prompt


@dataclass(frozen=True)
class AutoBackend(CheckpointBackend):
    """Takes the fastest backend that can do the job: ctranslate2 on a CPU where it can serve, or else torch."""

    def select(self, model: Model, needs: frozenset[str]) -> Backend:
        from narrkit.models.weights import best_device

        fastest = CTranslate2Backend()
        if fastest.obstacle(model, needs) is None and (model.precision == "int8" or best_device() == "cpu"):
            return fastest
        return TorchBackend()

    def generate(self, model: Model, prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        return self.select(model, decoding.needs).generate(model, prompts, decoding)
