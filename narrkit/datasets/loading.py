"""Reads a dataset for a job, making sure that it holds what the job needs."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from narrkit.config.build import name_of
from narrkit.core.errors import InputError, require_data
from narrkit.core.interfaces import Dataset, LoadSplit
from narrkit.core.records import Ending, Question
from narrkit.datasets.benchmark import Benchmark
from narrkit.datasets.endings import Endings
from narrkit.datasets.hub import Hub
from narrkit.datasets.table.dataset import Table
from narrkit.documents.frames import Records, as_records
from narrkit.documents.limits import MAX_ENDING_LENGTH, MAX_QUESTION_LENGTH, check_length
from narrkit.documents.tables import Source
from narrkit.qa.multiple_choice import LETTERS


def as_source(data: object) -> Source:
    """A path, or the records of a DataFrame, a `datasets.Dataset` or a list of dicts."""
    if isinstance(data, str | PathLike):
        return Path(data)
    return data if isinstance(data, Records) else as_records(data)


def can_download(dataset: Dataset) -> bool:
    return isinstance(dataset, Benchmark) and bool(dataset.remotes)


def source_for(dataset: Dataset, data: object) -> Source:
    return path_for(dataset, data) if data is None or isinstance(data, str | PathLike) else as_source(data)


def path_for(dataset: Dataset, data: str | PathLike[str] | None) -> Path:
    """Where the dataset reads from. With no data, or only its own name, a benchmark is to be downloaded."""
    path = None if data is None else Path(data)
    if isinstance(dataset, Benchmark) and (path is None or (str(path) == name_of(dataset) and not path.exists())):
        path = dataset.default_source() or path
    if path is None:
        raise InputError("There is no data to run on. Add --data, or name a benchmark, as in dataset=fairytaleqa.")
    return path


def check_source(dataset: Dataset, source: Source) -> None:
    """Raise InputError if the dataset plainly cannot read from there. Nothing is downloaded."""
    if isinstance(source, Records):
        if not isinstance(dataset, Table | Endings):
            raise InputError(f"dataset={name_of(dataset)} reads its own files. For {source}, use dataset=table.")
    elif not isinstance(dataset, Hub) and not (isinstance(dataset, Benchmark) and dataset.remote_at(source)):
        require_data(source)


def make_available(dataset: Dataset, source: Source, split: str | None) -> None:
    """Download a benchmark and check its split now, ahead of jobs that may run hours later or with no network."""
    check_source(dataset, source)
    if isinstance(dataset, Benchmark) and isinstance(source, Path):
        next(dataset.questions(source, split), None)


def split_to_evaluate(dataset: Dataset, source: Source, split: str | None) -> str | None:
    """The split that was named, or else the one that the benchmark is usually scored on."""
    check_source(dataset, source)
    if isinstance(dataset, Benchmark) and isinstance(source, Path):
        return dataset.split_at(source, split)
    return split or dataset.default_split


def split_to_train_on(dataset: Dataset, path: Path, item_type: type) -> str | None:
    """`train` if the data has splits, so that no model is trained on test questions by accident."""
    check_source(dataset, path)
    if isinstance(dataset, Table):
        has_splits = len(dataset.splits(path)) > 1
    elif isinstance(dataset, Benchmark):
        has_splits = not path.is_file() and item_type is Question  # as a corpus of pairs, SQuALITY is read whole
    else:
        has_splits = bool(dataset.default_split)
    return "train" if has_splits else None


def load_items(dataset: Dataset, source: Source, split: str | None, item_type: type) -> Iterator[Any]:
    """The records of a split, which must be of that type and within the limits."""
    check_source(dataset, source)
    is_empty = True
    for item in _records(dataset, source, split, item_type):
        if not isinstance(item, item_type):
            wanted = item_type.__name__.lower()
            fix = "Choose another"
            if isinstance(item, Ending) and item_type is Question:
                fix += ", or add generator=NAME to write stories for its endings"
            raise InputError(f"dataset={name_of(dataset)} has no {wanted}s, which this job needs. {fix}.")
        _check_limits(item, source)
        is_empty = False
        yield item
    if is_empty:
        raise InputError(f"{source} has nothing for dataset={name_of(dataset)} with these settings. Check the split.")


def usual_evaluators(dataset: Dataset, items: Sequence[Any]) -> tuple[str, ...]:
    """The evaluators that suit the data, or none if the command's own defaults do."""
    with_choices = sum(isinstance(item, Question) and bool(item.choices) for item in items)
    if dataset.default_evaluators or not with_choices:
        return dataset.default_evaluators
    return ("accuracy",) if with_choices == len(items) else ("accuracy", "rouge", "exact-match")


def split_loader(dataset: Dataset, source: Source) -> LoadSplit:
    return lambda split: list(load_items(dataset, source, split, Question))


def _records(dataset: Dataset, source: Any, split: str | None, item_type: type) -> Iterable[Any]:
    if item_type is Question and isinstance(dataset, Benchmark):
        return dataset.questions(source, split)  # SQuALITY is a corpus of narratives too
    return dataset.load(source, split)


def _check_limits(item: object, source: Source) -> None:
    """The same limits as for a question or an ending that is typed in."""
    if isinstance(item, Ending):
        check_length(len(item.text), f"The ending '{item.id}' in {source}", MAX_ENDING_LENGTH)
    if not isinstance(item, Question):
        return
    name = f"question '{item.id}' in {source}"
    if not item.text.strip():
        raise InputError(f"The {name} is empty. Write it out, or leave it out.")
    check_length(len(item.text), f"The {name}", MAX_QUESTION_LENGTH)
    check_length(len(item.passage), f"The story of the {name}")
    check_length(max(map(len, item.choices), default=0), f"An option of the {name}", MAX_QUESTION_LENGTH)
    if len(item.choices) > len(LETTERS):
        raise InputError(f"The {name} has {len(item.choices)} options. Keep at most {len(LETTERS)}, one a letter.")
