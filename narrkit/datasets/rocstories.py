"""ROCStories and its Story Cloze Test (Mostafazadeh et al., 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.core.records import Ending
from narrkit.datasets.benchmark import Benchmark
from narrkit.datasets.hub_files import columns_of, rows_in
from narrkit.datasets.splits import VALIDATION_NAMES, by_split
from narrkit.documents.tables import Row

_STORY_COLUMNS = ("storyid", *(f"sentence{number}" for number in range(1, 6)))
_CLOZE_COLUMNS = ("inputstoryid", *(f"inputsentence{number}" for number in range(1, 5)), "answerrightending")
_OTHER_COLUMNS = ("storytitle", "randomfifthsentencequiz1", "randomfifthsentencequiz2")


@dataclass
class RocStories(Benchmark):
    """Five-sentence stories by crowd workers. The fifth sentence is the ending, and the first four its reference."""

    default_evaluators = ("rouge", "length")
    validation_split = "validation"
    layouts = (_STORY_COLUMNS, _CLOZE_COLUMNS)

    def read(self, files: list[Path], split: str) -> Iterator[Ending]:
        for file in files:
            is_cloze = _CLOZE_COLUMNS[0] in columns_of(file)
            columns = _CLOZE_COLUMNS if is_cloze else _STORY_COLUMNS
            for row in rows_in([file], columns):
                story_id, *lead_up, last = map(row.require, columns)
                ending = _right_ending(row, last) if is_cloze else last
                yield Ending(ending, id=story_id, references=(" ".join(lead_up),))

    def group(self, files: list[Path]) -> dict[str, list[Path]]:
        """The official corpus has no splits, only a file for each year. Those are read together, as `all`."""
        splits = by_split(files)
        if not splits.keys().isdisjoint(("train", "test", *VALIDATION_NAMES)):
            return splits
        grouped: dict[str, list[Path]] = {}
        for name, own in splits.items():
            grouped.setdefault("all" if self.is_own_file(own[0]) else name, []).extend(own)
        return grouped


def is_corpus(source: object) -> bool:
    """Whether it is ROCStories itself. A copy with more columns may hold a system's stories."""
    if not isinstance(source, Path) or not RocStories.recognizes(source):
        return False
    return columns_of(source) <= {*_STORY_COLUMNS, *_CLOZE_COLUMNS, *_OTHER_COLUMNS}


def _right_ending(row: Row, number: str) -> str:
    if number not in ("1", "2"):
        raise InputError(f"{row.where} has '{number}' as its AnswerRightEnding. It must be 1 or 2.")
    return row.require(f"randomfifthsentencequiz{number}")
