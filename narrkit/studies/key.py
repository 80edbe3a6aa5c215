"""A study's key, which says what each item's code stands for."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from narrkit.core.storage import Manifest
from narrkit.documents.tables import Row
from narrkit.export.tables import as_typed
from narrkit.studies.responses import plain_name

KEY = Manifest("private/key.json", version=2, command="study create")


@dataclass(frozen=True)
class Entry:
    """An item on a sheet."""

    sheet: str
    place: int
    facts: Mapping[str, str]
    expected: str | None
    prompt: str | None
    """The words that the rater sees. Format 1 did not keep them."""
    editions: list[int] = field(default_factory=list)
    """The editions of the sheets that have it."""

    def is_reworded_in(self, row: Row) -> bool:
        """Whether a batch's row asks it in other words."""
        shown = as_typed(row.get("question"))
        return bool(shown and self.prompt and plain_name(shown) != plain_name(self.prompt))


@dataclass
class Key:
    """The settings that a study was made with, and its items by code.

    Sheets that are rebuilt with other statements are a new edition. The items of earlier editions stay, so that the
    pages already handed out still score.
    """

    design: dict[str, Any]
    items: dict[str, Entry] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        saved = KEY.read(folder)
        items = {}
        for code, entry in saved["items"].items():
            if saved["format_version"] == 1:
                entry = entry | {"prompt": None, "editions": [1]}
            items[code] = Entry(**entry)
        return cls(saved["design"], items)

    def write(self, folder: Path) -> None:
        (folder / KEY.name).parent.mkdir(exist_ok=True)
        KEY.write(folder, asdict(self))

    @property
    def latest_edition(self) -> int:
        """Counted from 1. It is 0 until the sheets are first built."""
        return max((entry.editions[-1] for entry in self.items.values()), default=0)

    @property
    def sheets(self) -> list[str]:
        """The sheets' names, in order."""
        return list(dict.fromkeys(entry.sheet for entry in self.items.values()))

    def codes_by_page(self) -> dict[tuple[str, int], set[str]]:
        """The items of each sheet in each edition."""
        codes = defaultdict(set)
        for code, entry in self.items.items():
            for edition in entry.editions:
                codes[entry.sheet, edition].add(code)
        return codes

    def add_edition(self, entries: Mapping[str, Entry]) -> None:
        """Record the sheets' items, unless they are those of the latest edition."""
        latest = self.latest_edition
        if entries.keys() == {code for code, entry in self.items.items() if latest in entry.editions}:
            return
        for code, entry in entries.items():
            earlier = self.items[code].editions if code in self.items else []
            self.items[code] = replace(entry, editions=[*earlier, latest + 1])
