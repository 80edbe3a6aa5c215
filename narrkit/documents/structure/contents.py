"""Finds tables of contents and lists of illustrations, which tell what is to come."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from narrkit.documents.document import Heading, Range
from narrkit.documents.structure.labels import Label, names_matter, names_unnumbered_chapter, read_label, title_key
from narrkit.documents.structure.lines import WIDE_GAP, Line, has_words

_CONTENTS = re.compile(r"(?:(?:table|list) of )?(?:contents|chapters)(?: (?:of )?(?:the )?(?:vol|book|part).*)?|toc")
_ILLUSTRATIONS = re.compile(r"(?:list of (?:the )?)?illustrations(?: (?:to|in|of) .*)?|list of (?:plates|figures|maps)")
_PAGE_NUMBER = re.compile(r"(?<=[^\s.·…_])(?:[ .·…_]{2,}(?:\d{1,4}|[ivxl]{1,7})| \d{1,4})$")
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n|\Z")
_WIDE_GAP = re.compile(r"(?:\n[^\S\n]*){4}")
_LONGEST_ASIDE = 120
"""In characters between two entries: column heads, or the rest of a wrapped title."""
_LONGEST_SUMMARY = 1500
_LONGEST_FRONT = 20_000
_LONGEST_LIST_OF_ILLUSTRATIONS = 8000


class Entry(NamedTuple):
    """A line as a table of contents would mean it."""

    label: Label
    title: str
    has_page_number: bool

    @property
    def number(self) -> tuple[str, int] | None:
        if self.label.number is None:
            return None
        return self.label.word if self.label.is_part else "", self.label.number


@dataclass
class Contents:
    ranges: list[Range] = field(default_factory=list)
    titles: set[str] = field(default_factory=set)
    """The `title_key` of each entry."""


def find_contents(text: str, lines: Sequence[Line], marked: Sequence[Heading]) -> Contents:
    return _Search(text, lines, marked).run()


def names_contents(heading: str) -> bool:
    return bool(_CONTENTS.fullmatch(title_key(heading)))


def _entry(line: Line) -> Entry:
    page_number = _PAGE_NUMBER.search(line.label.title)
    label = read_label(_PAGE_NUMBER.sub("", line.text)) if page_number else line.label
    return Entry(label, title_key(label.title), bool(page_number))


class _Search:
    """An entry is known by its page number, or by the heading that repeats it. The first repeat ends the table."""

    def __init__(self, text: str, lines: Sequence[Line], marked: Sequence[Heading]) -> None:
        self._text, self._lines = text, lines
        self._entries = [_entry(line) for line in lines]
        self._marked = {heading.start for heading in marked}
        self._titles = Counter(entry.title for entry in self._entries if entry.title)
        self._numbers = Counter(entry.number for entry in self._entries)
        self._last_heading: dict[str, int] = {}
        for heading in marked:
            title = title_key(read_label(heading.name).title)
            self._last_heading[title] = heading.start
            if heading.start == heading.end:
                self._titles[title] += 1
        for index, line in enumerate(lines):
            if line.label.word or (line.is_alone and self._heads_prose(index)):
                self._last_heading[self._entries[index].title] = line.start
        self._last_heading.pop("", None)

    def run(self) -> Contents:
        contents = Contents()
        for index, line in enumerate(self._lines):
            if contents.ranges and line.start < contents.ranges[-1].end:
                continue
            if line.opens_paragraph and _ILLUSTRATIONS.fullmatch(title_key(line.text)):
                contents.ranges.append(Range(line.start, self._end_of_illustrations(index)))
                continue
            is_headed = names_contents(line.text) or title_key(line.text) == "index"
            if not is_headed and not self._opens_list(index):
                continue
            listed = self._listed(index + 1 if is_headed else index, line.start if not is_headed else line.end)
            if listed:
                contents.ranges.append(Range(line.start, self._end_of_table(listed)))
                contents.titles.update(self._entries[place].title for place in listed)
            elif names_contents(line.text) and line.is_alone:
                contents.ranges.append(Range(line.start, line.end))
        return contents

    def _opens_list(self, index: int) -> bool:
        """Whether a table with no heading of its own begins here."""
        if not self._is_next_to_previous(index + 1) or self._lines[index].start in self._marked:
            return False
        first, second = self._entries[index : index + 2]
        if first.label.is_part and first.label.number == 1 and self._numbers[first.number] > 1:
            return not second.label.is_part and self._opens_list(index + 1)
        if first.label.word and first.label.word == second.label.word:
            return (first.label.number, second.label.number) == (1, 2) and self._numbers[second.number] > 1
        after = self._lines[index + 1].start
        is_in_front = after - self._lines[0].start < _LONGEST_FRONT and not self._lines[index + 1].is_wrapped
        return is_in_front and all(self._last_heading.get(entry.title, 0) > after for entry in (first, second))

    def _listed(self, first: int, position: int) -> list[int]:
        """The lines that are entries of the table that begins there."""
        listed: list[int] = []
        seen: set[object] = set()
        numbered: Entry | None = None
        last_chapter = 0
        for index in range(first, len(self._lines)):
            line, entry = self._lines[index], self._entries[index]
            if line.start - position > _LONGEST_SUMMARY or _ILLUSTRATIONS.fullmatch(title_key(line.text)):
                break
            if line.start in self._marked and self._heads_prose(index):
                break
            is_chapter = entry.number is not None and not entry.label.is_part
            starts_again = entry.label.number == 1 and numbered is not None and numbered.label.is_part
            counts_on = is_chapter and bool(listed) and (entry.label.number == last_chapter + 1 or starts_again)
            counts_on = counts_on and numbered is not None
            if self._is_page_number(index, listed) and not counts_on:
                position = line.end
                continue
            if not counts_on and self._is_repeat(index, seen):
                break
            if not (counts_on or self._is_entry(index)):
                if entry.label.word or (self._names_matter(index) and self._heads_prose(index)):
                    break
                continue
            aside = " ".join(self._text[position : line.start].split())
            if len(aside) > _LONGEST_ASIDE and not (counts_on or entry.has_page_number):
                break
            listed.append(index)
            seen.update(filter(None, (entry.number, entry.title)))
            position = line.end
            numbered = entry if entry.number else numbered
            last_chapter = (entry.label.number or 0) if is_chapter else last_chapter
        return self._without_title_page(listed)

    def _without_title_page(self, listed: list[int]) -> list[int]:
        """The book's title is often said again after the table, further down than an entry would be."""
        if len(listed) < 3:
            return listed
        usual_gap = max(self._lines[listed[1]].gap_above, WIDE_GAP - 1)
        end = len(listed)
        for place in range(len(listed) - 1, 1, -1):
            entry = self._entries[listed[place]]
            if entry.number or entry.has_page_number:
                break
            if self._lines[listed[place]].gap_above > usual_gap:
                end = place
        return listed[:end]

    def _is_entry(self, index: int) -> bool:
        entry = self._entries[index]
        if entry.has_page_number or self._titles[entry.title] > 1:
            return True
        if entry.number:
            return self._numbers[entry.number] > 1
        return self._names_matter(index) and not self._heads_prose(index)

    def _is_repeat(self, index: int, seen: set[object]) -> bool:
        entry = self._entries[index]
        if entry.has_page_number or not (entry.number in seen or (not entry.number and entry.title in seen)):
            return False
        if entry.number or not self._is_next_to_previous(index + 1):
            return bool(entry.number) or (self._heads_prose(index) and self._lines[index].gap_above > 0)
        following = self._entries[index + 1]  # two chapters may have one title
        return self._lines[index].start in self._marked or following.title in seen

    def _is_page_number(self, index: int, listed: list[int]) -> bool:
        """Whether it is a table's cell that holds the page number of the entry before."""
        line = self._lines[index]
        if not (line.text.isdigit() and listed and self._is_next_to_previous(index)):
            return False
        return line.start not in self._marked and (line.text != "1" or len(listed) == 1)

    def _names_matter(self, index: int) -> bool:
        wording = self._entries[index].label.title
        return names_matter(wording) or names_unnumbered_chapter(wording)

    def _heads_prose(self, index: int) -> bool:
        if not self._is_next_to_previous(index + 1):
            return has_words(self._text, self._lines[index].end, len(self._text))
        below = self._lines[index + 1]
        return below.is_wrapped and not below.label.head

    def _is_next_to_previous(self, index: int) -> bool:
        if index >= len(self._lines):
            return False
        return not has_words(self._text, self._lines[index - 1].end, self._lines[index].start)

    def _end_of_table(self, listed: list[int]) -> int:
        last = listed[-1]
        end = self._lines[last].end
        summaries = sum(not self._is_next_to_previous(index) for index in listed[1:])
        if summaries > (len(listed) - 1) / 2 and self._heads_prose(last):
            summary_start = end + len(self._text[end : end + 99]) - len(self._text[end : end + 99].lstrip())
            return self._end_of_paragraph(summary_start, self._next_heading(last))
        if self._lines[last].gap_below == 0 and self._lines[listed[0]].gap_above > 0:
            paragraph_end = self._end_of_paragraph(end, self._next_heading(last))
            return paragraph_end if paragraph_end - end <= _LONGEST_ASIDE else end
        titles_apart = sum(later - earlier > 1 for earlier, later in itertools.pairwise(listed))
        has_title_below = titles_apart > len(listed) / 2 and self._is_next_to_previous(last + 1)
        return min(self._lines[last + 1].end, self._next_heading(last)) if has_title_below else end

    def _end_of_illustrations(self, index: int) -> int:
        """At the next heading or wide gap. If neither is near, what follows may be the story."""
        start = self._lines[index].end
        limit = start + _LONGEST_LIST_OF_ILLUSTRATIONS
        end = self._next_heading(index)
        gap = _WIDE_GAP.search(self._text, min(start + 20, end), min(end, limit))
        end = gap.start() if gap else end
        return end if end < min(limit, len(self._text)) else start

    def _next_heading(self, index: int) -> int:
        limit = self._lines[index].end + _LONGEST_LIST_OF_ILLUSTRATIONS
        for later in range(index + 1, len(self._lines)):
            line, entry = self._lines[later], self._entries[later]
            if line.start > limit:
                return line.start
            is_named = entry.label.word or self._names_matter(later) or names_contents(line.text)
            is_first = entry.label.number == 1 and line.is_alone
            if line.start in self._marked or ((is_named or is_first) and not entry.has_page_number):
                return line.start
        return len(self._text)

    def _end_of_paragraph(self, start: int, limit: int) -> int:
        found = _PARAGRAPH_END.search(self._text, min(start, limit), limit)
        return found.start() if found else limit
