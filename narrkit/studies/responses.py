"""Reads raters' responses, and refuses any that could be miscounted."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.tables import TABLE_SUFFIXES, Row, read_table

T = TypeVar("T")

TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)


def read_rows(paths: Iterable[Path], columns: Sequence[str]) -> Iterator[Row]:
    """The rows of some tables, or of the tables in some folders."""
    for path in paths:
        files = sorted(file for file in path.iterdir() if not file.name.startswith(".")) if path.is_dir() else [path]
        for file in files:
            if file == path or file.suffix.lower() in TABLE_SUFFIXES:
                yield from read_table(file, columns)
            else:
                log.warning("%s is not a table, so it was not read.", file)


def choice(row: Row, column: str, meanings: Mapping[str, T]) -> T:
    """What the cell means, whatever its letter case. A spreadsheet's 1.0 is 1."""
    typed = row.require(column)
    if (plain := typed.casefold().removesuffix(".0").removesuffix(",0")) not in meanings:
        raise InputError(f"{row.where} has the {column} '{typed}'. It must be one of: {', '.join(meanings)}.")
    return meanings[plain]


def require_once(rows: Iterable[Row], identity: Callable[[Row], Hashable], advice: str = "") -> None:
    first: dict[Hashable, Row] = {}
    for row in rows:
        earlier = first.setdefault((row.require("rater"), identity(row)), row)
        if earlier is not row:
            raise InputError(
                f"{row.where} is rater {row.get('rater')}'s second answer to one question; "
                f"the first is in {earlier.where}. Keep one{advice}."
            )


def require_one_spelling(rows: Sequence[Row], *columns: str) -> None:
    """Refuse names that differ only in case or spacing, which would be counted as two."""
    first: dict[str, str] = {}
    for row in rows:
        for name in map(row.require, columns):
            if (earlier := first.setdefault(" ".join(name.casefold().split()), name)) != name:
                raise InputError(f"{row.where} has '{name}', and an earlier row has '{earlier}'. Spell it one way.")
