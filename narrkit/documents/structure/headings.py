"""Settles a story's headings: the file's own, and guesses from the text where the file says nothing."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from narrkit.documents.document import Heading, counted_chapters, in_order, starts_of, with_role
from narrkit.documents.structure import guessing
from narrkit.documents.structure.labels import is_capitalized, joined_name
from narrkit.documents.structure.lines import Line, has_words, index_from, looks_like_title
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
    starts = set(starts_of(own))
    lines = [line for line in lines if line.start not in starts]
    own_chapters = counted_chapters(own)
    guessed = guessing.numbered_headings(text, lines)
    guessed_chapters = counted_chapters(guessed)
    if _are_chapters_unmarked(guessed_chapters, own_chapters):
        headings = _reassign_marked(text, guessed, own) + guessed + guessing.named_headings(lines)
    elif own_chapters:
        headings = own + _unmarked_headings(text, own, guessed, lines)
    else:
        parts = with_role(own + guessed, "part")
        titled = assign_roles(text, in_order([*marked, *guessing.titled_headings(text, lines, listed)]))
        if len(counted_chapters(titled)) > max(len(parts), 1):
            return Found(titled, by_looks=not listed)
        headings = own + guessed + guessing.named_headings(lines)
    return Found(_with_titles_below(text, in_order(headings), lines))


def _are_chapters_unmarked(guessed: Sequence[Heading], own: Sequence[Heading]) -> bool:
    """Whether the chapters are in the text, and the file marks only a title, parts or subheadings."""
    if not guessed or not own:
        return bool(guessed)
    if len(guessed) < 2 or any(heading.label.word for heading in own):
        return False
    are_own_numbered = sum(heading.label.is_bare for heading in own) > len(own) / 2
    before_first = _count_before(own, guessed[0])
    if not guessed[0].label.word:
        return not are_own_numbered and not before_first
    before_last = _count_before(own, guessed[-1])
    lie_in_one_chapter = len(own) > 1 and 0 < before_first == before_last
    return not lie_in_one_chapter


def _count_before(headings: Sequence[Heading], other: Heading) -> int:
    return sum(heading.start < other.start for heading in headings)


def _reassign_marked(text: str, guessed: Sequence[Heading], own: Sequence[Heading]) -> list[Heading]:
    """The file's headings, in the roles that are left for them beside chapters that it does not mark."""
    starts = starts_of(guessed)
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


def _unmarked_headings(
    text: str, own: Sequence[Heading], guessed: Sequence[Heading], lines: Sequence[Line]
) -> list[Heading]:
    """The headings that were left as plain paragraphs in a file that marks its chapters."""
    chapters = counted_chapters(own)
    starts = starts_of(chapters)
    unmarked = []
    for part in with_role(_with_titles_below(text, guessed, lines), "part"):
        if _stands_above(text, part, starts):
            unmarked.append(part)
    if any(heading.label.head for heading in chapters):
        unmarked += guessing.missed_chapters(lines, in_order([*own, *unmarked]))
    for heading in guessing.named_headings(lines):
        if heading.start < starts[0] or heading.start > own[-1].start:
            unmarked.append(heading)
    return unmarked


def _with_numbers_above(text: str, marked: Sequence[Heading], lines: Sequence[Line]) -> list[Heading]:
    """A marked title may have its number in a plain line above it."""
    headings = []
    for heading in marked:
        index = index_from(lines, heading.start) - 1
        if index >= 0 and not heading.label.head:
            above = lines[index]
            is_number = above.label.is_number_only and not above.label.is_part
            if (is_number or _APPENDIX.fullmatch(above.text)) and not has_words(text, above.end, heading.start):
                heading = replace(heading, start=above.start, name=joined_name(above.text, heading.name))
        headings.append(heading)
    return headings


def _with_titles_below(text: str, headings: Sequence[Heading], lines: Sequence[Line]) -> list[Heading]:
    """A number takes the title on the next line, and a title that was wrapped takes its rest."""
    complete: list[Heading] = []
    for heading, following in pairwise([*headings, Heading(len(text), len(text), "")]):
        if complete and heading.start < complete[-1].end:
            continue
        label = heading.label
        index = index_from(lines, heading.end)
        if label.is_number_only and index < len(lines):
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
    if line.label.word or line.label.is_number_only:
        return False
    return looks_like_title(line.text) and (line.gap_below > 0 or is_capitalized(line.text))
