"""The settings of training, for every objective."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from narrkit.errors import InputError
from narrkit.interfaces import Component
from narrkit.models.model import Model

NEW_ADAPTER = "lora"


@dataclass
class Trainer(Component):
    """Trains a model with AdamW on transformers' Trainer: in full, or with adapter=lora a new LoRA adapter."""

    KIND = "trainer"

    model: Model = Model.default("google-t5/t5-base")
    learning_rate: PositiveFloat = 1e-4
    """It rises over the warm-up, then falls in a line to zero."""
    warmup_steps: NonNegativeInt = 10
    weight_decay: NonNegativeFloat = 0.0
    batch_size: PositiveInt = 16
    """Examples a step, reached by accumulating over micro-batches."""
    micro_batch_size: PositiveInt = 4
    epochs: PositiveInt = 1
    max_steps: PositiveInt | None = None
    """If given, it takes the place of `epochs`."""
    checkpoint_steps: PositiveInt = 50
    """Steps between checkpoints, each of which is validated."""
    patience: PositiveInt | None = 3
    """Stop after this many checkpoints without a lower validation loss, and keep the best. Unset, keep the last."""
    validation_examples: NonNegativeInt = 256
    dropout: Annotated[float, Field(ge=0, lt=1)] | None = None
    """In place of the model's own."""
    lora_rank: PositiveInt = 8
    lora_alpha: PositiveInt = 16

    @property
    def base(self) -> Model:
        """The model to start from."""
        return replace(self.model, adapter=None) if self.model.adapter == NEW_ADAPTER else self.model

    def check(self) -> None:
        if self.model.precision not in ("float32", "bfloat16"):
            raise InputError(f"A model cannot be trained in {self.model.precision}. Use float32 or bfloat16.")
        if self.batch_size % min(self.micro_batch_size, self.batch_size):
            raise InputError("trainer.batch_size must be a multiple of trainer.micro_batch_size. Change either.")
        self.base.require({"training"})
        if self.base.checkpoint.adapter and self.model.adapter == NEW_ADAPTER:
            raise InputError(f"{self.model.id} is an adapter already. Leave out adapter=lora, or train its base model.")
