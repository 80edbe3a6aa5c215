"""Writes rows of text as a spreadsheet's file."""

import io
from collections.abc import Sequence

from narrkit.export.tables import as_csv

TABLE_SUFFIXES = (".xlsx", ".csv", ".tsv")
_MAX_COLUMN_WIDTH = 60


def as_table_file(records: Sequence[dict[str, str]], suffix: str) -> bytes:
    if suffix == ".xlsx":
        return _as_workbook(records)
    text = as_csv(records, "\t" if suffix == ".tsv" else ",")
    return text.encode("utf-8-sig")  # without the byte-order mark, Excel garbles accents


def _as_workbook(records: Sequence[dict[str, str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook()
    sheet = workbook.active
    rows = [list(record.values()) for record in records]
    for cells in [list(records[0]), *rows]:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub(" ", cell) for cell in cells])
    for column in sheet.columns:
        longest = max(len(cell.value) for cell in column)
        sheet.column_dimensions[column[0].column_letter].width = min(longest + 2, _MAX_COLUMN_WIDTH)
        for cell in column:
            cell.data_type = "s"  # or a text that starts with "=" would be a formula
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()
