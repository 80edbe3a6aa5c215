"""Finds the places inside a chapter where a later one may begin unnoticed."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from narrkit.documents.document import Heading
from narrkit.documents.structure.guessing import could_be_title, is_sentence
from narrkit.documents.structure.labels import title_key
from narrkit.documents.structure.lines import WIDE_GAP, Line

_ANOTHER = "A line looks like the heading of another chapter"
_FIRST_PARAGRAPH = re.compile(r"\s*.{1,2000}?(?:[.!?][\"”’']?[^\S\r\n]*[\r\n]|\Z)", re.DOTALL)


class Doubt(NamedTuple):
    position: int
    reason: str
    line: str = ""
    """Where the later chapter may begin. It may be that chapter's title, so a reader who stops here is not told."""


def find_doubts(text: str, headings: Sequence[Heading], lines: Sequence[Line], listed: Collection[str]) -> list[Doubt]:
    """At most one for each chapter, in order. `listed` are the titles in the table of contents."""
    starts = [line.start for line in lines]
    outer = [heading for heading in headings if heading.role != "section"]
    chapters = [heading for heading in outer if heading.role == "chapter"]
    ends = {heading.start: following.start for heading, following in pairwise(outer)}
    gaps = [lines[bisect_left(starts, chapter.start)].gap_above for chapter in chapters if _is_line(chapter, starts)]
    usual_gap = sorted(gaps)[len(gaps) // 2] if gaps else 0
    numbers = [chapter.label.number for chapter in chapters]
    doubts = []
    for index, chapter in enumerate(chapters):
        end = ends.get(chapter.start, len(text))
        inside = lines[bisect_left(starts, chapter.end) : bisect_left(starts, end)]
        number, upcoming = numbers[index], numbers[index + 1 : index + 3]
        if number is not None and _skips(number, upcoming):
            doubt = _missing_heading(text, chapter, end, number + 1, inside)
        else:
            is_last = not upcoming or upcoming[0] == 1
            doubt = _later_number(number, inside, is_last)
            if not chapter.level:
                doubt = _earlier(doubt, _lone_title(inside, usual_gap, listed if is_last else ()))
        if doubt:
            doubts.append(doubt)
    return doubts


def _earlier(*doubts: Doubt | None) -> Doubt | None:
    return min(filter(None, doubts), default=None)


def _is_line(heading: Heading, starts: Sequence[int]) -> bool:
    index = bisect_left(starts, heading.start)
    return not heading.level and index < len(starts) and starts[index] == heading.start


def _skips(number: int, upcoming: Sequence[int | None]) -> bool:
    """Whether the next number is missing, and not just misprinted."""
    if not upcoming or upcoming[0] is None or upcoming[0] <= number + 1:
        return False
    return list(upcoming[1:]) != [number + 2]


def _missing_heading(text: str, chapter: Heading, end: int, missing: int, inside: Sequence[Line]) -> Doubt | None:
    reason = f"No heading was found for chapter {missing}"
    suspects = [line for line in inside if line.label.number == missing or could_be_title(line)]
    if suspects:
        return Doubt(suspects[0].start, f"{reason}, but a line looks like one", suspects[0].text)
    if chapter.level:
        return None  # the file marks its chapters, and has no such one
    paragraph = _FIRST_PARAGRAPH.match(text, chapter.end, end)
    position = paragraph.end() if paragraph else chapter.end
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
