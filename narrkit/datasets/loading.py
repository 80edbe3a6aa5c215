"""Reads a dataset for a job, making sure that it holds what the job needs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from narrkit.config.build import name_of
from narrkit.errors import InputError
from narrkit.interfaces import Dataset


def load_items(dataset: Dataset, path: Path, split: str | None, item_type: type) -> Iterator[Any]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check --data.")
    items = iter(dataset.load(path, split))
    if (first := next(items, None)) is None:
        raise InputError(f"{path} has nothing for dataset={name_of(dataset)} with these settings. Check the split.")
    if not isinstance(first, item_type):
        wanted = item_type.__name__.lower()
        raise InputError(f"dataset={name_of(dataset)} has no {wanted}s, which this job needs. Choose another.")
    yield first
    yield from items
