"""Reads a PDF, with its bookmarks."""

import io
import itertools
import logging
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.document import Document, Heading
from narrkit.documents.hyphens import Hyphens
from narrkit.documents.limits import MOST_PAGES, check_length
from narrkit.documents.pages import PrintedLine, remove_page_numbers, remove_running_heads
from narrkit.documents.structure.labels import read_label, title_key

_PARAGRAPH_GAP = 1.4
"""Times the usual distance between lines."""
_SMALL_TYPE = 0.8
_MOST_TITLE_LINES = 4
_PAGE_NUMBERS_ON_TOP = "The numbers at the top of its pages may be page numbers, so they were not taken for chapters."


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    height: float | None
    """Above the foot of the page."""


class _Fragment(NamedTuple):
    text: str
    height: float
    size: float


def read_pdf(data: bytes, path: Path) -> Document:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    pdf = PdfReader(io.BytesIO(data))
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise InputError(f"{path} is locked with a password. Save a copy without one.")
    if len(pdf.pages) > MOST_PAGES:
        raise InputError(f"{path} has more than the limit of {MOST_PAGES:,} pages. Split it.")
    pages, length = [], 0
    for page in pdf.pages:
        pages.append(_printed_lines(page))
        length += sum(len(line.text) for line in pages[-1])
        check_length(length, path)
    bookmarks = sorted(_bookmarks(pdf, pdf.outline), key=lambda bookmark: bookmark.page)
    for bookmark in bookmarks:
        for line in _title_lines(bookmark, pages[bookmark.page]):
            line.is_bookmarked = True
    had_numbers_on_top = remove_page_numbers(pages)
    remove_running_heads(pages)
    _check_for_scans(pdf, pages, path)
    _join_broken_words([line for page in pages for line in page])
    text = _lay_out(pages)
    headings = sorted((_heading(bookmark, pages, len(text)) for bookmark in bookmarks), key=lambda one: one.start)
    return Document(text, tuple(headings), why_no_chapters=_PAGE_NUMBERS_ON_TOP if had_numbers_on_top else "")


def _printed_lines(page: Any) -> list[PrintedLine]:
    fragments: list[_Fragment] = []

    def note(text: str, page_matrix: list[float], text_matrix: list[float], _font: object, size: float) -> None:
        height = text_matrix[4] * page_matrix[1] + text_matrix[5] * page_matrix[3] + page_matrix[5]
        scale = math.hypot(*text_matrix[2:4]) * math.hypot(*page_matrix[2:4])
        fragments.extend(_Fragment(piece.strip(), height, size * scale) for piece in text.split("\n") if piece.strip())

    lines: list[PrintedLine] = []
    written = page.extract_text(visitor_text=note).split("\n")
    fragments.reverse()
    for text in filter(str.strip, written):
        own, position = [], 0
        while fragments and fragments[-1].text in text[position:]:
            position = text.index(fragments[-1].text, position) + len(fragments[-1].text)
            own.append(fragments.pop())
        main = max(own, key=lambda fragment: len(fragment.text), default=_Fragment("", math.nan, math.nan))
        lines.append(PrintedLine(_without_note_marks(text, own, main).strip(), main.height, main.size))
    return lines


def _without_note_marks(text: str, fragments: Sequence[_Fragment], main: _Fragment) -> str:
    """A mark is a small raised number after a word."""
    position = 0
    for fragment in fragments:
        start = text.index(fragment.text, position)
        position = start + len(fragment.text)
        is_raised = fragment.size < _SMALL_TYPE * main.size and fragment.height > main.height
        if is_raised and fragment.text.isdigit() and text[:start].strip():
            before = text[:start].rstrip()
            text, position = before + text[position:], len(before)
    return text


def _bookmarks(pdf: Any, outline: Sequence[Any], level: int = 1) -> Iterator[Bookmark]:
    for item in outline:
        if isinstance(item, list):
            yield from _bookmarks(pdf, item, level + 1)
            continue
        title, page = " ".join(str(item.title or "").replace("\0", "").split()), pdf.get_destination_page_number(item)
        if title and page is not None and 0 <= page < len(pdf.pages) and not re.fullmatch(r"(?i)page \d+", title):
            yield Bookmark(title, level, page, float(item.top) if isinstance(item.top, int | float) else None)


def _check_for_scans(pdf: Any, pages: Sequence[list[PrintedLine]], path: Path) -> None:
    if not any(pages):
        raise InputError(f"{path} has no text, so it is probably scanned. Run it through OCR first.")
    scans = [index + 1 for index, page in enumerate(pages) if not page and pdf.pages[index].images]
    if scans:
        message = "%d pages of %s are pictures, such as page %d. Words in them are not read."
        log.warning(message, len(scans), path, scans[0])


def _join_broken_words(lines: Sequence[PrintedLine]) -> None:
    """Move the second half of a hyphenated word up to its first."""
    hyphens = Hyphens("\n".join(line.text for line in lines))
    for line, below in itertools.pairwise(lines):
        if not re.search(r"[^\W\d_][-\u00ad\u2010]$", line.text[-2:]) or not below.text[0].islower():
            continue
        rest, _, others = below.text.partition(" ")
        if others and (line.text[-1] == "\u00ad" or hyphens.breaks_word(line.text[:-1], rest)):
            line.text, below.text = line.text[:-1] + rest, others.lstrip()


def _lay_out(pages: Sequence[list[PrintedLine]]) -> str:
    """The text, with a blank line wherever the page has a gap or a change of type. Each line learns its offset."""
    distances = []
    for page in pages:
        distances += [above.height - line.height for above, line in itertools.pairwise(page)]
    usual = median([distance for distance in distances if distance > 0] or [math.inf])
    pieces: list[str] = []
    length, above = 0, None
    for page in pages:
        for line in page:
            if above:
                has_gap = line is not page[0] and above.height - line.height > _PARAGRAPH_GAP * usual
                is_apart = has_gap or abs(line.size - above.size) > 0.1 * line.size
                pieces.append("\n\n" if is_apart and not line.text[0].islower() else "\n")
                length += len(pieces[-1])
            line.start = length
            pieces.append(line.text)
            length += len(line.text)
            above = line
    return "".join(pieces)


def _heading(bookmark: Bookmark, pages: Sequence[list[PrintedLine]], length: int) -> Heading:
    """At the bookmark's title if the page has it, and otherwise at the place that it points to."""
    page = pages[bookmark.page]
    title = _title_lines(bookmark, page)
    if title:
        return Heading(title[0].start, title[-1].start + len(title[-1].text), bookmark.title, bookmark.level)
    below = [line for line in page if bookmark.height is None or not line.height > bookmark.height + 1]
    later = (pages[index][0] for index in range(bookmark.page + 1, len(pages)) if pages[index])
    first = below[0] if below else next(later, None)
    start = first.start if first else length
    label = read_label(first.text if first else "")
    is_number = first and label.word and not label.title and not read_label(bookmark.title).head
    start += len(first.text) if first and is_number else 0  # it is then joined to the title
    return Heading(start, start, bookmark.title, bookmark.level)


def _title_lines(bookmark: Bookmark, page: Sequence[PrintedLine]) -> list[PrintedLine]:
    """The lines that print the bookmark's title, or its number. Of several, those nearest to where it points."""
    label = read_label(bookmark.title)
    wordings = {title_key(bookmark.title), title_key(label.title)} - {""}
    found: list[list[PrintedLine]] = []
    for index, line in enumerate(page):
        printed = read_label(line.text)
        has_number = label.head and printed.number == label.number and printed.is_part == label.is_part
        matches = [page[index : index + 1]] if has_number and printed.word and not printed.title else []
        for end in range(index + 1, min(index + _MOST_TITLE_LINES, len(page)) + 1):
            wording = " ".join(one.text for one in page[index:end])
            if title_key(wording) in wordings or title_key(read_label(wording).title) in wordings:
                matches.append(page[index:end])
                break
        if matches and not (found and line in found[-1]):
            found.append(list(matches[-1]))
    height = bookmark.height
    if height is None:
        return max(found, key=lambda lines: lines[0].size, default=[])
    below = [lines for lines in found if not lines[0].height > height + lines[0].size] or found
    return max(below, key=lambda lines: lines[0].size, default=[])
