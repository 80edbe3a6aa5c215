"""Runs transformers' Trainer with narrkit's training settings."""

import random
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import transformers
from transformers.integrations import TensorBoardCallback

from narrkit.core.errors import InputError
from narrkit.core.progress import log, progress
from narrkit.core.records import Example
from narrkit.models.loading import quiet
from narrkit.training.distributed import is_main_process, is_sharded, process_count
from narrkit.training.model_folder import CHECKPOINTS, last_checkpoint
from narrkit.training.model_setup import trainable_module
from narrkit.training.settings import Trainer
from narrkit.training.tokenization import IGNORED_LABEL, collate, collate_labelled, encode_fitting

_LONGER_INPUT = "Make the examples shorter or, for a model with no fixed limit such as T5, raise model.max_input."


@dataclass(frozen=True)
class History:
    """What happened in a training."""

    examples: int
    too_long: int
    """How many more examples were left out."""
    steps: int
    losses: list[dict[str, float]]
    """The rows of loss.csv."""


class _TokenMeanTrainer(transformers.Trainer):
    """Its loss is the mean over all target tokens, however they are split among micro-batches and processes.

    transformers leaves that to the model, but T5 and BART ignore `num_items_in_batch`, so their losses would add up.
    """

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.model_accepts_loss_kwargs = True  # so that Trainer counts a step's tokens, and does not divide again

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        outputs = model(**inputs)
        summed_loss = outputs.loss * (inputs["labels"] != IGNORED_LABEL).sum()
        if model.training:  # the gradients of the processes are averaged
            loss = summed_loss * self.accelerator.num_processes / num_items_in_batch
        else:  # the losses of the batches are averaged, weighted by their numbers of examples
            loss = summed_loss / (len(inputs["labels"]) * self._validation_tokens_per_example)
        return (loss, outputs) if return_outputs else loss

    @cached_property
    def _validation_tokens_per_example(self) -> float:
        return fmean(sum(label != IGNORED_LABEL for label in example["labels"]) for example in self.eval_dataset)


def fit(
    settings: Trainer,
    training: Sequence[Example],
    validation: Sequence[Example],
    out: Path,
    seed: int,
    chat_format: bool,
) -> History:
    """Train, resuming from any checkpoint in `out`, and save the model there."""
    tokenizer = settings.base.tokenizer
    validation = random.Random(seed).sample(validation, min(len(validation), settings.validation_examples))
    training_set = encode_fitting(training, settings.base, chat_format)
    validation_set = encode_fitting(validation, settings.base, chat_format)
    too_long = len(training) - len(training_set)
    if not training_set:
        raise InputError(f"No training example fits in {tokenizer.limit} tokens. {_LONGER_INPUT}")
    if too_long:
        left_out = f"{too_long} of {len(training)} examples exceed {tokenizer.limit} tokens and are left out."
        log.warning("%s %s", left_out, _LONGER_INPUT)
    if settings.max_examples:
        random.Random(seed).shuffle(training_set)
        del training_set[settings.max_examples :]
    if settings.patience and not validation_set:
        log.warning("No story fell in the validation split, so training cannot stop early.")

    arguments = _arguments(settings, out, seed, validates=bool(validation_set))
    transformers.set_seed(seed)
    trainer = _TokenMeanTrainer(
        model=trainable_module(settings),
        args=arguments,
        data_collator=collate_labelled if settings.base.checkpoint.labels else collate,
        train_dataset=training_set,
        eval_dataset=validation_set or None,
        callbacks=[transformers.EarlyStoppingCallback(settings.patience)] if arguments.load_best_model_at_end else [],
    )
    if is_sharded() and not trainer.is_fsdp_enabled:
        log.warning("accelerate shards a model only across GPUs, so each process here holds all of it.")
    if settings.max_steps != 0:
        _train(trainer, out)
    _save(trainer, settings, out)
    return History(len(training_set), too_long, trainer.state.global_step, _losses(trainer.state.log_history))


def _arguments(settings: Trainer, out: Path, seed: int, validates: bool) -> Any:
    device = settings.model.chosen_device
    arguments = transformers.TrainingArguments(
        seed=seed,
        # Optimizing
        learning_rate=settings.learning_rate,
        warmup_steps=settings.warmup_steps,
        weight_decay=settings.weight_decay,
        num_train_epochs=settings.epochs,
        max_steps=settings.max_steps or -1,
        # Batches
        per_device_train_batch_size=settings.micro_batch,
        per_device_eval_batch_size=settings.micro_batch,
        gradient_accumulation_steps=settings.batch_size // (settings.micro_batch * process_count()),
        train_sampling_strategy="group_by_length" if settings.group_by_length else "random",
        remove_unused_columns=False,
        label_names=["labels"],
        # Hardware
        use_cpu=device == "cpu",
        bf16=settings.model.precision == "bfloat16",
        activation_checkpointing=settings.gradient_checkpointing,
        ddp_find_unused_parameters=False,
        dataloader_pin_memory=device.startswith("cuda"),
        # Checkpoints and validation
        output_dir=str(out / CHECKPOINTS),
        save_steps=settings.checkpoint_steps,
        save_total_limit=2,
        restore_callback_states_from_checkpoint=True,
        eval_strategy="steps" if validates else "no",
        eval_steps=settings.checkpoint_steps,
        prediction_loss_only=True,
        load_best_model_at_end=validates and settings.patience is not None,
        # Reporting
        logging_steps=1,
        disable_tqdm=True,
        report_to=settings.trackers,
        run_name=out.resolve().name,
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # or one process would multiply the batch by its GPUs
    return arguments


def _train(trainer: Any, out: Path) -> None:
    trainer.remove_callback(transformers.PrinterCallback)
    for callback in trainer.callback_handler.callbacks:
        if isinstance(callback, TensorBoardCallback) and callback.logging_dir is None:
            callback.logging_dir = str(out / "tensorboard")  # its own choice would be deleted with the checkpoints
    checkpoint = last_checkpoint(out)
    with ExitStack() as bars:
        if is_main_process():
            trainer.add_callback(_Progress(bars))
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)


def _save(trainer: Any, settings: Trainer, out: Path) -> None:
    with quiet():
        trainer.save_model(str(out))  # in every process, since each may hold a shard
    if is_main_process():
        (out / "training_args.bin").unlink(missing_ok=True)  # a pickle, of what training.json says anyway
        if not settings.trains_adapter:
            settings.base.tokenizer.save(out)


def _losses(log_history: Sequence[dict[str, Any]]) -> list[dict[str, float]]:
    rows: dict[int, dict[str, float]] = {}
    for entry in log_history:
        for key, column in (("loss", "train"), ("eval_loss", "validation")):
            if key in entry:
                row = rows.setdefault(entry["step"], {"step": entry["step"]})
                row[column] = round(entry[key], 4)
    return list(rows.values())


class _Progress(transformers.TrainerCallback):
    """Shows narrkit's own progress bar, which lasts until `bars` is closed."""

    def __init__(self, bars: ExitStack) -> None:
        self._bars = bars
        self._advance: Callable[[int], None]

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._advance = self._bars.enter_context(progress("Training", state.max_steps, state.global_step))

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._advance(1)

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **kwargs: Any) -> None:
        log.info("Step %d: validation loss %.3f", state.global_step, metrics["eval_loss"])
