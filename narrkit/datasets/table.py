"""A user's own questions or endings."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from narrkit.core.errors import InputError, unknown
from narrkit.core.interfaces import Dataset
from narrkit.core.records import Ending, Question
from narrkit.core.storage import digest
from narrkit.documents.limits import check_length
from narrkit.documents.tables import Row, read_list, read_table

_ANSWER_COLUMN = re.compile(r"answers|answer_?\d*")
_NOT_SLICES = {"story", "question", "id", "story_id"}


@dataclass
class Table(Dataset):
    """Your own CSV, TSV, JSON Lines or xlsx file, with the columns story, question and answer."""

    def load(self, path: Path, split: str | None) -> Iterator[Question]:
        if path.is_dir():
            raise InputError(
                f"{path} is a folder. Give a table, or name the folder's layout, as in dataset=fairytaleqa."
            )
        rows = list(map(_normalized, read_table(path, ["story", "question"])))
        splits = {row.get("split") for row in rows} - {""}
        if split is not None and split not in splits:
            raise unknown(f"value in the split column of {path}:", split, splits)
        for number, row in enumerate(rows, start=1):
            if split is None or row.get("split") == split:
                story = row.require("story")
                check_length(len(story), f"The story at {row.where}")
                yield Question(
                    text=row.require("question"),
                    passage=story,
                    id=row.get("id") or str(number),
                    story_id=row.get("story_id") or digest(story),
                    references=tuple(_references(row)),
                    slices={
                        column: row.get(column)
                        for column in row.cells
                        if column not in _NOT_SLICES and not _ANSWER_COLUMN.fullmatch(column) and row.get(column)
                    },
                )


def _normalized(row: Row) -> Row:
    """The row with one spelling of each accent and space, since ROUGE and the models tell the others apart."""
    texts = {column: cell for column, cell in row.cells.items() if isinstance(cell, str)}
    tidied = {column: unicodedata.normalize("NFC", cell).replace("\xa0", " ") for column, cell in texts.items()}
    return Row(row.where, row.cells | tidied)


def _references(row: Row) -> Iterator[str]:
    for column in filter(_ANSWER_COLUMN.fullmatch, row.cells):
        cell = row.get(column)
        if isinstance(row.cells[column], list) or (column == "answers" and cell.startswith("[")):
            try:
                answers = json.loads(cell, parse_int=str, parse_float=str)
            except ValueError as error:
                raise InputError(f'{row.where}: answers is not a JSON list. Write it as ["one", "another"].') from error
        else:
            answers = [cell]
        yield from (text for answer in answers if answer is not None and (text := str(answer).strip()))


@dataclass
class Endings(Dataset):
    """Story endings: one a line, or a table's `ending` column."""

    def load(self, path: Path, split: str | None) -> list[Ending]:
        if split is not None:
            raise InputError("A file of endings has no splits. Leave out --split.")
        return numbered(read_list(path, "ending"))


def numbered(endings: Iterable[str]) -> list[Ending]:
    return [Ending(text, id=str(number)) for number, text in enumerate(endings, start=1)]
