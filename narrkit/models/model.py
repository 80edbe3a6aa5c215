"""A component's `model` setting, and the backend that runs it. Only the backend knows what a model's id names."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Literal, cast, get_args

from pydantic import PositiveInt

from narrkit.config.build import name_of, slot
from narrkit.config.schema import inline
from narrkit.core.errors import InputError
from narrkit.core.interfaces import Component
from narrkit.core.progress import log
from narrkit.core.records import Completion, Decoding, Likelihood, Prompt
from narrkit.models import devices, model_cache
from narrkit.models.chats import as_plain_text
from narrkit.models.checkpoint import (
    Checkpoint,
    MissingModelError,
    find_checkpoint,
    is_adapter,
    published_config,
    training_record,
)
from narrkit.models.disk_cache import cached_json
from narrkit.models.flan import is_flan
from narrkit.models.info import ModelInfo, ModelSize
from narrkit.models.placement import Placement, choose_placement
from narrkit.models.tokens import Tokenizer, input_limit
from narrkit.models.vocabulary import CheckpointVocabulary
from narrkit.registry.entries import installed

_USUAL_BATCH_TOKENS = 2048

Precision = Literal["auto", "float32", "bfloat16", "float16", "int8", "int4"]


class Backend(Component):
    """Generates and scores text with a language model."""

    KIND = "backend"
    abilities: ClassVar[frozenset[str]] = frozenset()
    """Its capabilities, among "beams", "sampling", "penalties", "start-token", "scoring" and "embedding"."""
    served: ClassVar[bool] = False
    """Whether its models run elsewhere. If not, they are described as transformers checkpoints by default."""
    auto_priority: ClassVar[int] = 0
    """`backend=auto` tries backends from the highest to the lowest, and never one at 0."""

    @abstractmethod
    def generate(self, model: "Model", prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        """`decoding.count` completions of each prompt, in order."""

    def score(self, model: "Model", pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        """The likelihood of each text after its prompt. Required of a backend that offers "scoring"."""
        raise NotImplementedError

    def score_starts(self, model: "Model", pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        """The likelihood that the reply to each prompt starts with its text. By default `score`, less the end token."""
        starts = []
        for whole in self.score(model, pairs):
            starts.append(whole if whole.end is None else Likelihood(whole.total - whole.end, whole.tokens - 1))
        return starts

    def embed(self, model: "Model", texts: Sequence[str]) -> Any:
        """An array with a vector of length 1 for each text. Required of a backend that offers "embedding"."""
        raise NotImplementedError

    def accepts(self, model: "Model") -> bool:
        """Whether the id names a model of the sort that it runs, such as a file in its format. It fetches nothing."""
        return True

    def obstacle(self, model: "Model", needs: frozenset[str]) -> str | None:
        """Why this backend cannot do that with this model, or None if it can."""
        if not self.accepts(model):
            return "it does not run models of that sort"
        missing = needs - self.abilities
        return f"it does not offer {' or '.join(sorted(missing))}" if missing else None

    def is_fast_for(self, model: "Model", needs: frozenset[str]) -> bool:
        """Whether `backend=auto` should take it for this job, ahead of the backends of lower priority."""
        return True

    def precision_of(self, model: "Model") -> str:
        """The precision that it runs the model in. It may choose one only if the model's is `auto`."""
        return model.precision if model.names_precision else "float32"

    def select(self, model: "Model", needs: frozenset[str]) -> "Backend":
        """The backend that does the work: this one, unless it only chooses among others."""
        return self

    def fits(self, model: "Model", prompt: Prompt, reply_tokens: int) -> bool:
        """Whether the model can take the prompt and still reply."""
        return True

    def render(self, model: "Model", prompt: Prompt) -> str:
        """The text that the model is given for a prompt."""
        return as_plain_text(prompt)

    def model_info(self, model: "Model") -> ModelInfo:
        """What a component needs to know of the model to write its prompts."""
        if self.served:
            return ModelInfo(model.max_input, is_chat=True, continues_replies=False)
        return checkpoint_info(model)

    def model_size(self, model: "Model", input_lengths: Sequence[int]) -> ModelSize | None:
        """The memory that it takes to run on inputs of so many tokens, or None if it takes none here."""
        if self.served:
            return None
        return checkpoint_size(model, input_lengths, _USUAL_BATCH_TOKENS, model.placement)

    def provenance(self, model: "Model") -> dict[str, str | int]:
        """What is known of the model's weights, such as their `revision` and the number of `parameters`."""
        return {}


@dataclass(frozen=True)
class Model:
    """A model's name, and how to run it. Nothing loads until it is used."""

    id: str
    """A hub name, a folder, or the name that a server knows it by."""
    revision: str | None = None
    """A branch, tag or commit on the hub. By default the one that was downloaded before, or else the latest."""
    backend: Backend = slot(Backend, "auto")
    """What runs it."""
    precision: Precision = "auto"
    """`auto` is float32 below a billion parameters. A larger model gets bfloat16 on a GPU, and on a CPU int4 if it is a
    decoder that `onnxruntime` runs, or else float32 if that fits and bfloat16 if not."""
    adapter: str | None = None
    """A peft adapter's folder or name, `none`, or in training `lora` for a new one."""
    max_input: PositiveInt | None = None
    """The most tokens that it reads at once, if not the model's own limit. A T5 accepts more than its usual 512."""
    prefix: str = ""
    """Text to put before every input, such as UL2's mode token. By default, the one that narrkit trained it with."""
    device: str | None = None
    """cpu, mps, cuda, or one GPU such as cuda:1. By default a GPU if the model fits in it, or else the CPU."""

    speed_settings: ClassVar[tuple[str, ...]] = ("device",)

    def __post_init__(self) -> None:
        if self.device not in (None, "auto") and not devices.DEVICE_NAME.fullmatch(str(self.device)):
            raise InputError(f"device={self.device} is no device. Give cpu, mps, cuda, or one GPU such as cuda:1.")

    @classmethod
    def default(cls, id: str, **settings: Any) -> "Model":
        """A component's `model` field, with its default."""
        return inline(cls, "model", id=id, **settings)

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        """`decoding.count` completions of each prompt."""
        if "" in decoding.stop:
            raise InputError("An empty stop string would end every reply at once. Leave it out.")
        return self.require(decoding.needs).generate(self, prompts, decoding) if prompts else []

    def score(self, pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        """The likelihood of each text after its prompt, which may be empty."""
        return self.require({"scoring"}).score(self, pairs) if pairs else []

    def score_starts(self, pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        """The likelihood that the reply to each prompt starts with its text, whatever follows."""
        return self.require({"scoring"}).score_starts(self, pairs) if pairs else []

    def embed(self, texts: Sequence[str]) -> Any:
        """A float32 array with a vector of length 1 for each text: the mean of an encoder's last hidden states."""
        return self.require({"embedding"}).embed(self, texts)

    def fits(self, prompt: Prompt, reply_tokens: int = 0) -> bool:
        """Whether the model can take the prompt and still reply at that length."""
        return self.backend.fits(self, prompt, reply_tokens)

    def render(self, prompt: Prompt) -> str:
        """The text that the model is given for a prompt, with its prefix and in its chat format."""
        return self.backend.render(self, prompt)

    @property
    def info(self) -> ModelInfo:
        """What its backend says of it."""
        return self.backend.model_info(self)

    def can(self, needs: Iterable[str]) -> bool:
        """Whether its backend can do all of that with it."""
        needs = frozenset(needs)
        return self.backend.select(self, needs).obstacle(self, needs) is None

    def require(self, needs: Iterable[str] = ()) -> Backend:
        """The backend that will do what is needed, or an InputError that says why there is none."""
        needs = frozenset(needs)
        backend = self.backend.select(self, needs)
        obstacle = backend.obstacle(self, needs)
        if obstacle:
            raise InputError(f"backend={name_of(self.backend)} cannot run {self.id} as this job needs: {obstacle}.")
        return backend

    @property
    def names_precision(self) -> bool:
        """Whether its `precision` is any other than `auto`."""
        return self.precision != "auto"

    @property
    def chosen_precision(self) -> str:
        """The precision that its settings name, or else the one that its backend chooses."""
        if self.names_precision:
            return self.precision
        try:
            return self.backend.precision_of(self)
        except MissingModelError:  # whatever needs the model will say so
            return self.precision

    def resolved(self) -> "Model":
        """The model with its chosen precision in place of `auto`, so that a saved config runs alike on any machine."""
        chosen = self.chosen_precision
        return replace(self, precision=cast(Precision, chosen)) if chosen in get_args(Precision) else self

    @property
    def has_adapter(self) -> bool:
        """Whether its settings name an adapter, or its id an adapter's folder."""
        return self._adapter_source is not None or is_adapter(self.id)

    @property
    def named_device(self) -> str | None:
        """The device that its settings name, if they do."""
        device = getattr(self.backend, "device", None) or self.device
        return device if isinstance(device, str) and device != "auto" else None

    @property
    def chosen_device(self) -> str:
        """The device that its settings name, or else the best there is, whether or not the model fits in it."""
        return self.named_device or devices.best_device()

    @property
    def cache_key(self) -> model_cache.ModelKey:
        """What a ModelCache knows it by."""
        adapter = None if self.adapter == "none" else self.adapter
        precision = self.precision if self.names_precision else "float32"  # most often the same weights
        return model_cache.ModelKey(self.id, self.revision, adapter, precision)

    # The rest is for a model whose id names a transformers checkpoint.

    @property
    def checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.id, self.revision, self._adapter_source)

    @property
    def architecture(self) -> dict[str, Any]:
        """Its config.json as plain data, which for a large preset needs no hub."""
        return published_config(self.id) or self.checkpoint.config

    @cached_property
    def parameter_count(self) -> int:
        def count() -> int:
            from narrkit.models.memory_estimate import skeleton

            return skeleton(self.shape).num_parameters()

        return cached_json("parameters", self.architecture, count)

    @property
    def placement(self) -> Placement:
        """The device and the precision that its settings name, or else those that it fits in without quantizing."""
        return choose_placement(self.parameter_count, self.named_device, self.precision)

    @property
    def shape(self) -> Any:
        """Its transformers config, which for a large preset needs no hub."""
        from transformers import AutoConfig

        from narrkit.models.memory_estimate import config_of

        published = published_config(self.id)
        return AutoConfig.for_model(**published) if published else config_of(self.checkpoint)

    @property
    def objective(self) -> dict[str, Any]:
        """The settings of the objective that narrkit trained it with, such as its `template`; else nothing."""
        return self._training_record.get("objective", {})

    @property
    def chosen_prefix(self) -> str:
        """The prefix that its settings name, or else the one that narrkit trained it with."""
        config = self._training_record.get("config", {})
        return self.prefix or config.get("trainer", {}).get("model", {}).get("prefix", "")

    @property
    def tokenizer(self) -> Tokenizer:
        checkpoint = self.checkpoint

        def load() -> Tokenizer:
            # A model that was trained on plain text is read that way, even if its base has a chat format.
            record = self._training_record
            use_chat_format = not record or bool(record.get("chat_format"))
            vocabulary = CheckpointVocabulary(checkpoint)
            limit = input_limit(checkpoint, vocabulary.config.max_length, self.max_input)
            return Tokenizer(vocabulary, limit, checkpoint.is_seq2seq, self.chosen_prefix, use_chat_format)

        return model_cache.once(self.cache_key, (checkpoint, self.max_input, self.prefix), load)

    def network(self, auto_class: Any, device: str | None = None) -> Any:
        """The transformers model itself, for a head that no backend runs, such as a span or NLI model's."""
        from narrkit.models.weights import load_weights, weight_bytes

        checkpoint = self.checkpoint
        placement = choose_placement(self.parameter_count, device or self.named_device, self.precision)

        def load() -> Any:
            self.log_placement(placement)
            return load_weights(checkpoint, auto_class, placement.precision, placement.device)

        size = partial(weight_bytes, checkpoint, placement.precision)
        return model_cache.once(self.cache_key, (checkpoint, auto_class, placement), load, size, placement.device)

    def log_placement(self, placement: Placement) -> None:
        """Say where and in what precision it is being loaded, unless that is as its settings would suggest."""
        if placement.device != self.chosen_device:
            reason = f"as it cannot run on {self.chosen_device} here"
            log.info("Running %s in %s on %s, %s.", self.id, placement.precision, placement.device, reason)
        elif placement.precision not in (self.precision, "float32"):
            log.info("Running %s in %s on %s.", self.id, placement.precision, placement.device)

    @property
    def _training_record(self) -> dict[str, Any]:
        of_adapter = training_record(self._adapter_source) if self._adapter_source else {}
        return of_adapter or training_record(self.id, self.revision)

    @property
    def _adapter_source(self) -> str | None:
        if self.adapter is None or self.adapter == "none":
            return None
        shipped = installed().adapter_folder(self.adapter)
        return str(shipped) if shipped else self.adapter


def checkpoint_info(model: Model) -> ModelInfo:
    """The description of a model whose id names a transformers checkpoint."""
    tokenizer = model.tokenizer
    checkpoint = model.checkpoint
    return ModelInfo(
        context_length=tokenizer.limit,
        is_seq2seq=tokenizer.is_seq2seq,
        is_chat=tokenizer.has_chat_format,
        family="flan-t5" if is_flan(checkpoint) else checkpoint.config.get("model_type", ""),
        trained_template=model.objective.get("template") or "",
        parameters=model.parameter_count,
    )


def checkpoint_size(model: Model, input_lengths: Sequence[int], batch_tokens: int, placement: Placement) -> ModelSize:
    """The memory estimate of a model whose id names a transformers checkpoint."""
    from narrkit.models.memory_estimate import batch_memory

    weights = int(model.parameter_count * devices.BYTES[placement.precision])
    batch = batch_memory(model.shape, model.max_input, input_lengths, batch_tokens, placement.precision)
    return ModelSize(model.parameter_count, weights + batch, tuple(devices.devices_for(placement.device, weights)))
