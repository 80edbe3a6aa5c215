"""The `model` setting of a component, and the calls that a component makes on it."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import PositiveInt

from narrkit.config.build import name_of, slot
from narrkit.config.schema import inline
from narrkit.core.errors import InputError
from narrkit.core.interfaces import Component
from narrkit.core.records import Completion, Decoding, Likelihood, Prompt
from narrkit.models import memory
from narrkit.models.checkpoint import Checkpoint, find_checkpoint, is_tuned, trained_objective
from narrkit.registry.entries import installed

if TYPE_CHECKING:
    from narrkit.models.tokens import Tokenizer


class Backend(Component):
    """Generates and scores text with a language model."""

    KIND = "backend"
    abilities: ClassVar[frozenset[str]] = frozenset()
    """Which of "beams", "sampling", "penalties" and "scoring" it offers."""
    served: ClassVar[bool] = False
    """Whether the model runs elsewhere, so that its id names no checkpoint that could be fetched."""

    @abstractmethod
    def generate(self, model: "Model", prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        """`decoding.count` completions of each prompt, in order."""

    def score(self, model: "Model", pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        """The likelihood of each text after its prompt. Required of a backend that offers "scoring"."""
        raise NotImplementedError

    def fits(self, model: "Model", prompt: Prompt, reply_tokens: int) -> bool:
        """Whether the model can take the prompt and still reply."""
        return True

    def obstacle(self, model: "Model", needs: frozenset[str]) -> str | None:
        """Why this backend cannot do that with this model, or None if it can."""
        missing = needs - self.abilities
        return f"it does not offer {' or '.join(sorted(missing))}" if missing else None

    def select(self, model: "Model", needs: frozenset[str]) -> "Backend":
        """The backend that does the work: this one, unless it only chooses among others."""
        return self

    def provenance(self, model: "Model") -> dict[str, str | int]:
        """What is known of the model's weights, such as their `revision` and the number of `parameters`."""
        return {}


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
