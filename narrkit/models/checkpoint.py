"""Finds a transformers model and its adapter on the hub or on disk, and pins their revisions. No weights are read."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from narrkit.core.errors import InputError, first_line
from narrkit.registry.entries import installed

TRAINING_RECORD = "training.json"

TRUSTED = "NARRKIT_TRUST_CODE"
"""The variable that names the models whose own code may run. No setting does, since settings come with others' runs."""

_MODEL_CONFIG = "config.json"
_ADAPTER_CONFIG = "adapter_config.json"
_WEIGHT_SUFFIXES = {".safetensors", ".bin"}
_MAX_HASHED = 64 << 20


class MissingModelError(InputError):
    """A model or an adapter is not where its name says."""


class HubError(MissingModelError):
    """The hub cannot be reached, or does not give it."""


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
        return self.pin | {"trust_remote_code": self._is_trusted()}

    @property
    def is_seq2seq(self) -> bool:
        return bool(self.config.get("is_encoder_decoder"))

    @property
    def labels(self) -> dict[str, int]:
        """If it is a sequence classifier, the index of each label by its name in lower case; else nothing."""
        if not any(name.endswith("ForSequenceClassification") for name in self.config.get("architectures") or ()):
            return {}
        names = self.config.get("id2label") or {0: "label_0", 1: "label_1"}  # transformers does not save its default
        return {name.lower(): int(index) for index, name in names.items()}

    @property
    def text_config(self) -> dict[str, Any]:
        """The config of the language model, which one that also sees images, such as Gemma 3, nests."""
        return self.config | (self.config.get("text_config") or {})

    def _is_trusted(self) -> bool:
        for entry in os.environ.get(TRUSTED, "").split(","):
            name = entry.strip()
            if name and self.source == (name if self.on_hub else str(Path(name).expanduser().resolve())):
                return True
        return False


class FileState(NamedTuple):
    name: str
    size: int
    modified: int


def find_checkpoint(source: str, revision: str | None, adapter: str | None) -> Checkpoint:
    """The checkpoint with that hub name or folder. An adapter's folder stands for its base model with it."""
    if is_gguf(source):
        raise InputError(f"{source} is a GGUF file, and this job needs a transformers checkpoint. Choose one.")
    if is_adapter(source):
        if adapter is not None:
            raise InputError(f"{source} is an adapter already, so it cannot take {adapter} too. Set adapter=none.")
        adapter = source
        source = _base_of(_find(adapter, None, _ADAPTER_CONFIG))
    base = _find(source, revision, _MODEL_CONFIG)
    if adapter is None:
        return base
    if adapter == "lora":
        raise InputError("adapter=lora trains a new adapter. Here, give the folder of a trained one, or adapter=none.")
    tuned = _find(adapter, None, _ADAPTER_CONFIG)
    trained_on = _base_of(tuned)
    # The last part alone, since the hub knows t5-base and google-t5/t5-base as one model.
    if Path(trained_on).name.lower() != Path(base.source).name.lower():
        raise InputError(
            f"The adapter {adapter} was trained on {trained_on}, not on {source}. "
            f"Set model.id={trained_on}, or adapter=none."
        )
    return replace(base, adapter=tuned)


def published_config(name: str) -> dict[str, Any] | None:
    """The config of a large checkpoint as an architectures.yaml gives it, so that it needs no hub."""
    for folder in installed().config_dirs:
        config = _architectures(folder / "architectures.yaml").get(name)
        if config:
            return config
    return None


def is_gguf(source: str) -> bool:
    return source.lower().endswith(".gguf")


def is_adapter(source: str) -> bool:
    return (Path(source).expanduser() / _ADAPTER_CONFIG).is_file()


def training_record(source: str, revision: str | None = None) -> dict[str, Any]:
    """What `narrkit train` recorded of a model or an adapter, in a folder or fetched from the hub; else nothing."""
    folder = Path(source).expanduser()
    file = folder / TRAINING_RECORD if folder.is_dir() else _in_hub_cache(source, TRAINING_RECORD, revision or "main")
    return _read_json(file) if file.is_file() else {}


def file_states(folder: Path) -> tuple[FileState, ...]:
    """The state of each of a folder's files, which shows when it has been written again."""
    files = sorted(filter(Path.is_file, folder.iterdir()))
    return tuple(FileState(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)


@cache
def _architectures(file: Path) -> dict[str, Any]:
    return yaml.safe_load(file.read_bytes()) if file.is_file() else {}


def _base_of(adapter: Checkpoint) -> str:
    base = adapter.config.get("base_model_name_or_path")
    if not base:
        raise InputError(f"The adapter {adapter.source} names no base model. Add one to its {_ADAPTER_CONFIG}.")
    return base


def _find(source: str, revision: str | None, config_name: str) -> Checkpoint:
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not (folder / config_name).is_file():
            raise MissingModelError(
                f"The folder {source} has no {config_name}. Give the folder that save_pretrained wrote."
            )
        return _in_folder(folder.resolve(), config_name, file_states(folder))
    if source.startswith((".", "/", "~")) or source.count("/") > 1:
        raise MissingModelError(f"There is no folder {source}. Give a model's folder, or its hub name as owner/name.")
    return _on_hub(source, revision, config_name)


@cache
def _in_folder(folder: Path, config_name: str, files: tuple[FileState, ...]) -> Checkpoint:
    revision = hashlib.sha256()
    for file in files:
        if Path(file.name).suffix not in _WEIGHT_SUFFIXES and "config" not in file.name:
            continue
        if file.size <= _MAX_HASHED:
            revision.update((folder / file.name).read_bytes())
        else:  # hashing gigabytes at every start would cost more than loading them
            revision.update(f"{file.name}{file.size}{file.modified}".encode())
    return Checkpoint(str(folder), revision.hexdigest()[:40], False, _read_json(folder / config_name))


@cache
def _on_hub(name: str, revision: str | None, config_name: str) -> Checkpoint:
    is_new = not _in_hub_cache(name, config_name, revision or "main").is_file()
    file = download(name, config_name, revision)
    if is_new:
        with suppress(HubError):  # only a model that narrkit trained has one
            download(name, TRAINING_RECORD, file.parent.name)
    return Checkpoint(name, file.parent.name, True, _read_json(file))


@cache
def download(name: str, path: str, revision: str | None) -> Path:
    """A file of the hub. If it was fetched before, the hub is not asked for a newer revision."""
    cached = _in_hub_cache(name, path, revision or "main")
    if cached.is_file():
        return cached
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, path, revision=revision))
    except Exception as error:
        reason = first_line(error.__cause__ or error).partition(". ")[0]
        raise HubError(
            f"Cannot fetch {name} from the Hugging Face hub ({reason}). Check the name and your "
            "connection, set HF_TOKEN if the model is private or gated, or give a folder that holds it."
        ) from error


def _in_hub_cache(name: str, path: str, revision: str) -> Path:
    """Where huggingface_hub keeps a file, by its documented layout."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "huggingface")
    hub = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    repository = Path(os.path.expandvars(hub)).expanduser() / f"models--{name.replace('/', '--')}"
    reference = repository / "refs" / revision
    commit = reference.read_text().strip() if reference.is_file() else revision
    return repository / "snapshots" / commit / path


def _read_json(file: Path) -> dict[str, Any]:
    try:
        return json.loads(file.read_bytes())
    except ValueError as error:
        raise InputError(f"{file} is not valid JSON ({error}). Save or download the model again.") from error
