"""What the published benchmarks share: where they are downloaded from, and how their splits are found."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from narrkit.core.errors import InputError, first_line, require_data, unknown
from narrkit.core.interfaces import Dataset
from narrkit.core.records import Question
from narrkit.datasets.downloads import GitHubRepository, HubRepository
from narrkit.datasets.hub_files import columns_of, data_files_in
from narrkit.datasets.splits import VALIDATION_NAMES, by_split
from narrkit.documents.book import Book
from narrkit.documents.html import from_html


class Benchmark(Dataset):
    """Its `path` is a clone, a folder within one, the file of a split, or the `source` of one of its `remotes`."""

    default_split: ClassVar[str] = "test"
    validation_split: ClassVar[str] = "dev"
    """Its own name for that split, which a signature uses whichever name was given."""
    remotes: ClassVar[tuple[GitHubRepository | HubRepository, ...]] = ()
    """Where it can be downloaded. The first is used when no data is given."""
    licence: ClassVar[str] = ""
    patterns: ClassVar[tuple[str, ...]] = ()
    """Where its files are in a clone, as globs."""
    layouts: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """The columns by which one of its files is recognized, in each of its layouts."""

    @abstractmethod
    def read(self, files: list[Path], split: str) -> Iterable[Any]:
        """The questions or endings in the files of one split. It may take their layout for granted."""

    @classmethod
    def recognizes(cls, path: Path) -> bool:
        return any(map(cls.is_own_file, cls.files_in(path))) if path.exists() else bool(cls.remote_at(path))

    @classmethod
    def is_own_file(cls, file: Path) -> bool:
        """A file to which someone has added the stories is their own table."""
        columns = columns_of(file)
        return any(columns.issuperset(layout) and "story" not in columns.difference(layout) for layout in cls.layouts)

    @classmethod
    def remote_at(cls, path: Path) -> GitHubRepository | HubRepository | None:
        """The remote that a path stands for. A local path of the same name comes first."""
        named = (remote for remote in cls.remotes if str(remote.source).lower() == str(path).lower())
        return None if path.exists() else next(named, None)

    @classmethod
    def files_in(cls, path: Path) -> list[Path]:
        """Its files in the repository's layout, or else in any of the hub's."""
        if not path.is_dir():
            return [path]
        tails = []  # the folder may be the clone's root, or any on the way to the files
        for pattern in cls.patterns:
            parts = pattern.split("/")
            tails += [parts[depth:] for depth in range(len(parts))]
        found = (sorted(path.glob("/".join(tail))) for tail in sorted(tails, key=len, reverse=True))
        files = next(filter(None, found), None) or data_files_in(path)
        return [file for file in files if not file.name.startswith(".")]

    def default_source(self) -> Path | None:
        return self.remotes[0].source if self.remotes else None

    def load(self, path: Path, split: str | None) -> Iterator[Any]:
        return self.questions(path, split)

    def questions(self, path: Path, split: str | None) -> Iterator[Question]:
        split = self.split_at(path, split)
        files = self.files_of(path, split)
        try:
            yield from self.read(files, split)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{files[0]} is not in the layout of {type(self).__name__} ({type(error).__name__}: "
                f"{first_line(error)}). Download it again, or choose another dataset."
            ) from error

    def split_at(self, path: Path, split: str | None) -> str:
        """The split to read. If none is named, it is the only one there, or else the default."""
        if split or self.remote_at(path):
            return self._own_name(split or self.default_split)
        splits = self.splits(path)
        if len(splits) > 1 and self.default_split not in splits:
            raise InputError(f"{path} has the splits {', '.join(splits)}. Choose one with --split.")
        return self.default_split if len(splits) > 1 else next(iter(splits))

    def files_of(self, path: Path, split: str) -> list[Path]:
        splits = self.splits(self.local(path, split))
        if self._own_name(split) not in splits:
            raise unknown("split", split, splits)
        return splits[self._own_name(split)]

    def local(self, path: Path, split: str) -> Path:
        """The path on this machine, after any download."""
        remote = self.remote_at(path)
        return remote.folder(split, self.licence) if remote else path

    def splits(self, path: Path) -> dict[str, list[Path]]:
        """The files of each split at a local path."""
        require_data(path)
        splits = self.group(self.files_in(path))
        if not splits:
            raise InputError(f"{path} has no file of {type(self).__name__}. Give a clone, or the file of one split.")
        return {self._own_name(split): files for split, files in splits.items()}

    def group(self, files: list[Path]) -> dict[str, list[Path]]:
        """The files by their split, under any of its names."""
        return by_split(files)

    def _own_name(self, split: str) -> str:
        return self.validation_split if split in VALIDATION_NAMES else split


def as_book(text: str) -> Book:
    """Some benchmarks are published twice, with and without HTML."""
    return Book(from_html(text) if text.lstrip().startswith("<") else text)
