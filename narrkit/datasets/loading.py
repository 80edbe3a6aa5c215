"""Reads a dataset for a job, making sure that it holds what the job needs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from narrkit.config.build import name_of
from narrkit.core.errors import InputError, require_data
from narrkit.core.interfaces import Dataset
from narrkit.registry.entries import installed


def load_items(dataset: Dataset, path: Path, split: str | None, item_type: type) -> Iterator[Any]:
    require_data(path)
    items = iter(dataset.load(path, split))
    if (first := next(items, None)) is None:
        raise InputError(f"{path} has nothing for dataset={name_of(dataset)} with these settings. Check the split.")
    if not isinstance(first, item_type):
        wanted = item_type.__name__.lower()
        raise InputError(f"dataset={name_of(dataset)} has no {wanted}s, which this job needs. Choose another.")
    yield first
    yield from items


def dataset_for(folder: Path) -> str:
    """The name of the dataset whose layout the folder has."""
    for entry in installed():
        if isinstance(entry.source, type) and issubclass(entry.source, Dataset) and entry.source.recognizes(folder):
            return entry.name
    raise InputError(f"{folder} is no benchmark that narrkit knows. Name its layout with eval.dataset=NAME.")
