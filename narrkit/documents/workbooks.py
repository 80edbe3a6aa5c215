"""Reads an xlsx workbook's cells as the text that they show."""

import io
import re
import warnings
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from narrkit.core.errors import InputError, first_line
from narrkit.core.progress import log
from narrkit.documents.limits import open_archive
from narrkit.documents.text import read_bytes

ERROR_VALUES = frozenset({"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"})
"""What a spreadsheet shows, and saves even as CSV, where a formula has failed."""

_LOCAL_DATE = "mm-dd-yy"
"""openpyxl's name for the format that shows a date in the way of each reader's own country."""
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")
# openpyxl streams a sheet without its merged ranges, and gives either the formulas or their values.
_MERGED_RANGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c r="([A-Z]+\d+)"(?![^<>]*t="str")[^<>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')

Cells = list[list[str]]


def read_sheets(path: Path) -> dict[str, Cells]:
    """The rows of each sheet, by its title."""
    from openpyxl import load_workbook

    data = read_bytes(path)
    archive = open_archive(data, path)
    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {sheet.title: _read_sheet(sheet, archive, path) for sheet in workbook.worksheets}
    except Exception as error:
        raise InputError(f"{path} is not a readable workbook ({first_line(error)}). Save it again as .xlsx.") from error


def _read_sheet(sheet: Any, archive: ZipFile, path: Path) -> Cells:
    from openpyxl.utils import coordinate_to_tuple

    sheet.reset_dimensions()  # one formatted cell far away would make every row that long
    rows = [list(map(_as_shown, row)) for row in sheet.iter_rows()]
    markup = archive.read(sheet._worksheet_path)
    uncalculated = [address.decode() for address in _FORMULA_WITHOUT_VALUE.findall(markup)]
    if uncalculated:
        log.warning(
            "%s, sheet '%s', has formulas with no saved value, as in %s. To give them one, save it from a spreadsheet.",
            *(path, sheet.title, uncalculated[0]),
        )
    for address in uncalculated:
        row, column = coordinate_to_tuple(address)
        rows[row - 1][column - 1] = "#N/A"
    for merged in _MERGED_RANGE.findall(markup):
        _repeat_downward(rows, merged.decode())
    return rows


def _repeat_downward(rows: Cells, merged: str) -> None:
    """Put a merged cell's text in each row that it spans, unless that row is otherwise empty."""
    from openpyxl.utils import range_boundaries

    column, top, _, bottom = range_boundaries(merged)
    if top > len(rows) or column > len(rows[top - 1]):
        return
    for row in rows[top:bottom]:
        if any(row):
            row.extend([""] * (column - len(row)))
            row[column - 1] = rows[top - 1][column - 1]


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if cell.number_format in ("General", "@", _LOCAL_DATE):
        return _in_full(value)
    return _in_format(value, cell.number_format)


def _in_full(value: object) -> str:
    """A value whose look depends on the column's width or the reader's country, in a form that does not."""
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return f"{value:.15g}" if isinstance(value, float) else str(value)  # a spreadsheet keeps 15 digits


def _in_format(value: Any, number_format: str) -> str:
    from xlfmt import format_value

    number = value / timedelta(days=1) if isinstance(value, timedelta) else value
    number_format = number_format.replace("_)_(", "_);_(")  # openpyxl's accounting format lacks its semicolons
    try:
        shown = format_value(number, number_format)
    except ArithmeticError:
        return _in_full(value)
    # Formats pad with spaces, and show a date before 1900 as a row of number signs.
    return _in_full(value) if shown.startswith("##") else " ".join(shown.split())
