"""Reads a table from CSV, TSV, JSON, JSON Lines or xlsx. Every cell comes back as the text that was typed."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError
from narrkit.documents.limits import MOST_BYTES, check_size
from narrkit.documents.text import open_file, read_text
from narrkit.documents.workbooks import read_sheets

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx"})

_UNREADABLE = frozenset({".xls", ".ods", ".numbers"})
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_HEADER_WITHIN = 50

Grid = Iterable[tuple[int, Sequence[str]]]


@dataclass(frozen=True)
class Row:
    """The cells of a row by column. Only a JSON file has cells that are not text."""

    where: str
    cells: dict[str, Any]
    headings: dict[str, str] = field(default_factory=dict)
    """Each column's heading as it was written."""

    def get(self, column: str) -> str:
        value = self.cells.get(column)
        return (
            "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        )

    def require(self, column: str) -> str:
        if not (value := self.get(column)):
            raise InputError(f"{self.where} has no {column}. Fill it in, or delete the row.")
        return value


def column_name(heading: str) -> str:
    """A heading in the form that columns are looked up by: " Story ID" is `story_id`."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def read_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """The rows that are not empty. The header is the first row that has all of `columns`."""
    suffix = path.suffix.lower()
    if suffix in _UNREADABLE:
        raise InputError(f"{path} is in a format that narrkit does not read. Save it as .xlsx or .csv.")
    if suffix in (".json", ".jsonl", ".ndjson"):
        rows = _json_rows(path, columns)
    else:
        rows = _grid_rows(path, (_sheet if suffix == ".xlsx" else _delimited)(path, columns), columns)
    if (first := next(rows, None)) is None:
        raise InputError(f"{path} has no rows of data. Add at least one.")
    yield first
    yield from rows


def read_rows(path: Path, column: str) -> list[Row]:
    """The rows of a table with that column, or the lines of a text file as such rows."""
    if path.suffix.lower() in TABLE_SUFFIXES | _UNREADABLE:
        return list(read_table(path, [column]))
    return [Row(str(path), {column: line}) for line in re.split(r"[\r\n]+", read_text(path)) if line.strip()]


def read_list(path: Path, column: str) -> list[str]:
    return [row.require(column) for row in read_rows(path, column)]


def _grid_rows(path: Path, grid: Grid, columns: Sequence[str]) -> Iterator[Row]:
    lines = iter(grid)
    written = next(cells for _, cells in lines if _is_header(cells, columns))
    header = list(map(column_name, written))
    headings = {name: heading.strip() for name, heading in zip(header, written, strict=True) if name}
    _check_unique(header, str(path))
    for number, cells in lines:
        where = f"{path}, row {number}"
        pairs = list(zip_longest(header, cells, fillvalue=""))
        # The first column may have no heading: it is then a data frame's index.
        if stray := next((cell for name, cell in pairs[1:] if cell.strip() and not name), None):
            raise InputError(
                f"{where} has '{stray[:40]}' under no heading. Add one, or quote the cell that holds a separator."
            )
        if any(cell.strip() for cell in cells) and [column_name(cell[:200]) for cell in cells] != header:
            yield Row(where, {name: _unix(cell) for name, cell in pairs if name}, headings)


def _delimited(path: Path, columns: Sequence[str]) -> Grid:
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a cell may hold a whole story

    def rows(separator: str, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)

    tops = {separator: list(islice(rows(separator, strict=False), _HEADER_WITHIN)) for separator in _SEPARATORS}
    widths = {key: len(cells) for key, top in tops.items() for cells in reversed(top) if _is_header(cells, columns)}
    if not widths:
        raise _no_header(str(path), [cells for top in tops.values() for cells in top], columns)
    # In a table of one column, a comma is only a comma.
    separator = max(widths, key=widths.__getitem__) if max(widths.values()) > 1 else _NO_SEPARATOR
    number = 0
    try:
        for number, cells in enumerate(rows(separator, strict=True), start=1):
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f'{path}, row {number + 1} has a stray quotation mark ({error}). Quote the cell, and write "" inside.'
        ) from error


def _sheet(path: Path, columns: Sequence[str]) -> Grid:
    sheets = read_sheets(path)
    fitting = [
        title for title, rows in sheets.items() if any(_is_header(row, columns) for row in rows[:_HEADER_WITHIN])
    ]
    if not fitting:
        raise _no_header(str(path), [row for rows in sheets.values() for row in rows[:_HEADER_WITHIN]], columns)
    if len(fitting) > 1:
        raise InputError(f"{path} has such a table on several sheets ({', '.join(fitting)}). Keep one in a file.")
    return enumerate(sheets[fitting[0]], start=1)


def _json_rows(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    for where, record in _json_records(path):
        if not isinstance(record, dict):
            raise InputError(f'{where} is not an object. Write each as {{"{columns[0]}": ...}}.')
        if not _is_header(list(record), columns):
            raise _no_header(where, [list(record)], columns)
        _check_unique([column_name(key) for key in record], where)
        headings = {column_name(key): key for key in record}
        yield Row(where, {name: _unix(record[key]) for name, key in headings.items()}, headings)


def _json_records(path: Path) -> Iterator[tuple[str, Any]]:
    if path.suffix.lower() == ".json":
        document = _parse_json(read_text(path), str(path))
        records = document if isinstance(document, list) else [document]
        yield from ((f"{path}, record {number}", record) for number, record in enumerate(records, start=1))
        return
    with open_file(path) as stream:  # line by line, since a corpus may not fit in memory
        for number, line in enumerate(iter(lambda: stream.readline(MOST_BYTES + 1), b""), start=1):
            check_size(len(line), f"{path}, line {number}")
            if line.strip():
                yield f"{path}, line {number}", _parse_json(line, f"{path}, line {number}")


def _parse_json(text: str | bytes, where: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)  # numbers stay as they were typed
    except ValueError as error:
        raise InputError(f"{where} is not valid JSON in UTF-8 ({error}). Correct it, or save it as UTF-8.") from error


def _unix(cell: Any) -> Any:
    return re.sub(r"\r\n?", "\n", cell) if isinstance(cell, str) else cell


def _is_header(cells: Sequence[str], columns: Sequence[str]) -> bool:
    return set(columns) <= {column_name(cell[:200]) for cell in cells}


def _check_unique(header: Sequence[str], where: str) -> None:
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"{where} has more than one column '{repeated[0]}'. Rename or delete the others.")


def _no_header(where: str, rows: Sequence[Sequence[str]], columns: Sequence[str]) -> InputError:
    candidates = [[column_name(cell[:200]) for cell in cells if cell.strip()] for cells in rows]
    short = [names for names in candidates if names and all(len(name) < 40 for name in names)] or [[]]
    found = max(short, key=lambda names: (len(set(columns) & set(names)), len(names) > 1))
    missing = [column for column in columns if column not in found]
    spare = [name for name in found if name not in columns and not name.endswith("_id")]  # an id is not its text
    near = get_close_matches(missing[0], spare, n=1)
    fix = f"Rename '{near[0]}' to '{missing[0]}'." if near else f"Give it the headings {', '.join(columns)}."
    return InputError(
        f"{where} has no column {' or '.join(map(repr, missing))} (found: {', '.join(found) or 'none'}). {fix}"
    )
