"""The book that one browser tab has open, and the places in it that a visitor can choose."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import narrkit

WHOLE_STORY = "The whole story"
BEGINNING = "The beginning"


@dataclass(frozen=True)
class OpenBook:
    path: Path
    chapters: dict[str, str]
    """Each chapter's `until`, by a label that has no title, since a title may tell what happens."""

    @classmethod
    def of(cls, path: Path) -> "OpenBook":
        chapters = narrkit.chapters(path)
        numbers = Counter(chapter.number for chapter in chapters)
        places = {}
        for position, chapter in enumerate(chapters, start=1):
            label = f"Chapter {chapter.number}" if chapter.number else "Unnumbered chapter"
            is_clear = chapter.number and numbers[chapter.number] == 1
            places[label if is_clear else f"{label} ({position} of {len(chapters)})"] = chapter.until
        return cls(path, places)

    @property
    def places(self) -> list[str]:
        return [*self.chapters, *(f"{percentage}%" for percentage in range(5, 100, 5))]

    @property
    def first_place(self) -> str:
        """Where a visitor is until they say otherwise, so that no answer spoils the book."""
        return next(iter(self.chapters), WHOLE_STORY)

    def flag_for(self, place: str) -> str | None:
        """The value of `--until` or `--from`."""
        return None if place in (WHOLE_STORY, BEGINNING) else self.chapters.get(place, place)
