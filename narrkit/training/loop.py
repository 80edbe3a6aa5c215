"""Runs transformers' Trainer with a Trainer's settings."""

import json
import random
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
import transformers

from narrkit.core.errors import InputError
from narrkit.core.progress import log, progress
from narrkit.core.records import Example
from narrkit.models.loading import hushed
from narrkit.models.tokens import Tokenizer
from narrkit.training.network import trainable_network
from narrkit.training.processes import is_main_process, process_count
from narrkit.training.trainer import Trainer

_IGNORED = -100

Features = dict[str, list[int]]


def fit(
    settings: Trainer, train: Sequence[Example], held_out: Sequence[Example], out: Path, seed: int
) -> dict[str, Any]:
    """Train from the last whole checkpoint in `out`, save the model there, and return what happened."""
    tokenizer = settings.base.tokenizer
    held_out = random.Random(seed).sample(held_out, min(len(held_out), settings.validation_examples))
    training, validation = (_encode(examples, tokenizer) for examples in (train, held_out))
    if not training:
        raise InputError(f"No training example fits in {tokenizer.limit} tokens. Raise model.max_input.")
    if too_long := len(train) - len(training):
        log.warning(
            "%d of %d examples pass %d tokens and are left out. model.max_input raises the limit.",
            too_long,
            len(train),
            tokenizer.limit,
        )
    stops_early = bool(settings.patience and validation)
    if settings.patience and not validation:
        log.warning("No story fell in the validation split, so training cannot stop early.")
    arguments = _arguments(settings, out, seed, bool(validation), stops_early)
    transformers.set_seed(seed)
    with ExitStack() as bars:
        trainer = transformers.Trainer(
            model=trainable_network(settings),
            args=arguments,
            data_collator=_collate,
            train_dataset=training,
            eval_dataset=validation or None,
            callbacks=[
                *([_Progress(bars)] * is_main_process()),
                *([transformers.EarlyStoppingCallback(settings.patience)] * stops_early),
            ],
        )
        trainer.remove_callback(transformers.PrinterCallback)
        if settings.max_steps != 0:
            trainer.train(resume_from_checkpoint=_last_checkpoint(out / "checkpoints"))
    with hushed():
        trainer.save_model(str(out))
    if is_main_process():
        (out / "training_args.bin").unlink(missing_ok=True)  # a pickle, of what training.json says anyway
        if not settings.trains_adapter:
            tokenizer.save(out)
    return {
        "examples": len(training),
        "too_long": too_long,
        "steps": trainer.state.global_step,
        "losses": _losses(trainer),
    }


def _arguments(settings: Trainer, out: Path, seed: int, validates: bool, stops_early: bool) -> Any:
    arguments = transformers.TrainingArguments(
        output_dir=str(out / "checkpoints"),
        learning_rate=settings.learning_rate,
        warmup_steps=settings.warmup_steps,
        weight_decay=settings.weight_decay,
        per_device_train_batch_size=settings.micro_batch,
        per_device_eval_batch_size=settings.micro_batch,
        gradient_accumulation_steps=settings.batch_size // (settings.micro_batch * process_count()),
        activation_checkpointing=settings.gradient_checkpointing,
        ddp_find_unused_parameters=False,
        num_train_epochs=settings.epochs,
        max_steps=settings.max_steps or -1,
        bf16=settings.model.precision == "bfloat16",
        use_cpu=not torch.accelerator.is_available(),
        logging_steps=1,
        eval_strategy="steps" if validates else "no",
        eval_steps=settings.checkpoint_steps,
        save_steps=settings.checkpoint_steps,
        save_total_limit=2,
        load_best_model_at_end=stops_early,
        restore_callback_states_from_checkpoint=True,
        prediction_loss_only=True,
        remove_unused_columns=False,
        label_names=["labels"],
        dataloader_pin_memory=torch.cuda.is_available(),
        disable_tqdm=True,
        report_to="none",
        seed=seed,
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # or one process would multiply the batch by its GPUs
    return arguments


def _encode(examples: Sequence[Example], tokenizer: Tokenizer) -> list[Features]:
    """The examples that fit the model. None is cut."""
    features = []
    for example in examples:
        source = tokenizer.encode(example.input)
        if tokenizer.checkpoint.is_seq2seq:
            labels = tokenizer.encode_reply(example.target)
        else:
            reply = [*tokenizer.encode_reply(f" {example.target}"), tokenizer.hf.eos_token_id]
            source, labels = source + reply, [_IGNORED] * len(source) + reply
        if max(len(source), len(labels)) <= tokenizer.limit:
            features.append({"input_ids": source, "labels": labels})
    return features


def _collate(batch: list[Features]) -> dict[str, Any]:
    def padded(rows: list[list[int]], value: int) -> Any:
        return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value)

    return {
        "input_ids": padded([one["input_ids"] for one in batch], 0),
        "attention_mask": padded([[1] * len(one["input_ids"]) for one in batch], 0),
        "labels": padded([one["labels"] for one in batch], _IGNORED),
    }


def _last_checkpoint(folder: Path) -> str | None:
    """Trainer writes a checkpoint's state last, so one whose state can be read is whole."""
    for checkpoint in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.partition("-")[2])):
        try:
            json.loads((checkpoint / "trainer_state.json").read_bytes())
        except (OSError, ValueError):
            continue
        return str(checkpoint)
    return None


def _losses(trainer: Any) -> list[dict[str, float]]:
    steps: dict[int, dict[str, float]] = {}
    for entry in trainer.state.log_history:
        for key, name in (("loss", "train"), ("eval_loss", "validation")):
            if key in entry:
                steps.setdefault(entry["step"], {"step": entry["step"]})[name] = round(entry[key], 4)
    return list(steps.values())


class _Progress(transformers.TrainerCallback):
    def __init__(self, bars: ExitStack) -> None:
        self._bars = bars
        self._advance: Callable[[int], None]

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._advance = self._bars.enter_context(progress("Training", state.max_steps, state.global_step))

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._advance(1)

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **kwargs: Any) -> None:
        log.info("Step %d: validation loss %.3f", state.global_step, metrics["eval_loss"])
