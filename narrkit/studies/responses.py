"""Reads tables of raters' responses, and refuses any that could be miscounted."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.tables import TABLE_SUFFIXES, Row

T = TypeVar("T")

CODED_COLUMNS = ("rater", "item", "answer")
"""The columns of a page's download or a filled-in batch, whose items are codes in the study's key."""

TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)


def files_in(folder: Path) -> list[Path]:
    """What is in the folder, without hidden files and those that Excel keeps beside an open workbook."""
    return sorted(file for file in folder.iterdir() if not file.name.startswith((".", "~$")))


def find_tables(paths: Iterable[Path]) -> list[Path]:
    """The files that were named, and the tables in the folders that were."""
    tables = []
    for path in paths:
        if not path.is_dir():
            tables.append(path)
            continue
        for file in files_in(path):
            if file.suffix.lower() in TABLE_SUFFIXES:
                tables.append(file)
            else:
                log.warning("%s is not a table, so it was not read.", file)
    return tables


def grouped(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    """The rows by their value in a column, in the order given."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.get(column), []).append(row)
    return groups


def choice(row: Row, column: str, meanings: Mapping[str, T]) -> T:
    """What the cell means, whatever its letter case. A spreadsheet's 1.0 is 1."""
    typed = row.require(column)
    plain = typed.casefold().removesuffix(".0").removesuffix(",0")
    if plain not in meanings:
        raise InputError(f"{row.where} has the {column} '{typed}'. It must be one of: {', '.join(meanings)}.")
    return meanings[plain]


def plain_name(name: str) -> str:
    """A name without differences of case or spacing."""
    return " ".join(name.casefold().split())


def require_once(rows: Iterable[Row], question_of: Callable[[Row], Hashable], advice: str = "") -> None:
    """Refuse a rater's second answer to one question."""
    first_rows: dict[Hashable, Row] = {}
    for row in rows:
        first = first_rows.setdefault((row.require("rater"), question_of(row)), row)
        if first is not row:
            raise InputError(
                f"{row.where} is rater {row.get('rater')}'s second answer to one question; "
                f"the first is in {first.where}. Keep one{advice}."
            )


def require_one_spelling(rows: Sequence[Row], *columns: str) -> None:
    """Refuse names that differ only in case or spacing, which would be counted as two."""
    spellings: dict[str, str] = {}
    for row in rows:
        for name in map(row.require, columns):
            earlier = spellings.setdefault(plain_name(name), name)
            if earlier != name:
                raise InputError(f"{row.where} has '{name}', and an earlier row has '{earlier}'. Spell it one way.")
