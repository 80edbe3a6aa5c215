"""Chooses the dataset by the layout of the data, when the settings leave it open."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path

from narrkit.config.job import Job
from narrkit.config.overrides import key_of
from narrkit.core.interfaces import Dataset
from narrkit.datasets import COMPONENTS
from narrkit.datasets.benchmark import Benchmark
from narrkit.datasets.endings import Endings
from narrkit.datasets.hub import Hub
from narrkit.datasets.table.dataset import Table
from narrkit.registry.entries import installed

_TABLE_SETTINGS = {field.name for field in fields(Hub)}


def compose_for(data: object, overrides: Sequence[str], settings: Mapping[str, object], command: str = "eval") -> Job:
    """The job of an evaluation on that data."""
    name = recognized(data, [*map(key_of, overrides), *settings])
    if name and f"dataset={name}" not in overrides and chosen_dataset(overrides, settings, command) is None:
        settings = {**settings, "dataset": name}
    return Job.compose(command, overrides, settings)


def recognized(data: object, keys: Sequence[str] = ()) -> str | None:
    """The dataset that the data belongs to or is the name of. A file stays a table if the keys set one up."""
    if not isinstance(data, str | PathLike):
        return None
    path = Path(data)
    if not path.exists() and issubclass(COMPONENTS.get(str(path), Dataset), Benchmark):
        return str(path)
    if not path.is_dir() and any(dataset_setting(key) in _TABLE_SETTINGS for key in keys):
        return None
    for entry in installed():
        if isinstance(entry.source, type) and _is_layout_of(entry.source, path):
            return entry.name
    return None


def chosen_dataset(overrides: Sequence[str], settings: Mapping[str, object], command: str = "eval") -> Dataset | None:
    """The dataset that the user or the experiment chose, without its settings. `hub` says nothing of the layout."""
    overrides = [override for override in overrides if not dataset_setting(key_of(override))]
    settings = {key: value for key, value in settings.items() if not dataset_setting(key)}
    dataset = Job.compose(command, overrides, settings).components["dataset"]
    is_default = dataset in (Table(), Endings()) and "dataset" not in [*map(key_of, overrides), *settings]
    return None if is_default or dataset == Hub() else dataset


def dataset_setting(key: str) -> str | None:
    """The name of the dataset's setting that a key changes, if it changes one."""
    first, *rest = key.split(".")
    if first == "columns":
        return first
    return rest[0] if first == "dataset" and rest else None


def _is_layout_of(cls: type, path: Path) -> bool:
    """A plugin's dataset is asked only about folders."""
    return issubclass(cls, Dataset) and (path.is_dir() or issubclass(cls, Benchmark)) and cls.recognizes(path)
