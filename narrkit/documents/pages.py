"""Takes page numbers and running heads off printed pages."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from narrkit.documents.structure.labels import is_capitalized, read_label, title_key

_FOLIO = r"(?:\d{1,5}|[ivxl]{1,7})"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[(|·•~ ]*(?P<word>(?i:page|p\.) )?(?P<number>{_FOLIO})(?P<of> ?(?:of|/) ?\d+)?[-–—\])|·•~ ]*"
)
_NUMBER_AT_EDGE = re.compile(r"^(\d{1,5})(?!\d)|(?<!\d)(\d{1,5})$")
_LARGE_TYPE = 1.15
_LONGEST_HEAD = 100
_NEAR = 2
"""In pages: left and right ones may have different heads."""


@dataclass(eq=False)
class PrintedLine:
    text: str
    height: float
    """Above the foot of the page. NaN if it is not known."""
    size: float
    is_bookmarked: bool = False
    start: int = 0


Page = list[PrintedLine]


def remove_page_numbers(pages: Sequence[Page]) -> bool:
    """Remove the lines that hold only a page's number. Say whether they were bare numbers on top, like chapters'."""
    size = _body_size(pages)
    numbered_below = 0
    tops = {}
    for index, page in enumerate(pages):
        ordered = _from_the_top(page)
        for line in dict.fromkeys(ordered[-2:] + ordered[:2]):
            number = _PAGE_NUMBER.fullmatch(line.text)
            if not number or line.is_bookmarked or line.size > _LARGE_TYPE * size:
                continue
            is_last = line is ordered[-1]
            if is_last or number["word"] or number["of"] or (line is ordered[0] and number["number"].islower()):
                page.remove(line)
                numbered_below += is_last
            elif number["number"].isdigit():
                tops[line] = (index, int(number["number"]) - index)
    if numbered_below > len(pages) / 2:
        return False
    offsets = Counter(offset for _, offset in tops.values())
    enough = min(len(pages) / 2, 4)
    numbers = [(line, index) for line, (index, offset) in tops.items() if offsets[offset] > enough]
    for line, index in numbers:
        pages[index].remove(line)
    return len(numbers) > 1


def remove_running_heads(pages: Sequence[Page]) -> None:
    """Remove the lines that repeat at the top or foot of pages, unless the first is a chapter's heading."""
    size = _body_size(pages)
    for edge in (-1, 0, -1, 0):  # each may have two lines
        lines = {}
        for index, page in enumerate(pages):
            line = _from_the_top(page)[edge] if page else None
            if line and not line.is_bookmarked and not line.size > _LARGE_TYPE * size and _could_be_head(line.text):
                lines[index] = line
        repeating = _repeating(lines, len(pages))
        heads = _heads(pages, lines, repeating) if edge == 0 else _feet(pages, lines, repeating)
        for index in heads:
            pages[index].remove(lines[index])


def _body_size(pages: Sequence[Page]) -> float:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[round(line.size, 1) if line.size > 0 else 0] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0) or float("inf")


def _from_the_top(page: Page) -> Page:
    """A foot may be drawn first, and a head last."""
    is_placed = all(line.height == line.height for line in page)
    return sorted(page, key=lambda line: -line.height) if is_placed else list(page)


def _could_be_head(text: str) -> bool:
    is_sentence = text.rstrip("\"”’'").endswith((".", ",", "!", "?", "-")) and not is_capitalized(text)
    is_speech = text[0] in "\"“‘'" and not text.isupper()
    return len(text) <= _LONGEST_HEAD and not is_sentence and not is_speech and bool(title_key(text))


def _repeating(lines: dict[int, PrintedLine], pages: int) -> dict[int, str]:
    """The pages whose line has their number or is on a page nearby too, each with its wording less that number."""
    offsets = {}
    for index, line in lines.items():
        label = read_label(line.text)
        for number in _NUMBER_AT_EDGE.finditer(line.text):
            is_chapters = label.head and not label.title
            if not is_chapters:
                offsets[index, int(number[0]) - index] = line.text[: number.start()] + line.text[number.end() :]
    counts = Counter(offset for _, offset in offsets)
    wordings = {index: title_key(line.text) for index, line in lines.items()}
    numbered = set()
    for (index, offset), rest in offsets.items():
        if counts[offset] >= max(min(pages / 3, 4), 2):
            wordings[index] = title_key(rest)
            numbered.add(index)
    if len({wordings[index] for index in numbered}) == len(numbered):
        numbered = set()  # "1 The Ferry", "2 The Forge": chapters of a page each
    repeating = {}
    for index, wording in wordings.items():
        nearby = [wordings.get(other) for other in range(index - _NEAR, index + _NEAR + 1) if other != index]
        if index in numbered or wording in nearby:
            repeating[index] = wording
    return repeating


def _feet(pages: Sequence[Page], lines: dict[int, PrintedLine], repeating: dict[int, str]) -> list[int]:
    is_common = len(repeating) > len(pages) / 3
    return [
        index for index in repeating if is_common and len(pages[index]) > 1 and _stands_off(pages[index], lines[index])
    ]


def _heads(pages: Sequence[Page], lines: dict[int, PrintedLine], repeating: dict[int, str]) -> list[int]:
    places = defaultdict(list)
    for index, wording in repeating.items():
        places[wording].append(index)
    heads = []
    open_chapter: set[str] = set()
    for index, page in enumerate(pages):
        line = lines.get(index)
        others = [other for other in page if other is not line]
        if line and _stands_off(page, line):
            wording = repeating.get(index, line.text)
            own = _names(wording)
            same = places.get(wording, [])
            is_books = len(same) > 1 and same[-1] - same[0] >= max(len(pages) - 3, len(pages) / 2)
            is_books = is_books and not read_label(wording).word
            is_again = (
                any(index - _NEAR <= other < index for other in same[: same.index(index)][-1:]) if same else False
            )
            is_on_page = any(own & _names(other.text) for other in others if _is_heading(other))
            has_folio = index in repeating and wording != title_key(line.text) and not read_label(wording).word
            if is_books or has_folio or own & open_chapter or is_on_page or (is_again and not read_label(wording).word):
                heads.append(index)
                line = None
        open_chapter = _open_chapter(page if line else others, open_chapter)
    return heads


def _open_chapter(page: Page, earlier: set[str]) -> set[str]:
    """The number and title of the chapter that the page ends in."""
    names = earlier
    above = None
    for line in page:
        label = read_label(line.text)
        if above and not label.head and _could_be_head(line.text):
            names = names | _names(line.text)
        elif _is_heading(line):
            names = _names(line.text)
        above = line if label.word and not label.title else None
    return names


def _is_heading(line: PrintedLine) -> bool:
    return line.is_bookmarked or (
        bool(read_label(line.text).word) and line.text[0].isupper() and _could_be_head(line.text)
    )


def _names(heading: str) -> set[str]:
    """A heading's number and its title, either of which a running head may repeat."""
    label = read_label(heading)
    number = f"{label.word} {label.number}" if label.word else ""
    return {number, title_key(label.title)} - {""}


def _stands_off(page: Page, line: PrintedLine) -> bool:
    """Whether it is worded like a title, or set further from its neighbour than the page's lines are."""
    if is_capitalized(line.text) or read_label(line.text).word:
        return True
    heights = [one.height for one in _from_the_top(page)]
    distances = [above - below for above, below in itertools.pairwise(heights)]
    if len(distances) < 2:
        return line.text[0].isupper() and len(line.text.split()) <= 6
    own = distances[0] if line.height == heights[0] else distances[-1]
    return own > 1.3 * median(distances) or own > 1.3 * min(distances) > 0
