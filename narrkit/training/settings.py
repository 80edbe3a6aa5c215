"""The settings of training, for every objective."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from narrkit.core.errors import InputError
from narrkit.core.interfaces import Component
from narrkit.models.checkpoint import Checkpoint
from narrkit.models.devices import BYTES, require_room
from narrkit.models.model import Model
from narrkit.training.distributed import process_count

NEW_ADAPTER = "lora"
OPTIMIZER_BYTES = 12
"""For each weight that is trained: its gradient and AdamW's two moments."""

Tracker = Literal["tensorboard", "wandb", "mlflow", "none"]


@dataclass
class Trainer(Component):
    """Trains a model with AdamW on transformers' Trainer: in full, or with adapter=lora a new LoRA adapter."""

    KIND = "trainer"
    speed_settings = ("gradient_checkpointing", "report_to")

    model: Model = Model.default("google-t5/t5-base")
    learning_rate: PositiveFloat = 1e-4
    """The peak learning rate. It rises during the warm-up, then decays linearly to zero."""
    warmup_steps: NonNegativeInt = 10
    """The number of steps over which the learning rate rises."""
    weight_decay: NonNegativeFloat = 0.0
    """AdamW's weight decay."""
    batch_size: PositiveInt = 16
    """The examples in one optimizer step, over all processes. Gradient accumulation makes up the number."""
    micro_batch_size: PositiveInt = 4
    """The examples that each process holds in memory at once. Lower it if memory runs out."""
    epochs: PositiveInt = 1
    """The number of passes over the examples."""
    max_steps: NonNegativeInt | None = None
    """The number of optimizer steps, in place of `epochs`. 0 saves the model untrained, as a baseline."""
    max_examples: PositiveInt | None = None
    """Train on a random subset of this size. With the same seed, a smaller subset is contained in a larger one."""
    checkpoint_steps: PositiveInt = 50
    """The number of steps between checkpoints. The validation loss is computed at each."""
    patience: PositiveInt | None = 3
    """Stop after this many checkpoints with no lower validation loss, and keep the best. `null` keeps the last."""
    validation_examples: NonNegativeInt = 256
    """The maximum number of examples that the validation loss is computed on."""
    dropout: Annotated[float, Field(ge=0, lt=1)] | None = None
    """The dropout rate, in place of the model's own."""
    lora_rank: PositiveInt = 8
    """The rank of a new LoRA adapter, which is added to all linear layers."""
    lora_alpha: PositiveInt = 16
    """The adapter is scaled by `lora_alpha / lora_rank`."""
    gradient_checkpointing: bool = False
    """Recompute activations in the backward pass, which is slower but needs far less memory."""
    report_to: Tracker | tuple[Tracker, ...] = "none"
    """Where else to send the losses: tensorboard, wandb or mlflow, or a list of them."""
    lora_from: str | None = None
    """A LoRA adapter's folder or name. The new adapter starts as a copy of it, and has its rank and scale."""
    group_by_length: bool = False
    """Batch examples of about the same length together, which saves the time spent on padding."""

    def __post_init__(self) -> None:
        if not self.model.names_precision:  # no backend's choice applies to training
            self.model = replace(self.model, precision="float32")
        self.model = replace(self.model, prefix=self.model.chosen_prefix)  # so that the new model's record has it

    @property
    def trains_adapter(self) -> bool:
        return self.model.adapter == NEW_ADAPTER

    @property
    def stored_precision(self) -> str:
        """Weights that are trained stay in float32, where small updates are not rounded away."""
        return self.model.precision if self.trains_adapter else "float32"

    @property
    def base(self) -> Model:
        """The model to start from."""
        return replace(self.model, adapter=None) if self.trains_adapter else self.model

    @property
    def initial_adapter(self) -> Checkpoint | None:
        """The adapter that `lora_from` names."""
        return replace(self.model, adapter=self.lora_from).checkpoint.adapter if self.lora_from else None

    @property
    def trackers(self) -> list[str]:
        named = [self.report_to] if isinstance(self.report_to, str) else self.report_to
        return [tracker for tracker in named if tracker != "none"]

    @property
    def micro_batch(self) -> int:
        """`micro_batch_size`, or less if the batch is too small to fill it in every process."""
        return max(min(self.micro_batch_size, self.batch_size // process_count()), 1)

    def check(self) -> None:
        if self.model.precision not in ("float32", "bfloat16"):
            raise InputError(f"A model cannot be trained in {self.model.precision}. Use float32 or bfloat16.")
        device = self.model.named_device or ""
        if device.startswith("cuda:") and device != "cuda:0":  # transformers' Trainer sends every batch to the first
            raise InputError(
                f"Training cannot be put on {device}. Set device=cuda, and choose the GPU with "
                f"CUDA_VISIBLE_DEVICES={device.removeprefix('cuda:')}."
            )
        self._require_whole_micro_batches()
        if self.trackers:
            self._require_trackers()
        self._require_room()  # before the hub is asked for a model that could not be trained here anyway
        self.base.require({"training"})
        if self.base.checkpoint.adapter and self.trains_adapter:
            raise InputError(f"{self.model.id} is an adapter already. Leave out adapter=lora, or train its base model.")
        if self.lora_from:
            self._require_lora_to_start_from()

    def _require_lora_to_start_from(self) -> None:
        if not self.trains_adapter:
            raise InputError("trainer.lora_from is where a new adapter starts. Add adapter=lora, or leave it out.")
        adapter = self.initial_adapter
        if adapter is None or adapter.config.get("peft_type") != "LORA":
            raise InputError(f"trainer.lora_from={self.lora_from} is no LoRA adapter. Give one's folder or name.")

    def _require_whole_micro_batches(self) -> None:
        at_once = self.micro_batch * process_count()
        if self.batch_size % at_once:
            next_multiple = (self.batch_size // at_once + 1) * at_once
            raise InputError(
                f"trainer.batch_size={self.batch_size} is no multiple of the {at_once} examples that the processes "
                f"take at once. Set trainer.batch_size={next_multiple} trainer.micro_batch_size={self.micro_batch}."
            )

    def _require_trackers(self) -> None:
        from transformers.integrations import get_available_reporting_integrations

        for tracker in self.trackers:
            if tracker not in get_available_reporting_integrations():
                raise InputError(f"trainer.report_to={tracker} needs its library. Run `pip install {tracker}`.")

    def _require_room(self) -> None:
        from narrkit.models.memory_estimate import skeleton

        if process_count() > 1 or self.model.backend.served:  # several processes may hold it between them
            return
        parameters = skeleton(self.base.shape).num_parameters()
        weights = parameters * BYTES[self.stored_precision]
        optimizer = 0 if self.trains_adapter else parameters * OPTIMIZER_BYTES
        fix = "Try adapter=lora, precision=bfloat16 or a smaller model; --dry-run compares them."
        require_room(f"Training {self.model.id}", weights + optimizer, self.model.chosen_device, fix, weights)
