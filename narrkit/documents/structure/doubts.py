"""Finds the places inside a chapter where a later one may begin unnoticed."""

import re
from collections.abc import Collection, Sequence
from statistics import median_high
from typing import NamedTuple

from narrkit.documents.document import Heading, starts_of, with_role
from narrkit.documents.structure.guessing import could_be_title, is_sentence
from narrkit.documents.structure.labels import title_key
from narrkit.documents.structure.lines import WIDE_GAP, Line, index_from

_ANOTHER = "A line looks like the heading of another chapter"
_FIRST_PARAGRAPH = re.compile(r"\s*.{1,2000}?(?:[.!?][\"”’']?[^\S\r\n]*[\r\n]|\Z)", re.DOTALL)


class Doubt(NamedTuple):
    position: int
    reason: str
    line: str = ""
    """Where the later chapter may begin. It may be that chapter's title, so a reader who stops here is not told."""


class _Chapter(NamedTuple):
    heading: Heading
    end: int
    lines: Sequence[Line]
    """Those inside it that could be headings."""


def find_doubts(text: str, headings: Sequence[Heading], lines: Sequence[Line], listed: Collection[str]) -> list[Doubt]:
    """At most one for each chapter, in order. `listed` are the titles in the table of contents."""
    chapters = _chapters(text, headings, lines)
    usual_gap = _usual_gap(with_role(headings, "chapter"), lines)
    numbers = [chapter.heading.label.number for chapter in chapters]
    doubts = []
    for index, chapter in enumerate(chapters):
        number, upcoming = numbers[index], numbers[index + 1 : index + 3]
        if number is not None and _skips(number, upcoming):
            doubt = _missing_heading(text, chapter, number + 1)
        else:
            is_last = not upcoming or upcoming[0] == 1
            doubt = _later_number(number, chapter.lines, is_last)
            if not chapter.heading.level:
                doubt = _earlier(doubt, _lone_title(chapter.lines, usual_gap, listed if is_last else ()))
        if doubt:
            doubts.append(doubt)
    return doubts


def _chapters(text: str, headings: Sequence[Heading], lines: Sequence[Line]) -> list[_Chapter]:
    outer = with_role(headings, "title", "matter", "part", "chapter")
    ends = [*starts_of(outer[1:]), len(text)]
    chapters = []
    for heading, end in zip(outer, ends, strict=False):
        if heading.role == "chapter":
            inside = lines[index_from(lines, heading.end) : index_from(lines, end)]
            chapters.append(_Chapter(heading, end, inside))
    return chapters


def _usual_gap(chapters: Sequence[Heading], lines: Sequence[Line]) -> int:
    """The median number of blank lines above the headings that were guessed from the text."""
    gaps = []
    for chapter in chapters:
        index = index_from(lines, chapter.start)
        if not chapter.level and index < len(lines) and lines[index].start == chapter.start:
            gaps.append(lines[index].gap_above)
    return median_high(gaps) if gaps else 0


def _earlier(one: Doubt | None, other: Doubt | None) -> Doubt | None:
    return min(one, other) if one and other else one or other


def _skips(number: int, upcoming: Sequence[int | None]) -> bool:
    """Whether the next number is missing, and not just misprinted."""
    if not upcoming or upcoming[0] is None or upcoming[0] <= number + 1:
        return False
    return list(upcoming[1:]) != [number + 2]


def _missing_heading(text: str, chapter: _Chapter, missing: int) -> Doubt | None:
    reason = f"No heading was found for chapter {missing}"
    for line in chapter.lines:
        if line.label.number == missing or could_be_title(line):
            return Doubt(line.start, f"{reason}, but a line looks like one", line.text)
    if chapter.heading.level:
        return None  # the file marks its chapters, and has no such one
    paragraph = _FIRST_PARAGRAPH.match(text, chapter.heading.end, chapter.end)
    position = paragraph.end() if paragraph else chapter.heading.end
    return Doubt(position, f"{reason}, which may begin anywhere after the first paragraph of chapter {missing - 1}")


def _later_number(number: int | None, inside: Sequence[Line], is_last: bool) -> Doubt | None:
    """A line that names a later chapter, and was not taken for its heading."""
    has_first = any(line.label.word == "chapter" and line.label.number == 1 for line in inside)
    for line in inside:
        if line.label.word != "chapter" or not line.is_alone or line.label.number is None:
            continue
        if number is None:
            is_suspect = line.label.number == 2 and not is_sentence(line) and has_first
        elif is_sentence(line):
            is_suspect = is_last and line.label.number == number + 1
        else:
            is_suspect = line.label.number > number and (is_last or line.label.number > number + 1)
        if is_suspect:
            return Doubt(line.start, _ANOTHER, line.text)
    return None


def _lone_title(inside: Sequence[Line], usual_gap: int, listed: Collection[str]) -> Doubt | None:
    """A title that is spaced as the chapters' headings are, or that the table of contents lists."""
    for line in inside:
        is_spaced = line.gap_above >= usual_gap >= WIDE_GAP
        if could_be_title(line) and (is_spaced or title_key(line.label.title) in listed):
            return Doubt(line.start, _ANOTHER, line.text)
    return None
