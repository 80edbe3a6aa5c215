"""Writes some files, and reads them with a dataset."""

from pathlib import Path

from narrkit import Question
from narrkit.datasets import COMPONENTS
from narrkit.datasets.loading import load_items, split_to_evaluate


def write(files):
    for file, content in files.items():
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_bytes(content if isinstance(content, bytes) else content.encode())


def load(name, files, path=".", split=None, **settings):
    write(files)
    return list(COMPONENTS[name](**settings).load(Path(path), split))


def questions(kind, files, path=".", split=None, **settings):
    """What an evaluation is given."""
    write(files)
    dataset = COMPONENTS[kind](**settings)
    return list(load_items(dataset, Path(path), split_to_evaluate(dataset, Path(path), split), Question))
