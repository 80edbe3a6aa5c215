"""A book's tree of parts, chapters and sections, with its front and back matter."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Literal, TypeVar

from narrkit.documents.document import Document, Heading, Range, counted_chapters, starts_of, with_role
from narrkit.documents.gutenberg import find_producers_notes, find_volumes
from narrkit.documents.structure.contents import find_contents, names_contents
from narrkit.documents.structure.doubts import Doubts, find_doubts
from narrkit.documents.structure.guessing import page_numbers
from narrkit.documents.structure.headings import find_headings
from narrkit.documents.structure.labels import Label, count_steps, title_key
from narrkit.documents.structure.lines import Line, find_lines
from narrkit.documents.structure.order import put_in_order

Kind = Literal["front", "part", "chapter", "section", "back"]
Placed = TypeVar("Placed", Line, Heading)


@dataclass(eq=False)
class Division:
    """A node of the tree. It runs from its heading's start to `end`, over all the divisions inside it."""

    kind: Kind
    heading: Heading
    label: Label
    parent: "Division | None" = field(repr=False)
    end: int
    children: list["Division"] = field(default_factory=list, repr=False)
    number: int | None = None
    """As printed or, where the chapters have only titles, as counted."""
    name: str = ""
    """The heading, after that of its part where it would be unclear alone."""
    key: str = ""
    """The shortest `until` that means this division and no other."""

    @property
    def start(self) -> int:
        return self.heading.start

    def ancestors(self) -> Iterator["Division"]:
        parent = self.parent
        while parent:
            yield parent
            parent = parent.parent


@dataclass
class Outline:
    divisions: list[Division]
    """In reading order."""
    left_out: list[Range]
    """What is not story: licences, producers' notes and tables of contents. In order, and none overlap."""
    page_numbers: list[Range]
    doubts: Doubts
    by_looks: bool
    """Whether the chapters are only lines that look like titles."""

    @property
    def chapters(self) -> list[Division]:
        return of_kind(self.divisions, "chapter")


def of_kind(divisions: Iterable[Division], *kinds: Kind) -> list[Division]:
    return [division for division in divisions if division.kind in kinds]


def find_outline(document: Document) -> Outline:
    text = document.text
    volumes = find_volumes(text)
    left_out = gaps(volumes, len(text))
    lines: list[Line] = []
    for volume in volumes:
        left_out += find_producers_notes(text, volume)
        lines += find_lines(text, volume)
    lines = _outside(lines, left_out)
    contents = find_contents(text, lines, document.headings)
    left_out = merged([*left_out, *contents.ranges, *document.left_out])
    marked = []
    for heading in _outside(document.headings, left_out):
        if not names_contents(heading.name):
            marked.append(heading)
    lines = _outside(lines, left_out + _ranges_of(marked))
    pages = _ranges_of(page_numbers(lines))
    lines = _outside(lines, pages)

    text = _blanked(text, left_out)  # a heading with only contents under it heads nothing
    found = find_headings(text, marked, lines, contents.titles)
    headings = put_in_order(text, found.headings, volumes, lines)
    divisions = _nest(headings, len(text))
    _number(of_kind(divisions, "chapter"))
    _name(divisions)
    doubts = find_doubts(text, headings, lines, contents.titles)
    return Outline(divisions, left_out, pages, doubts, found.by_looks)


def merged(ranges: Iterable[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1].end:
            joined[-1] = Range(joined[-1].start, max(joined[-1].end, end))
        elif start < end:
            joined.append(Range(start, end))
    return joined


def gaps(ranges: Sequence[Range], length: int) -> list[Range]:
    """The parts of a text of that length that lie outside the ranges, which must be in order."""
    between = []
    for before, after in pairwise([Range(0, 0), *ranges, Range(length, length)]):
        end = min(after.start, length)
        if before.end < end:
            between.append(Range(before.end, end))
    return between


def _ranges_of(items: Iterable[Placed]) -> list[Range]:
    return [Range(item.start, item.end) for item in items]


def _blanked(text: str, ranges: Sequence[Range]) -> str:
    pieces, position = [], 0
    for start, end in ranges:
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _outside(items: Iterable[Placed], ranges: Iterable[Range]) -> list[Placed]:
    """The lines or headings that start in none of the ranges."""
    edges = list(chain.from_iterable(merged(ranges)))
    outside = []
    for item in items:
        edges_passed = bisect_right(edges, item.start)
        if edges_passed % 2 == 0:  # every range that has started has also ended
            outside.append(item)
    return outside


def _nest(headings: Sequence[Heading], length: int) -> list[Division]:
    """A division for each heading, in reading order. A story with no chapters has none."""
    if not with_role(headings, "chapter"):
        return []
    last_chapter = max(starts_of(counted_chapters(headings)), default=-1)
    ranks: dict[object, int] = {"volume": 0}  # of the kinds of part: the first to appear is the outermost
    divisions: list[Division] = []
    enclosing: list[Division] = []
    has_begun = False
    for heading in headings:
        label = heading.label
        if heading.role == "part":
            rank = ranks.setdefault(label.word or heading.level, len(ranks))
            while enclosing and (enclosing[-1].kind != "part" or _rank(enclosing[-1], ranks) >= rank):
                enclosing.pop().end = heading.start
        else:
            while enclosing and _closes(heading, enclosing[-1], is_last=heading.start > last_chapter):
                enclosing.pop().end = heading.start
        if heading.role in ("part", "chapter", "title"):
            has_begun = heading.role == "chapter" or heading.start > last_chapter
        kind: Kind = "back" if has_begun else "front"
        if heading.role in ("part", "chapter", "section"):
            kind = heading.role
        division = Division(kind, heading, label, enclosing[-1] if enclosing else None, end=length)
        if division.parent:
            division.parent.children.append(division)
        divisions.append(division)
        enclosing.append(division)
    return divisions


def _rank(part: Division, ranks: dict[object, int]) -> int:
    return ranks[part.label.word or part.heading.level]


def _closes(heading: Heading, division: Division, is_last: bool) -> bool:
    """Whether a heading other than a part's ends the division."""
    if heading.role == "section":
        return division.kind == "section" and not 0 < division.heading.level < heading.level
    return division.kind != "part" or is_last


def _number(chapters: Sequence[Division]) -> None:
    """Give the chapters their printed numbers or, if they have only titles, count them."""
    counted = [chapter for chapter in chapters if not chapter.heading.is_unnumbered]
    if not _have_printed_numbers(counted):
        for place, chapter in enumerate(counted, start=1):
            chapter.label = Label(title=chapter.heading.name)  # as "1984" is a title
            chapter.number = place
        return
    number = 0
    for chapter in counted:
        if chapter.label.head:
            # "Chapter the Last" has no number of its own.
            number = number + 1 if chapter.label.number is None else chapter.label.number
            chapter.number = number


def _have_printed_numbers(chapters: Sequence[Division]) -> bool:
    """Whether one has a word such as "Chapter", or a third of them have numbers and some of those count up."""
    numbered = []
    for chapter in chapters:
        if chapter.label.word:
            return True
        if chapter.label.head:
            numbered.append(chapter.label)
    return count_steps(numbered) > 0 and len(numbered) >= len(chapters) / 3


def _name(divisions: Sequence[Division]) -> None:
    """Give each a name and a key that tell it from the others."""
    for division in divisions:
        division.name = division.heading.name
        division.key = division.label.head or str(division.number or division.name)
    parts_and_chapters = of_kind(divisions, "part", "chapter")
    _prefix_with_parts(parts_and_chapters)
    _number_equal_keys(parts_and_chapters)


def _prefix_with_parts(divisions: Sequence[Division]) -> None:
    """Put the key of its part before a name or key that would be unclear alone."""
    keys: Counter[tuple[Kind, str]] = Counter()
    names: Counter[str] = Counter()
    repeated_kinds = set()
    for division in divisions:
        kind_and_key = (division.kind, title_key(division.key))
        if kind_and_key in keys:
            repeated_kinds.add(division.kind)
        keys[kind_and_key] += 1
        names[title_key(division.name)] += 1
    for division in divisions:
        if not division.parent:
            continue
        needs_part = division.kind in repeated_kinds and bool(division.label.head)
        if needs_part or names[title_key(division.name)] > 1:
            division.name = f"{division.parent.key}, {division.name}"
        if needs_part or keys[division.kind, title_key(division.key)] > 1:
            division.key = f"{division.parent.key}, {division.key}"


def _number_equal_keys(divisions: Sequence[Division]) -> None:
    """Two that are both "Chapter 2" become "Chapter 2 (1)" and "Chapter 2 (2)"."""
    by_key = defaultdict(list)
    for division in divisions:
        by_key[title_key(division.key)].append(division)
    for alike in by_key.values():
        if len(alike) > 1:
            for place, division in enumerate(alike, start=1):
                division.key += f" ({place})"
