"""Gives a table of questions back, with answers and evidence beside its own columns."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.core.records import Answer
from narrkit.documents.columns import column_name
from narrkit.documents.tables import Row
from narrkit.export.output_file import OutputFile
from narrkit.export.table_files import TABLE_SUFFIXES, as_table_file

_MAX_CELL_LENGTH = 32_767


class AnswerSheet:
    """A file to save answers in. Whatever would keep it from being saved is found before the questions are read."""

    def __init__(self, file: Path, rows: Sequence[Row], sources: Iterable[Path | None]) -> None:
        self._rows, self._suffix = rows, file.suffix.lower()
        if self._suffix not in TABLE_SUFFIXES or file.is_dir() or not file.parent.is_dir():
            raise InputError(f"Cannot save {file}. Give --out an .xlsx, .csv or .tsv file in a folder that exists.")
        if file.exists() and any(source and source.exists() and file.samefile(source) for source in sources):
            raise InputError(f"--out would overwrite {file}, which is being read. Give it another name.")
        if self._suffix == ".xlsx":
            _check_cell_lengths(rows)
        self._file = OutputFile(file)

    def save(self, answers: Sequence[Answer]) -> None:
        self._file.save(as_table_file(self._records(answers), self._suffix))

    def _records(self, answers: Sequence[Answer]) -> list[dict[str, str]]:
        """Each row's own cells and then its answer's, by heading."""
        headings: dict[str, str] = {}
        for row in self._rows:
            for name in row.cells:
                headings[name] = row.headings.get(name) or headings.get(name, name)
        has_chapters = any(map(_chapters_of, answers))
        records = []
        for row, answer in zip(self._rows, answers, strict=True):
            record = {heading: row.get(name) for name, heading in headings.items()}
            for heading, cell in _answer_cells(answer, has_chapters).items():
                record[_unused(heading, headings)] = cell
            records.append(record)
        return records


def _check_cell_lengths(rows: Sequence[Row]) -> None:
    for row in rows:
        if any(len(row.get(column)) > _MAX_CELL_LENGTH for column in row.cells):
            raise InputError(
                f"{row.where} has more than the {_MAX_CELL_LENGTH:,} characters of a workbook's cell. Use .csv."
            )


def _answer_cells(answer: Answer, has_chapters: bool) -> dict[str, str]:
    evidence = " ".join(span.text for span in answer.evidence)
    cells = {"answer": answer.text, "evidence": " ".join(evidence.split())}
    if has_chapters:
        cells["chapter"] = _chapters_of(answer)
    cells["found"] = "yes" if answer.found else "no"
    return cells


def _chapters_of(answer: Answer) -> str:
    chapters = [span.chapter for span in answer.evidence if span.chapter]
    return ", ".join(dict.fromkeys(chapters))


def _unused(heading: str, taken: Collection[str]) -> str:
    while column_name(heading) in taken:
        heading = f"narrkit {heading}"
    return heading
