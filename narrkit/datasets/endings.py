"""A user's own endings, for a generator to write toward."""

from collections.abc import Iterable
from dataclasses import dataclass

from narrkit.core.errors import InputError
from narrkit.core.interfaces import Dataset
from narrkit.core.records import Ending
from narrkit.documents.tables import Source, read_list


@dataclass
class Endings(Dataset):
    """Story endings: one a line, or a table's `ending` column."""

    def load(self, path: Source, split: str | None) -> list[Ending]:
        if split is not None:
            raise InputError("A file of endings has no splits. Leave out --split.")
        return numbered(read_list(path, "ending"))


def numbered(endings: Iterable[str]) -> list[Ending]:
    return [Ending(text, id=str(number)) for number, text in enumerate(endings, start=1)]
