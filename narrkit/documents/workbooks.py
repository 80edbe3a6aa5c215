"""Reads an xlsx workbook's cells as the text that was typed into them."""

import io
import re
import warnings
from datetime import datetime, time
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError, first_line
from narrkit.documents.limits import open_archive
from narrkit.documents.text import read_bytes

_NUMBER_FORMAT = re.compile(r"(?P<thousands>#,##)?(?P<digits>0+)(?:\.(?P<decimals>0+))?(?P<percent>%)?")


def read_sheets(path: Path) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    data = read_bytes(path)
    open_archive(data, path)
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # one formatted cell far away would make every row that long
            return {sheet.title: [list(map(_as_typed, row)) for row in sheet.iter_rows()] for sheet in sheets}
    except Exception as error:
        raise InputError(f"{path} is not a readable workbook ({first_line(error)}). Save it again as .xlsx.") from error


def _as_typed(cell: Any) -> str:
    """A spreadsheet keeps 1,200 and 50% as plain numbers, and how they were typed as their format."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if type(value) in (int, float) and (form := _NUMBER_FORMAT.fullmatch(cell.number_format or "")):
        shown = f"{value:{',' * bool(form['thousands'])}.{len(form['decimals'] or '')}{form['percent'] or 'f'}}"
        return shown.zfill(len(form["digits"]))
    return "" if value is None else str(value)
