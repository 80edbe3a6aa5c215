"""Corpora that hold two tellings of each story."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from narrkit.core.errors import InputError, unknown
from narrkit.core.interfaces import Dataset
from narrkit.core.records import Narrative
from narrkit.core.storage import digest
from narrkit.documents.tables import read_table


@dataclass
class Pairs(Dataset):
    """Your own table of two tellings a row, in the columns summary and document, with an optional story_id."""

    def load(self, path: Path, split: str | None) -> Iterator[Narrative]:
        if split is not None:
            raise InputError("A table of pairs has no splits. Leave out --split.")
        for number, row in enumerate(read_table(path, ["summary", "document"]), start=1):
            document = row.require("document")
            yield pair(row.require("summary"), document, str(number), row.get("story_id") or digest(document))


@dataclass
class NarraSum(Dataset):
    """NarraSum (Zhao et al., 2022): two plot descriptions of each film or episode."""

    def load(self, path: Path, split: str | None) -> Iterator[Narrative]:
        for file in _split_files(path, split or ("train" if (path / "train.jsonl").exists() else None)):
            for row in read_table(file, ["id", "summary", "document"]):
                summary, document = (row.get(column).replace("|||||", "\n\n") for column in ("summary", "document"))
                yield pair(summary, document, row.get("id"), row.get("id"))


@dataclass
class Squality(Dataset):
    """SQuALITY (Wang et al., 2022): four writers' accounts of each story, paired. Its questions are not used."""

    plots_only: bool = False
    """Leave out the accounts of a character, setting or theme."""

    def load(self, path: Path, split: str | None) -> Iterator[Narrative]:
        for file in _split_files(path, split):
            for row in read_table(file, ["metadata", "questions"]):
                story = f"squality-{row.cells['metadata']['passage_id']}"
                for number, topic in enumerate(row.cells["questions"][: 1 if self.plots_only else None]):
                    accounts = enumerate(response["response_text"] for response in topic["responses"])
                    for (first, one), (second, other) in combinations(accounts, 2):
                        yield pair(one, other, f"{story}/{number}/{first}-{second}", story)


def pair(one: str, other: str, id: str, story_id: str) -> Narrative:
    shorter, longer = sorted((one.strip(), other.strip()), key=len)
    # Some of NarraSum's pairs lack a telling. An objective counts those as it drops them.
    return Narrative(shorter, longer, id, story_id) if shorter else Narrative(longer, "", id, story_id)


def _split_files(path: Path, split: str | None) -> list[Path]:
    """The JSON Lines file of a split, or without one, of them all."""
    files = {file.stem: file for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])}
    if split is not None and split not in files:
        raise unknown("split", split, files)
    return [files[split]] if split else list(files.values())
