"""Finds the places inside a chapter where a later one may begin unnoticed."""

import re
from collections.abc import Collection, Sequence
from statistics import median_high
from typing import NamedTuple

from narrkit.documents.document import Heading, starts_of, with_role
from narrkit.documents.structure.guessing import could_be_title, is_sentence, is_worded_like_title
from narrkit.documents.structure.labels import is_capitalized, names_unnumbered_chapter, title_key
from narrkit.documents.structure.lines import WIDE_GAP, Line, has_words, index_from

_ANOTHER = "A line looks like the heading of another chapter"
_TEXT_ON_NEXT_LINE = re.compile(r"[^\S\r\n]*(?:\r\n|\r|\n)[^\S\r\n]*\S")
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
    titles: list[Line]
    """Those of its lines that look like titles, and so may be subheadings or may begin another chapter."""


class Doubts(NamedTuple):
    stops: list[Doubt]
    """Where a later chapter probably begins, so that reading stops. At most one for each chapter, in order."""
    subheadings: list[Line]
    """The other lines that look like titles. Reading goes on past them, with a warning."""


def find_doubts(text: str, headings: Sequence[Heading], lines: Sequence[Line], listed: Collection[str]) -> Doubts:
    """`listed` are the titles in the table of contents."""
    chapters = _chapters(text, headings, lines)
    usual_gap = _usual_gap(with_role(headings, "chapter"), lines)
    closing_title = _closing_title(chapters)
    numbers = [chapter.heading.label.number for chapter in chapters]
    doubts = Doubts(stops=[], subheadings=[])
    for index, chapter in enumerate(chapters):
        number, upcoming = numbers[index], numbers[index + 1 : index + 3]
        if index == 0 and chapter.heading.is_unnumbered and upcoming[:1] == [2]:
            doubt = _suspect_heading(chapter, missing=1) or _after_first_paragraph(text, chapter, missing=1)
        elif number is not None and _skips(number, upcoming):
            doubt = _suspect_heading(chapter, number + 1) or _after_first_paragraph(text, chapter, number + 1)
        elif number is not None and upcoming[:1] == [None] and _skips(number, upcoming[1:]):
            doubt = _suspect_heading(chapter, number + 1)  # with none, the unnumbered chapter is the missing one
        else:
            is_last = not upcoming or upcoming[0] == 1
            doubt = _later_number(number, chapter.lines, is_last)
            if not chapter.heading.level:
                doubt = _earlier(doubt, _lone_title(chapter.lines, usual_gap, listed if is_last else ()))
        for line in chapter.titles:
            if line is closing_title or names_unnumbered_chapter(line.text):
                doubt = _earlier(doubt, Doubt(line.start, _ANOTHER, line.text))
            if not doubt or line.start != doubt.position:
                doubts.subheadings.append(line)
        if doubt:
            doubts.stops.append(doubt)
    return doubts


def _earlier(one: Doubt | None, other: Doubt | None) -> Doubt | None:
    if one and other:
        return other if other.position < one.position else one
    return one or other


def _chapters(text: str, headings: Sequence[Heading], lines: Sequence[Line]) -> list[_Chapter]:
    outer = with_role(headings, "title", "matter", "part", "chapter")
    ends = [*starts_of(outer[1:]), len(text)]
    chapters = []
    for heading, end in zip(outer, ends, strict=False):
        if heading.role == "chapter":
            inside = lines[index_from(lines, heading.end) : index_from(lines, end)]
            chapters.append(_Chapter(heading, end, inside, _titles(text, heading, inside)))
    return chapters


def _titles(text: str, chapter: Heading, inside: Sequence[Line]) -> list[Line]:
    """The lines after the chapter's first words that look like titles.

    They need blank lines round them only if the chapter's own heading has one under it.
    """
    needs_blank_lines = not _TEXT_ON_NEXT_LINE.match(text, chapter.end)
    titles: list[Line] = []
    end_of_heading = chapter.end
    for line in inside:
        stands_out = line.opens_paragraph and is_capitalized(line.text) and not line.runs_on
        is_apart = line.is_alone or (stands_out and not needs_blank_lines)
        if not is_apart or not is_worded_like_title(line):
            continue
        if titles or has_words(text, end_of_heading, line.start):
            titles.append(line)
        else:
            end_of_heading = line.end  # it is a subtitle
    return titles


def _closing_title(chapters: Sequence[_Chapter]) -> Line | None:
    """The book's first subheading, if it is after the last guessed number and in capitals as that heading is.

    A book with no other subheadings is more likely to close with an unnumbered chapter.
    """
    numbered = [chapter for chapter in chapters if chapter.heading.label.head]
    if len(numbered) < 2:
        return None
    last = numbered[-1]
    for chapter in numbered[:-1]:
        if chapter.titles:
            return None
    if last.heading.level or not last.titles:
        return None
    title = last.titles[0]
    return title if title.text.isupper() and last.heading.name.isupper() else None


def _usual_gap(chapters: Sequence[Heading], lines: Sequence[Line]) -> int:
    """The median number of blank lines above the headings that were guessed from the text."""
    gaps = []
    for chapter in chapters:
        index = index_from(lines, chapter.start)
        if not chapter.level and index < len(lines) and lines[index].start == chapter.start:
            gaps.append(lines[index].gap_above)
    return median_high(gaps) if gaps else 0


def _skips(number: int, upcoming: Sequence[int | None]) -> bool:
    """Whether the next number is missing, and not just misprinted."""
    if not upcoming or upcoming[0] is None or upcoming[0] <= number + 1:
        return False
    return list(upcoming[1:]) != [number + 2]


def _suspect_heading(chapter: _Chapter, missing: int) -> Doubt | None:
    """The first line that could be the heading of the chapter whose number is missing."""
    for line in chapter.lines:
        if line.label.number == missing or could_be_title(line):
            return Doubt(
                line.start, f"No heading was found for chapter {missing}, but a line looks like one", line.text
            )
    return None


def _after_first_paragraph(text: str, chapter: _Chapter, missing: int) -> Doubt | None:
    """With no sign of where the missing chapter begins, only the first paragraph of this one is safe."""
    if chapter.heading.level:
        return None  # the file marks its chapters, and has no such one
    paragraph = _FIRST_PARAGRAPH.match(text, chapter.heading.end, chapter.end)
    position = paragraph.end() if paragraph else chapter.heading.end
    reason = f"No heading was found for chapter {missing}, which may begin anywhere after the first paragraph"
    return Doubt(position, f"{reason} of the one before")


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
