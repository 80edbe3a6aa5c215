"""Finds a model and its adapter on the hub or on disk, and pins their revisions, without loading weights."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError, first_line

TRAINING_RECORD = "training.json"

TRUSTED = "NARRKIT_TRUST_CODE"
"""The variable that names the models whose own code may run. No setting does, since settings come with others' runs."""

_MODEL_CONFIG = "config.json"
_ADAPTER_CONFIG = "adapter_config.json"
_WEIGHT_SUFFIXES = {".safetensors", ".bin"}
_LARGEST_HASHED = 64 << 20


@dataclass(frozen=True)
class Checkpoint:
    """A model or an adapter at a fixed revision: a commit of the hub, or a hash of a folder."""

    source: str
    revision: str
    on_hub: bool
    config: dict[str, Any] = field(compare=False)
    adapter: "Checkpoint | None" = None

    @property
    def pin(self) -> dict[str, str]:
        """The arguments that make `from_pretrained` load this revision."""
        return {"revision": self.revision} if self.on_hub else {}

    @property
    def options(self) -> dict[str, Any]:
        """The same for transformers' loaders, which also ask whether to run the checkpoint's own code."""
        trusted = [name.strip() for name in os.environ.get(TRUSTED, "").split(",") if name.strip()]
        sources = trusted if self.on_hub else [str(Path(name).expanduser().resolve()) for name in trusted]
        return self.pin | {"trust_remote_code": self.source in sources}

    @property
    def is_seq2seq(self) -> bool:
        return bool(self.config.get("is_encoder_decoder"))


def find_checkpoint(source: str, revision: str | None, adapter: str | None) -> Checkpoint:
    """The checkpoint with that hub name or folder. An adapter's folder stands for its base model with it."""
    if (Path(source).expanduser() / _ADAPTER_CONFIG).is_file():
        if adapter is not None:
            raise InputError(f"{source} is an adapter already, so it cannot take {adapter} too. Set adapter=none.")
        adapter, source = source, _base_of(_find(source, None, _ADAPTER_CONFIG))
    base = _find(source, revision, _MODEL_CONFIG)
    if adapter is None:
        return base
    if adapter == "lora":
        raise InputError("adapter=lora trains a new adapter. Here, give the folder of a trained one, or adapter=none.")
    tuned = _find(adapter, None, _ADAPTER_CONFIG)
    # The last part alone, since the hub knows t5-base and google-t5/t5-base as one model.
    if Path(_base_of(tuned)).name.lower() != Path(base.source).name.lower():
        raise InputError(
            f"The adapter {adapter} was trained on {_base_of(tuned)}, not on {source}. "
            f"Set model.id={_base_of(tuned)}, or adapter=none."
        )
    return Checkpoint(base.source, base.revision, base.on_hub, base.config, tuned)


def is_tuned(source: str) -> bool:
    """Whether it is a folder that holds an adapter, or a model that `narrkit train` wrote."""
    return any((Path(source).expanduser() / name).is_file() for name in (_ADAPTER_CONFIG, TRAINING_RECORD))


def trained_objective(*folders: str | None) -> dict[str, Any]:
    """The objective's settings from the first of these folders that `narrkit train` wrote, or else nothing."""
    records = (Path(folder).expanduser() / TRAINING_RECORD for folder in folders if folder)
    return next((_read_config(record).get("objective", {}) for record in records if record.is_file()), {})


def _base_of(adapter: Checkpoint) -> str:
    if not (base := adapter.config.get("base_model_name_or_path")):
        raise InputError(f"The adapter {adapter.source} names no base model. Add one to its {_ADAPTER_CONFIG}.")
    return base


def _find(source: str, revision: str | None, config_name: str) -> Checkpoint:
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not (folder / config_name).is_file():
            raise InputError(f"The folder {source} has no {config_name}. Give the folder that save_pretrained wrote.")
        return _in_folder(folder.resolve(), config_name, _stamp(folder))
    if source.startswith((".", "/", "~")) or source.count("/") > 1:
        raise InputError(f"There is no folder {source}. Give a model's folder, or its hub name as owner/name.")
    return _on_hub(source, revision, config_name)


def _stamp(folder: Path) -> tuple[tuple[str, int, int], ...]:
    files = sorted(file for file in folder.iterdir() if file.suffix in _WEIGHT_SUFFIXES or "config" in file.name)
    return tuple((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file())


@cache
def _in_folder(folder: Path, config_name: str, stamp: tuple[tuple[str, int, int], ...]) -> Checkpoint:
    state = hashlib.sha256()
    for name, size, modified in stamp:
        # Hashing gigabytes at every start would cost more than loading them.
        state.update((folder / name).read_bytes() if size <= _LARGEST_HASHED else f"{name}{size}{modified}".encode())
    return Checkpoint(str(folder), state.hexdigest()[:40], False, _read_config(folder / config_name))


@cache
def _on_hub(name: str, revision: str | None, config_name: str) -> Checkpoint:
    from huggingface_hub import hf_hub_download

    try:
        file = Path(hf_hub_download(name, config_name, revision=revision))
    except Exception as error:
        reason = first_line(error.__cause__ or error).partition(". ")[0]
        raise InputError(
            f"Cannot fetch {name} from the Hugging Face hub ({reason}). Check the name and your "
            "connection, set HF_TOKEN if the model is private or gated, or give a folder that holds it."
        ) from error
    return Checkpoint(name, file.parent.name, True, _read_config(file))


def _read_config(file: Path) -> dict[str, Any]:
    try:
        return json.loads(file.read_bytes())
    except ValueError as error:
        raise InputError(f"{file} is not valid JSON ({error}). Save or download the model again.") from error
