"""A book's tree of parts, chapters and sections, with its front and back matter."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Literal, TypeVar

from narrkit.documents.document import Document, Heading, Range
from narrkit.documents.gutenberg import find_producers_notes, find_volumes
from narrkit.documents.structure.contents import find_contents, names_contents
from narrkit.documents.structure.doubts import Doubt, find_doubts
from narrkit.documents.structure.guessing import page_numbers
from narrkit.documents.structure.headings import counted_chapters, find_headings
from narrkit.documents.structure.labels import Label, title_key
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
    doubts: list[Doubt]
    by_looks: bool

    @property
    def chapters(self) -> list[Division]:
        return [division for division in self.divisions if division.kind == "chapter"]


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
    marked = [heading for heading in _outside(document.headings, left_out) if not names_contents(heading.name)]
    lines = _outside(lines, left_out + [Range(heading.start, heading.end) for heading in marked])
    pages = [Range(line.start, line.end) for line in page_numbers(lines)]
    lines = _outside(lines, pages)

    text = _blanked(text, left_out)  # a heading with only contents under it heads nothing
    found = find_headings(text, marked, lines, contents.titles)
    headings = put_in_order(text, found.headings, volumes, lines)
    divisions = _nest(headings, len(text))
    _number([division for division in divisions if division.kind == "chapter"])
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
    """What ordered ranges leave of a text of that length."""
    edges = [Range(0, 0), *ranges, Range(length, length)]
    between = [Range(before.end, min(after.start, length)) for before, after in pairwise(edges)]
    return [gap for gap in between if gap.start < gap.end]


def _blanked(text: str, ranges: Sequence[Range]) -> str:
    pieces, position = [], 0
    for start, end in ranges:
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _outside(items: Iterable[Placed], ranges: Iterable[Range]) -> list[Placed]:
    edges = list(chain.from_iterable(merged(ranges)))  # inside a range, an odd number of them have been passed
    return [item for item in items if bisect_right(edges, item.start) % 2 == 0]


def _nest(headings: Sequence[Heading], length: int) -> list[Division]:
    last_chapter = max((heading.start for heading in counted_chapters(headings)), default=-1)
    if last_chapter < 0 and not any(heading.role == "chapter" for heading in headings):
        return []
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
    counted = [chapter for chapter in chapters if not chapter.heading.is_unnumbered]
    numbers = [chapter.label.number or 0 for chapter in counted if chapter.label.head]
    counts_up = any(later == earlier + 1 for earlier, later in pairwise(numbers)) and len(numbers) >= len(counted) / 3
    is_numbered = counts_up or any(chapter.label.word for chapter in counted)
    previous = 0
    for place, chapter in enumerate(counted, start=1):
        if not is_numbered:
            chapter.label = Label(title=chapter.heading.name)  # as "1984" is a title
            chapter.number = place
        elif chapter.label.head:
            is_called_last = chapter.label.number is None
            chapter.number = previous = previous + 1 if is_called_last else chapter.label.number or 0


def _name(divisions: Sequence[Division]) -> None:
    """Give each a name and a key, with those of its parts if the same would serve another."""
    for division in divisions:
        division.name = division.heading.name
        division.key = division.label.head or str(division.number or division.name)
    named = [division for division in divisions if division.kind in ("part", "chapter")]
    keys = Counter((division.kind, title_key(division.key)) for division in named)
    repeated_kinds = {kind for (kind, _), count in keys.items() if count > 1}
    names = Counter(title_key(division.name) for division in named)
    for division in named:
        needs_part = division.kind in repeated_kinds and bool(division.label.head)
        if division.parent and (needs_part or names[title_key(division.name)] > 1):
            division.name = f"{division.parent.key}, {division.name}"
        if division.parent and (needs_part or keys[division.kind, title_key(division.key)] > 1):
            division.key = f"{division.parent.key}, {division.key}"
    totals = Counter(title_key(division.key) for division in named)
    places: Counter[str] = Counter()
    for division in named:
        key = title_key(division.key)
        if totals[key] > 1:
            places[key] += 1
            division.key += f" ({places[key]})"
