"""Gives a table of questions back, with answers and evidence beside its own columns."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.core.records import Answer
from narrkit.core.storage import replace_file
from narrkit.documents.sheets import as_csv
from narrkit.documents.tables import Row, column_name

_SUFFIXES = (".xlsx", ".csv", ".tsv")
_LONGEST_CELL = 32_767


class AnswerSheet:
    """A file to save answers in. Whatever would keep it from being saved is found before the questions are read."""

    def __init__(self, file: Path, rows: Sequence[Row], sources: Iterable[Path | None]) -> None:
        self._file, self._rows, self._suffix = file, rows, file.suffix.lower()
        if self._suffix not in _SUFFIXES or file.is_dir() or not file.parent.is_dir():
            raise InputError(f"Cannot save {file}. Give --out a {', '.join(_SUFFIXES)} file in a folder that exists.")
        if file.exists() and any(source and source.exists() and file.samefile(source) for source in sources):
            raise InputError(f"--out would overwrite {file}, which is being read. Give it another name.")
        overlong = (row for row in rows if any(len(row.get(column)) > _LONGEST_CELL for column in row.cells))
        if self._suffix == ".xlsx" and (row := next(overlong, None)):
            raise InputError(
                f"{row.where} has more than the {_LONGEST_CELL:,} characters of a workbook's cell. Use .csv."
            )

    def save(self, answers: Sequence[Answer]) -> None:
        headings = {name: name for row in self._rows for name in row.cells}
        headings |= {name: heading for row in self._rows for name, heading in row.headings.items()}
        has_chapters = any(span.chapter for answer in answers for span in answer.evidence)
        records = [
            {heading: row.get(name) for name, heading in headings.items()}
            | {_unused(name, headings): cell for name, cell in _cells(answer, has_chapters).items()}
            for row, answer in zip(self._rows, answers, strict=True)
        ]
        if self._suffix == ".xlsx":
            replace_file(self._file, _as_workbook(records))
        else:  # without the byte-order mark, Excel garbles accents
            replace_file(self._file, "\ufeff" + as_csv(records, "\t" if self._suffix == ".tsv" else ","))


def _cells(answer: Answer, has_chapters: bool) -> dict[str, str]:
    chapters = ", ".join(dict.fromkeys(span.chapter for span in answer.evidence if span.chapter))
    return {
        "answer": answer.text,
        "evidence": " ".join(word for span in answer.evidence for word in span.text.split()),
        **({"chapter": chapters} if has_chapters else {}),
        "found": "yes" if answer.found else "no",
    }


def _unused(heading: str, taken: Iterable[str]) -> str:
    return _unused(f"narrkit {heading}", taken) if column_name(heading) in taken else heading


def _as_workbook(records: Sequence[dict[str, str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook, stream = Workbook(), io.BytesIO()
    sheet = workbook.active
    for cells in (records[0], *(record.values() for record in records)):
        sheet.append([ILLEGAL_CHARACTERS_RE.sub(" ", cell) for cell in cells])
    for column in sheet.columns:
        sheet.column_dimensions[column[0].column_letter].width = min(max(len(cell.value) for cell in column) + 2, 60)
        for cell in column:
            cell.data_type = "s"  # or a text that opens with "=" would be a formula
    workbook.save(stream)
    return stream.getvalue()
