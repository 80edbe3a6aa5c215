"""Writes what raters are given: a page for each sheet, and all the sheets as one batch for a crowd platform."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from narrkit.core.errors import InputError, OutputExistsError
from narrkit.core.storage import digest, replace_file
from narrkit.documents.columns import column_name
from narrkit.documents.tables import read_table
from narrkit.export.tables import as_csv
from narrkit.report.html import render
from narrkit.studies.design import Item, Part, Sheet, StudyKind
from narrkit.studies.key import Entry, Key
from narrkit.studies.responses import CODED_COLUMNS

BYTE_ORDER_MARK = "\ufeff"
"""Makes Excel read a CSV file as UTF-8."""

_TEMPLATE = Path(__file__).with_name("assets") / "sheet.html"


@dataclass(frozen=True)
class CodedPart:
    """A part of a sheet, with its items by code."""

    part: Part
    items: dict[str, Item]
    answer_keys: dict[str, str]
    """By code, the name under which a browser keeps the answer. Unlike a code, it stays when other items move."""


class Handouts:
    """A study's sheets, each with a name, and each item with a code."""

    def __init__(self, kind: StudyKind, sheets: Sequence[Sheet]) -> None:
        self.kind = kind
        self.sheets: dict[str, list[CodedPart]] = {}
        for number, sheet in enumerate(sheets, start=1):
            name = f"sheet-{number:03}"
            self.sheets[name] = [_coded(name, place, part) for place, part in enumerate(sheet)]

    def key_entries(self) -> dict[str, Entry]:
        entries = {}
        for name, parts in self.sheets.items():
            items: dict[str, Item] = {}
            for coded in parts:
                items |= coded.items
            for place, (code, item) in enumerate(items.items()):
                entries[code] = Entry(name, place, item.facts, item.expected, item.prompt)
        return entries

    def require_no_work_in(self, folder: Path, key: Key) -> None:
        """Raise an error if writing into the folder would overwrite a batch that someone has filled in or reworded."""
        batch = folder / "batch.csv"
        if not batch.exists():
            return
        if self._may_hold_answers(batch):
            raise OutputExistsError(
                f"{batch} has been filled in, and would be replaced. Nothing was changed. "
                "Move it out of the folder first; it can be scored from anywhere."
            )
        for row in read_table(batch, CODED_COLUMNS):
            entry = key.items.get(row.get("item"))
            if entry and entry.is_reworded_in(row):
                raise OutputExistsError(
                    f"{row.where} has a reworded question, which would be lost. Nothing was changed. Move the file out "
                    "of the folder first. An entropy study's statements are corrected in private/questions.csv."
                )

    def write(self, folder: Path, study_id: str) -> None:
        folder.mkdir(exist_ok=True)
        for name, parts in self.sheets.items():
            page = render(_TEMPLATE, kind=self.kind, study_id=study_id, name=name, parts=parts)
            replace_file(folder / f"{name}.html", page)
        replace_file(folder / "batch.csv", BYTE_ORDER_MARK + as_csv(self._batch_rows()))

    def _batch_rows(self) -> list[dict[str, str]]:
        options = " | ".join(self.kind.options)
        rows = []
        for name, parts in self.sheets.items():
            for coded in parts:
                directions = coded.part.directions or self.kind.directions
                for code, item in coded.items.items():
                    row = {"rater": "", "item": code, "answer": "", "sheet": name, "directions": directions}
                    rows.append(row | {"question": item.prompt, "options": options, **coded.part.texts})
        return rows

    def _may_hold_answers(self, batch: Path) -> bool:
        """Whether it has text in a column that was left empty or has been added, or is no longer a batch at all."""
        ours: set[str] = set()
        for row in self._batch_rows():
            ours.update(column_name(heading) for heading, cell in row.items() if cell)
        try:
            rows = list(read_table(batch, CODED_COLUMNS))
        except InputError:
            return True
        return any(any(map(row.get, row.cells.keys() - ours)) for row in rows)


def _coded(sheet_name: str, place: int, part: Part) -> CodedPart:
    """A code is a hash of what the rater sees. So it gives nothing away, and changes whenever the words do."""
    items = {}
    answer_keys = {}
    repeats: Counter[str] = Counter()  # two systems may give the same answer
    for index, item in enumerate(part.items):
        seen = digest(f"{place}/{index}/{item.prompt}/{part.texts}")
        code = f"{sheet_name}-{seen[:8]}"
        items[code] = item
        answer_keys[code] = digest(f"{place}/{repeats[item.prompt]}/{item.prompt}/{part.texts}")
        repeats[item.prompt] += 1
    return CodedPart(part, items, answer_keys)
