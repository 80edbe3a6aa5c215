"""What every format of story is read into."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from narrkit.documents.structure.labels import Label, names_unnumbered_chapter, read_label

Role = Literal["title", "matter", "part", "chapter", "section"]
"""`matter` is front or back matter, such as a foreword or an appendix. A `section` lies inside a chapter."""


class Range(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Heading:
    """A heading in a text. It is empty, with `start == end`, if only the file's bookmarks have its `name`."""

    start: int
    end: int
    name: str
    level: int = 0
    """1 for the outermost that a file marks, and 0 if it was guessed from the text."""
    role: Role | None = None
    is_prologue_or_epilogue: bool = False
    """Whether the file calls it so, whatever its name."""

    @cached_property
    def label(self) -> Label:
        return read_label(self.name)

    @cached_property
    def is_unnumbered(self) -> bool:
        """Whether it heads a piece of the story that is not counted, such as a prologue."""
        return self.is_prologue_or_epilogue or names_unnumbered_chapter(self.name)

    @property
    def is_counted_chapter(self) -> bool:
        return self.role == "chapter" and not self.is_unnumbered

    def moved(self, by: int) -> "Heading":
        return replace(self, start=self.start + by, end=self.end + by)


@dataclass(frozen=True)
class Document:
    """A file's text, with what the file itself says of its structure."""

    text: str
    headings: tuple[Heading, ...] = ()
    left_out: tuple[Range, ...] = ()
    """What is in the text and is no part of the story, such as a table of contents."""
    why_no_chapters: str = ""
    """What to tell a user who asks for chapters, should none be found."""


def with_role(headings: Iterable[Heading], *roles: Role) -> list[Heading]:
    return [heading for heading in headings if heading.role in roles]


def counted_chapters(headings: Iterable[Heading]) -> list[Heading]:
    return [heading for heading in headings if heading.is_counted_chapter]


def in_order(headings: Iterable[Heading]) -> list[Heading]:
    return sorted(headings, key=lambda heading: heading.start)


def starts_of(headings: Iterable[Heading]) -> list[int]:
    return [heading.start for heading in headings]
