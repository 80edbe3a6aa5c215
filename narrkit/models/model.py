"""The `model` setting of a component, and the calls that a component makes on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from pydantic import PositiveInt

from narrkit.config.build import name_of, slot
from narrkit.config.schema import inline
from narrkit.errors import InputError
from narrkit.interfaces import Backend
from narrkit.models import memory
from narrkit.models.checkpoint import Checkpoint, find_checkpoint, is_tuned, trained_objective
from narrkit.records import Completion, Decoding, Likelihood, Prompt
from narrkit.registry import installed

if TYPE_CHECKING:
    from narrkit.models.tokens import Tokenizer


@dataclass(frozen=True)
class Model:
    """A hub name or a folder, and how to run it. Nothing loads until it is used."""

    id: str
    """A hub name, a folder, or the name that a server knows it by."""
    revision: str | None = None
    """A branch, tag or commit on the hub."""
    backend: Backend = slot(Backend, "auto")
    precision: Literal["float32", "bfloat16", "float16", "int8"] = "float32"
    adapter: str | None = None
    """A peft adapter's folder or name, `none`, or in training `lora` for a new one."""
    max_input: PositiveInt | None = None
    """The most tokens that it reads at once, if not the checkpoint's own limit."""
    prefix: str = ""
    """Text to put before every input, such as the token that chooses UL2's mode."""

    @classmethod
    def default(cls, id: str, **settings: Any) -> "Model":
        """A component's `model` field, with its default."""
        return inline(cls, "model", id=id, **settings)

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        """`decoding.count` completions of each prompt."""
        return self.require(decoding.needs).generate(self, prompts, decoding) if prompts else []

    def score(self, pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        """The likelihood of each text after its prompt, which may be empty."""
        return self.require({"scoring"}).score(self, pairs) if pairs else []

    def fits(self, prompt: Prompt, reply_tokens: int = 0) -> bool:
        """Whether the model can take the prompt and still reply at that length."""
        return self.backend.fits(self, prompt, reply_tokens)

    def require(self, needs: Iterable[str] = ()) -> Backend:
        """The backend that will do what is needed, or an InputError that says why there is none."""
        needs = frozenset(needs)
        backend = self.backend.select(self, needs)
        if obstacle := backend.obstacle(self, needs):
            raise InputError(f"backend={name_of(self.backend)} cannot run {self.id} as this job needs: {obstacle}.")
        return backend

    @property
    def checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.id, self.revision, self._adapter_source)

    @property
    def shape(self) -> Any:
        """Its transformers config, which for a large preset needs no hub."""
        from narrkit.models.shapes import config_of, published_shape

        return published_shape(self.id) or config_of(self.checkpoint)

    @property
    def _adapter_source(self) -> str | None:
        if self.adapter is None or self.adapter == "none":
            return None
        if shipped := installed().adapter_folder(self.adapter):
            # It is a component's default, which gives way to a model that the user has trained.
            return None if is_tuned(self.id) else str(shipped)
        return self.adapter

    @property
    def objective(self) -> dict[str, Any]:
        """The settings of the objective that narrkit trained it with, such as its `template`; else nothing."""
        return trained_objective(self._adapter_source, self.id)

    @property
    def tokenizer(self) -> "Tokenizer":
        from narrkit.models.tokens import Tokenizer

        key = (self.checkpoint, self.max_input, self.prefix)
        return memory.once(self.id, key, lambda: Tokenizer(*key))

    def network(self, auto_class: Any, device: str | None = None) -> Any:
        """The transformers model itself, for a head that no backend runs, such as a span or NLI model's."""
        from narrkit.models.weights import load_weights

        checkpoint, device = self.checkpoint, device or getattr(self.backend, "device", None)
        return memory.once(
            self.id,
            (checkpoint, auto_class, self.precision, device),
            lambda: load_weights(checkpoint, auto_class, self.precision, device),
            label=f"Loading {self.id}",
        )
