"""Settles a story's headings: the file's own, and guesses from the text where the file says nothing."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from narrkit.documents.document import Heading
from narrkit.documents.structure import guessing
from narrkit.documents.structure.labels import is_capitalized, joined_name
from narrkit.documents.structure.lines import Line, has_words, looks_like_title
from narrkit.documents.structure.roles import assign_roles

_WRAPPED_REST = re.compile(r"[^\S\r\n]*\r?\n([^\r\n]{0,80}\S)(?=[^\S\r\n]*\r?\n[^\S\r\n]*\r?\n)")
_WRAPPED_WIDTH = 55
_APPENDIX = re.compile(r"appendix \w{1,4}\.?", re.IGNORECASE)


@dataclass
class Found:
    headings: list[Heading]
    by_looks: bool = False
    """Whether the chapters are only lines that look like titles."""


def find_headings(text: str, marked: Sequence[Heading], lines: Sequence[Line], listed: Collection[str]) -> Found:
    """`lines` are those outside the `marked` headings, and `listed` the titles in the table of contents."""
    own = assign_roles(text, _with_numbers_above(text, marked, lines))
    starts = {heading.start for heading in own}
    lines = [line for line in lines if line.start not in starts]
    own_chapters = counted_chapters(own)
    guessed = guessing.numbered_headings(text, lines)
    guessed_chapters = counted_chapters(guessed)
    if _outweighs(guessed_chapters, own_chapters):
        headings = _around(text, guessed, own) + guessed + guessing.named_headings(lines)
    elif own_chapters:
        headings = own + _forgotten(text, own, guessed, lines)
    else:
        parts = [heading for heading in own + guessed if heading.role == "part"]
        titled = assign_roles(text, in_order([*marked, *guessing.titled_headings(text, lines, listed)]))
        if len(counted_chapters(titled)) > max(len(parts), 1):
            return Found(titled, by_looks=not listed)
        headings = own + guessed + guessing.named_headings(lines)
    return Found(_with_titles_below(text, in_order(headings), lines))


def counted_chapters(headings: Sequence[Heading]) -> list[Heading]:
    return [heading for heading in headings if heading.is_counted_chapter]


def in_order(headings: Sequence[Heading]) -> list[Heading]:
    return sorted(headings, key=lambda heading: heading.start)


def _outweighs(guessed: Sequence[Heading], own: Sequence[Heading]) -> bool:
    """Whether the chapters are in the text, and the file marks only a title, parts or subheadings."""
    if not guessed or not own:
        return bool(guessed)
    if len(guessed) < 2 or any(heading.label.word for heading in own):
        return False
    are_own_numbered = sum(heading.label.is_bare for heading in own) > len(own) / 2
    before_first = sum(heading.start < guessed[0].start for heading in own)
    if not guessed[0].label.word:
        return not are_own_numbered and not before_first
    before_last = sum(heading.start < guessed[-1].start for heading in own)
    lie_in_one_chapter = len(own) > 1 and 0 < before_first == before_last
    return not lie_in_one_chapter


def _around(text: str, guessed: Sequence[Heading], own: Sequence[Heading]) -> list[Heading]:
    """The file's headings, in the roles that are left for them beside chapters that it does not mark."""
    starts = [heading.start for heading in guessed]
    headings = []
    for heading in own:
        following = bisect_left(starts, heading.end)
        opens_part = _stands_above(text, heading, starts)
        is_counted = heading.is_counted_chapter
        if is_counted and opens_part:
            heading = replace(heading, role="part")
        elif is_counted or heading.role == "title":
            heading = replace(heading, role="section" if following else "title")
        headings.append(heading)
    return headings


def _stands_above(text: str, heading: Heading, starts: Sequence[int]) -> bool:
    """Whether one of the offsets comes straight after the heading."""
    following = bisect_left(starts, heading.end)
    return following < len(starts) and not has_words(text, heading.end, starts[following])


def _forgotten(text: str, own: Sequence[Heading], guessed: Sequence[Heading], lines: Sequence[Line]) -> list[Heading]:
    """The headings that were left as plain paragraphs in a file that marks its chapters."""
    chapters = counted_chapters(own)
    starts = [heading.start for heading in chapters]
    complete = _with_titles_below(text, guessed, lines)
    forgotten = [heading for heading in complete if heading.role == "part" and _stands_above(text, heading, starts)]
    if any(heading.label.head for heading in chapters):
        forgotten += guessing.missed_chapters(lines, in_order([*own, *forgotten]))
    for heading in guessing.named_headings(lines):
        if heading.start < starts[0] or heading.start > own[-1].start:
            forgotten.append(heading)
    return forgotten


def _with_numbers_above(text: str, marked: Sequence[Heading], lines: Sequence[Line]) -> list[Heading]:
    """A marked title may have its number in a plain line above it."""
    starts = [line.start for line in lines]
    headings = []
    for heading in marked:
        index = bisect_left(starts, heading.start) - 1
        if index >= 0 and not heading.label.head:
            above = lines[index]
            is_number = bool(above.label.head) and not above.label.title and not above.label.is_part
            if (is_number or _APPENDIX.fullmatch(above.text)) and not has_words(text, above.end, heading.start):
                heading = replace(heading, start=above.start, name=joined_name(above.text, heading.name))
        headings.append(heading)
    return headings


def _with_titles_below(text: str, headings: Sequence[Heading], lines: Sequence[Line]) -> list[Heading]:
    """A number takes the title on the next line, and a title that was wrapped takes its rest."""
    starts = [line.start for line in lines]
    complete: list[Heading] = []
    for heading, following in pairwise([*headings, Heading(len(text), len(text), "")]):
        if complete and heading.start < complete[-1].end:
            continue
        label = heading.label
        index = bisect_left(starts, heading.end)
        if label.head and not label.title and index < len(lines):
            below = lines[index]
            is_free = below.start < following.start or (not label.is_part and not following.label.head)
            if is_free and _is_title(below) and not has_words(text, heading.end, below.start):
                heading = replace(heading, end=below.end, name=joined_name(heading.name, below.text.strip("_*")))
        rest = _WRAPPED_REST.match(text, heading.end)
        if rest and not heading.level and len(heading.name) > _WRAPPED_WIDTH and rest.end() <= following.start:
            heading = replace(heading, end=rest.end(), name=f"{heading.name} {rest[1].strip()}")
        complete.append(heading)
    return complete


def _is_title(line: Line) -> bool:
    if line.label.word or (line.label.head and not line.label.title):
        return False
    return looks_like_title(line.text) and (line.gap_below > 0 or is_capitalized(line.text))
