"""Reads a table from CSV, TSV, JSON, JSON Lines, xlsx or memory. Every cell comes back as the text that was typed."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.columns import Column, RequiredColumns, check_unique, column_name
from narrkit.documents.frames import Records
from narrkit.documents.json_files import Record, read_json, read_json_lines
from narrkit.documents.text import read_text
from narrkit.documents.workbooks import read_sheets

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx"})

Source = Path | Records

_UNREADABLE = frozenset({".xls", ".ods", ".numbers", ".parquet", ".arrow"})
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_HEADER_WITHIN = 50
_ROW_NUMBER = re.compile(r"[#Qq]?\d+[.)]?")


@dataclass(frozen=True)
class Row:
    """The cells of a row by column. Only JSON and tables in memory have cells that are not text."""

    where: str
    cells: dict[str, Any]
    headings: dict[str, str] = field(default_factory=dict)
    """Each column's heading as it was written."""
    sheet: str = ""

    def get(self, column: str) -> str:
        return as_text(self.cells.get(column))

    def require(self, column: str) -> str:
        if not self.get(column):
            raise InputError(f"{self.where} has no {column}. Fill it in, or delete the row.")
        return self.get(column)


def as_text(cell: Any) -> str:
    if cell is None:
        return ""
    return cell.strip() if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def read_table(source: Source, columns: Sequence[Column]) -> Iterator[Row]:
    """The rows of a CSV, TSV, JSON, JSON Lines or xlsx file. The header is the first row that has all of `columns`.

    A row's `get(column)` gives a cell's text, `require(column)` refuses an empty one, and `where` names the row.
    """
    rows = _rows(source, RequiredColumns(columns))
    first = next(rows, None)
    if first is None:
        raise InputError(f"{source} has no rows of data. Add at least one.")
    yield first
    yield from rows


def read_rows(source: Source, column: str) -> list[Row]:
    """The rows of a table with that column, or the lines of a text file as such rows."""
    if isinstance(source, Records) or source.suffix.lower() in TABLE_SUFFIXES | _UNREADABLE:
        return list(read_table(source, [column]))
    lines = re.split(r"[\r\n]+", read_text(source))
    return [Row(str(source), {column: line}) for line in lines if line.strip()]


def read_list(source: Source, column: str) -> list[str]:
    return [row.require(column) for row in read_rows(source, column)]


def _rows(source: Source, required: RequiredColumns) -> Iterator[Row]:
    if isinstance(source, Records):
        records = (Record(f"{source}, item {index}", value) for index, value in enumerate(source.values))
        return _record_rows(records, required)
    match source.suffix.lower():
        case ".json":
            return _record_rows(read_json(source), required)
        case ".jsonl" | ".ndjson":
            return _record_rows(read_json_lines(source), required)
        case ".xlsx":
            return _workbook_rows(source, required)
        case ".parquet" | ".arrow":
            raise InputError(f"{source} is read only with dataset=hub. Add that, or save it as .jsonl or .csv.")
        case suffix if suffix in _UNREADABLE:
            raise InputError(f"{source} is in a format that narrkit does not read. Save it as .xlsx or .csv.")
    return _grid_rows(_delimited(source, required), required, str(source))


def _record_rows(records: Iterable[Record], required: RequiredColumns) -> Iterator[Row]:
    for where, record in records:
        if not isinstance(record, dict):
            example = ", ".join(f'"{name}": ...' for name in required.usual_names)
            raise InputError(f"{where} is not an object. Write each as {{{example}}}.")
        keys = list(record)
        if not required.are_in(keys):
            raise required.error(where, [keys])
        names = [column_name(key) for key in keys]
        check_unique(names, where)
        cells = dict(zip(names, map(_with_unix_line_ends, record.values()), strict=True))
        yield Row(where, cells, dict(zip(names, keys, strict=True)))


def _workbook_rows(path: Path, required: RequiredColumns) -> Iterator[Row]:
    """The rows of every sheet that has the table. A sheet that has something else is named."""
    sheets = {title: rows for title, rows in read_sheets(path).items() if any(map(any, rows))}
    tops = {title: rows[:_HEADER_WITHIN] for title, rows in sheets.items()}
    with_table = [title for title, top in tops.items() if any(map(required.are_in, top))]
    if not with_table:
        raise required.error(str(path), chain.from_iterable(tops.values()))
    for title, rows in sheets.items():
        where = f"{path}, sheet '{title}'" if len(sheets) > 1 else str(path)
        if title in with_table:
            yield from _grid_rows(rows, required, where, title)
        elif any(map(required.are_nearly_in, tops[title])):
            raise InputError(f"{required.error(where, tops[title])} Or delete that sheet.")
        else:
            log.warning("%s has no headings %s, so it was left out.", where, ", ".join(required.usual_names))


def _grid_rows(grid: Iterable[Sequence[str]], required: RequiredColumns, where: str, sheet: str = "") -> Iterator[Row]:
    lines = enumerate(grid, start=1)
    written = next(cells for _, cells in lines if required.are_in(cells))
    header = list(map(column_name, written))
    check_unique(header, where)
    headings = {name: heading.strip() for name, heading in zip(header, written, strict=True) if name}
    for number, cells in lines:
        names = list(map(column_name, cells))
        if sorted(filter(None, names)) == sorted(headings):
            header = names  # tables that were pasted together each bring their header
        elif not _is_unused(cells, header, required):
            row_where = f"{where}, row {number}"
            yield Row(row_where, _by_column(header, cells, row_where), headings, sheet)


def _is_unused(cells: Sequence[str], header: Sequence[str], required: RequiredColumns) -> bool:
    """Whether the row is empty, but perhaps for the number that a form gives it in the first column."""
    filled = [position for position, cell in enumerate(cells) if cell.strip()]
    if filled == [0] and header[0] not in required:
        return bool(_ROW_NUMBER.fullmatch(cells[0].strip()))
    return not filled


def _by_column(header: Sequence[str], cells: Sequence[str], where: str) -> dict[str, str]:
    by_column = {}
    for position, (name, cell) in enumerate(zip_longest(header, cells, fillvalue="")):
        if name:
            by_column[name] = _with_unix_line_ends(cell)
        elif cell.strip() and position > 0:  # a first column with no heading is a data frame's index
            raise InputError(
                f"{where} has '{cell[:40]}' under no heading. Add one, or quote the cell that holds a separator."
            )
    return by_column


def _delimited(path: Path, required: RequiredColumns) -> Iterator[list[str]]:
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a cell may hold a whole story
    rows_read = 0
    try:
        for cells in _split(text, _separator_of(text, required, path), strict=True):
            rows_read += 1
            yield cells
    except csv.Error as error:
        raise InputError(
            f'{path}, row {rows_read + 1} has a stray quotation mark ({error}). Quote the cell, and write "" inside.'
        ) from error


def _separator_of(text: str, required: RequiredColumns, path: Path) -> str:
    """The separator that splits the header into the most columns."""
    widths, rows_tried = {}, []
    for separator in _SEPARATORS:
        top = list(islice(_split(text, separator, strict=False), _HEADER_WITHIN))
        rows_tried += top
        header = next(filter(required.are_in, top), None)
        if header:
            widths[separator] = len(header)
    if not widths:
        raise required.error(str(path), rows_tried)
    widest = max(widths, key=lambda separator: widths[separator])
    return widest if widths[widest] > 1 else _NO_SEPARATOR  # in a table of one column, a comma is only a comma


def _split(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _with_unix_line_ends(cell: Any) -> Any:
    return re.sub(r"\r\n?", "\n", cell) if isinstance(cell, str) else cell
