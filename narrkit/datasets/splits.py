"""Finds the file of a split, for the benchmarks that keep each split in one."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from narrkit.core.errors import InputError, first_line, unknown
from narrkit.core.interfaces import Dataset
from narrkit.core.records import Question


class SplitFiles(Dataset):
    """A benchmark that is given as the file of one split, or as the folder of them all."""

    file_name: ClassVar[str]
    """A pattern for the names of its files, with the split as its first group."""
    usual_split: ClassVar[str]
    """The one that is evaluated on if a folder has several."""

    @abstractmethod
    def read_questions(self, file: Path) -> Iterable[Question]:
        """The questions in one file. It may take the official layout for granted."""

    def files_in(self, folder: Path) -> list[Path]:
        return list(folder.iterdir())

    def load(self, path: Path, split: str | None) -> Iterator[Any]:
        return self.questions(path, split)

    def questions(self, path: Path, split: str | None) -> Iterator[Question]:
        files = self._files(path)
        split = split or self.split_at(path)
        if split not in files:
            raise unknown("split", split, files)
        try:
            yield from self.read_questions(files[split])
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{files[split]} is not in the layout of {type(self).__name__} ({type(error).__name__}: "
                f"{first_line(error)}). Fetch it again, or choose another dataset."
            ) from error

    def split_at(self, path: Path) -> str:
        """The split that is read when none is named."""
        files = self._files(path)
        if len(files) == 1:
            return next(iter(files))
        if self.usual_split not in files:
            raise InputError(f"{path} has the splits {', '.join(files)}. Choose one with --split.")
        return self.usual_split

    def _files(self, path: Path) -> dict[str, Path]:
        """The file of each split."""
        if not path.is_dir():
            return {self._split_of(path) or path.stem: path}
        files: dict[str, Path] = {}
        for file in sorted(self.files_in(path), key=lambda file: (len(file.name), file.name)):
            split = self._split_of(file)
            if split:  # of two files that claim a split, the second goes by its whole name
                files[file.name if split in files else split] = file
        if not files:
            raise InputError(f"{path} has no file of {type(self).__name__}. Give the file of one split.")
        return files

    def _split_of(self, file: Path) -> str | None:
        name = re.fullmatch(self.file_name, file.name)
        return name[1] if name and not file.name.startswith(".") else None


def files_of_split(path: Path, split: str | None) -> list[Path]:
    """The JSON Lines file of a corpus's split, or without one, of them all."""
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    by_split = {file.stem: file for file in files}
    if split is not None and split not in by_split:
        raise unknown("split", split, by_split)
    return [by_split[split]] if split else files
