"""Guesses headings from the text, for what a file does not mark."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from itertools import chain, pairwise

from narrkit.documents.document import Heading, Role
from narrkit.documents.structure.labels import (
    is_capitalized,
    names_matter,
    names_unnumbered_chapter,
    title_key,
)
from narrkit.documents.structure.lines import WIDE_GAP, Line, has_words, looks_like_title
from narrkit.documents.structure.roles import assign_roles

_THE_END = re.compile(r"(?:the end|finis)(?: of (?:the )?(?:\w+ )?(?:vol|volume|book|part)\b.*)?")
_SECTION_NUMBER = re.compile(r"\d+\.\d")
_MOST_TITLE_WORDS = 10


def as_heading(line: Line, role: Role | None = None, level: int = 0) -> Heading:
    return Heading(line.start, line.end, line.text.strip("_*#= "), level, role)


def numbered_headings(text: str, lines: Sequence[Line]) -> list[Heading]:
    """The parts, and the chapters that have a word such as "Chapter" or else a number that counts up."""
    worded = [line for line in lines if line.label.word and _is_plainly_heading(line)]
    parts = [as_heading(line, "part") for line in worded if line.label.is_part]
    chapters = [as_heading(line, "chapter") for line in worded if not line.label.is_part]
    if not any(chapter.label.word == "chapter" for chapter in chapters):
        counted = _counted_headings(text, lines, parts)
        chapters = counted if len(counted) > len(chapters) or len(chapters) == 1 else chapters
    headings = sorted(parts + chapters, key=lambda heading: heading.start)
    missed = missed_chapters(lines, headings)
    if not chapters and len(missed) < 2:
        return headings
    return sorted(headings + missed, key=lambda heading: heading.start)


def missed_chapters(lines: Sequence[Line], headings: Sequence[Heading]) -> list[Heading]:
    """The less plain headings, such as "Chapter 3 in which a goat is lost", that have the very number that is due."""
    upcoming = deque(heading for heading in headings if heading.role in ("part", "chapter"))
    numbers = deque(heading.label.number for heading in upcoming if heading.role == "chapter")
    has_numbers = any(numbers)
    taken = {heading.start for heading in headings}
    missed = []
    last_number, last_stray, may_restart = 0, None, False
    for line in lines:
        while upcoming and upcoming[0].start <= line.start:
            may_restart = upcoming.popleft().role == "part"
            if not may_restart:
                last_number = numbers.popleft() or last_number
        number = line.label.number
        if number is None or line.label.is_part or line.start in taken:
            continue
        following = numbers[0] if numbers else None
        is_due = number != following and (number == last_number + 1 or (number == 1 and may_restart))
        fills_gap = following is not None and following > number
        could_be_list_item = line.label.is_bare and (not has_numbers or last_stray == number - 1)
        if is_due and not could_be_list_item and _could_be_missed_heading(line, fills_gap):
            missed.append(as_heading(line, "chapter"))
            last_number, may_restart = number, False
        elif line.label.is_bare:
            last_stray = number
    return missed


def _could_be_missed_heading(line: Line, fills_gap: bool) -> bool:
    """Less is asked of a line whose number is missing between two chapters."""
    if line.label.word:
        return line.label.word == "chapter" and (fills_gap or (line.opens_paragraph and not is_sentence(line)))
    return _could_be_numbered_heading(line) and (fills_gap or (line.is_alone and line.label.number != 1))


def named_headings(lines: Sequence[Line]) -> list[Heading]:
    """The likes of "Preface", "Epilogue" and "Notes"."""
    headings = []
    for line in lines:
        stands_out = line.is_alone or (line.opens_paragraph and is_capitalized(line.text) and not line.runs_on)
        if not stands_out or not looks_like_title(line.text.rstrip(":.")):
            continue
        if names_unnumbered_chapter(line.text) or title_key(line.text) == "conclusion":
            headings.append(as_heading(line, "chapter"))
        elif names_matter(line.text):
            headings.append(as_heading(line, "matter"))
    return headings


def titled_headings(text: str, lines: Sequence[Line], listed: Collection[str]) -> list[Heading]:
    """For a book with no numbered chapters: the titles that its contents list, or else the lines that look like one."""
    titles = [line for line in lines if title_key(line.label.title) in listed and line.opens_paragraph]
    titles = [line for line in titles if line.label.title and not line.runs_on]
    if len(titles) < 2:
        titles = _most_prominent(text, [line for line in lines if could_be_title(line)])
    headings = {line.start: as_heading(line, level=2) for line in titles}
    for heading in named_headings(lines):
        headings[heading.start] = Heading(heading.start, heading.end, heading.name, level=2)
    for line in lines:
        if line.label.is_part and _is_plainly_heading(line):
            headings[line.start] = as_heading(line, level=1)
    return [headings[start] for start in sorted(headings)]


def could_be_title(line: Line) -> bool:
    if not line.is_alone or line.is_introduced or not looks_like_title(line.text) or is_the_end(line):
        return False
    if _SECTION_NUMBER.match(line.text):
        return False
    is_speech = line.text[0] in "\"“'‘"
    return not is_speech and not line.text.endswith((",", ":")) and len(line.text.split()) <= _MOST_TITLE_WORDS


def is_the_end(line: Line) -> bool:
    return line.is_alone and bool(_THE_END.fullmatch(title_key(line.text)))


def page_numbers(lines: Sequence[Line]) -> list[Line]:
    """Numbers alone on their lines that count up and often break into a sentence."""
    numbers = [
        line for line in lines if line.label.numerals == "arabic" and line.label.is_bare and not line.label.title
    ]
    counting: dict[int, Line] = {}
    for earlier, later in pairwise(numbers):
        if later.label.number == (earlier.label.number or 0) + 1:
            counting |= {earlier.start: earlier, later.start: later}
    breaking = sum(line.interrupts and line.runs_on for line in counting.values())
    return list(counting.values()) if breaking > len(counting) / 4 else []


def _is_plainly_heading(line: Line) -> bool:
    label = line.label
    if line.text[0].islower():
        return line.is_alone and not label.title
    if not label.title:
        ends_sentence = line.text.endswith((".", ",")) and not line.text.isupper()
        return line.opens_paragraph or not (ends_sentence or line.runs_on)
    if not line.opens_paragraph:
        return label.word == "chapter" and is_capitalized(line.text) and not line.runs_on
    if label.word == "chapter":
        return label.is_punctuated or looks_like_title(label.title)
    return looks_like_title(label.title) and (line.gap_below > 0 or not line.runs_on)


def is_sentence(line: Line) -> bool:
    if re.match(r"(?:in which|wherein|containing|which)\b", line.label.title):
        return False
    return line.runs_on or line.text.endswith((".", "!", "?", '"', "”"))


def _could_be_numbered_heading(line: Line) -> bool:
    label = line.label
    if not line.opens_paragraph or (line.runs_on and line.gap_below == 0) or line.text[0] in "[{":
        return False
    if not label.title:
        return not (label.numerals == "spelt" and line.text.endswith(".") and not line.text.isupper())
    if label.is_punctuated and (line.is_alone or (label.numerals == "roman" and line.gap_above > 0)):
        return label.numerals != "spelt" or looks_like_title(label.title)
    return looks_like_title(label.title) or (line.is_alone and is_capitalized(label.title))


def _counted_headings(text: str, lines: Sequence[Line], parts: Sequence[Heading]) -> list[Heading]:
    """The chapters whose numbers stand bare, as "IV" or "4. The Mill" do, and any parts numbered in another style."""
    styles = defaultdict(list)
    for line in lines:
        if line.label.is_bare and _could_be_numbered_heading(line):
            styles[line.label.numerals, bool(line.label.title)].append(line)
    series = [_runs(_without_lists(text, alike), len(parts)) for alike in styles.values()]
    series = [runs for runs in series if runs]
    if not series:
        return []
    main = max(series, key=lambda runs: _likeness_to_chapters(runs, len(parts)))
    chapters = [as_heading(line, "chapter") for line in chain.from_iterable(main)]
    above_chapter = {above.start for above, below in pairwise(lines) if not has_words(text, above.end, below.start)}
    for runs in series:
        outer = list(chain.from_iterable(runs))
        if len(main) == 1 and len(outer) < len(chapters) and all(line.start in above_chapter for line in outer):
            return chapters + [as_heading(line, "part") for line in outer]
    return chapters


def _likeness_to_chapters(runs: Sequence[Sequence[Line]], parts: int) -> float:
    """Sections start again in each chapter, and a numbered list covers little of the book."""
    covered = runs[-1][-1].start - runs[0][0].start
    unexplained_runs = max(len(runs) - parts, 1)
    return covered / unexplained_runs**2


def _without_lists(text: str, lines: Sequence[Line]) -> list[Line]:
    """The items of a list have nothing between them."""
    items: set[int] = set()
    for earlier, later in pairwise(lines):
        counts_on = later.label.number == (earlier.label.number or 0) + 1
        if counts_on and not has_words(text, earlier.end, later.start):
            items.update((earlier.start, later.start))
    return [line for line in lines if line.start not in items]


def _runs(lines: Sequence[Line], parts: int) -> list[list[Line]]:
    """The runs that count up from one, with at most one number missing at a step."""
    numbers = [line.label.number or 0 for line in lines]
    runs: list[list[Line]] = []
    last = 0
    for index, (line, number) in enumerate(zip(lines, numbers, strict=True)):
        upcoming = numbers[index + 1 : index + 4]
        skips_one = number == last + 2 and last + 1 not in upcoming
        if number == 1 and (not runs or parts or upcoming[:1] == [2]):
            runs.append([line])
        elif runs and (number == last + 1 or skips_one):
            runs[-1].append(line)
        elif len(runs) > 1 and number == (runs[-2][-1].label.number or 0) + 1:
            runs.pop()  # it lay inside a chapter
            runs[-1].append(line)
        elif not runs and number == 2 and upcoming[:1] == [3]:
            runs.append([line])
        else:
            continue
        last = number
    if not parts:
        runs = [run for run in runs if len(run) > 1]
    return runs if sum(map(len, runs)) > 1 else []


def _most_prominent(text: str, titles: list[Line]) -> list[Line]:
    """Subheadings are told from chapters' titles if they stand out less than the first of those does."""
    roles = assign_roles(text, [as_heading(line, level=2) for line in titles])
    starts = [heading.start for heading in roles if heading.is_counted_chapter]
    chapters = [line for line in titles if starts and line.start >= starts[0]]
    if chapters and chapters[0].text.isupper():
        capitals = [line for line in chapters if line.text.isupper()]
        chapters = capitals if len(capitals) > 1 else chapters
    if chapters and chapters[0].gap_above >= WIDE_GAP:
        spaced = [line for line in chapters if line.gap_above >= WIDE_GAP]
        chapters = spaced if len(spaced) > 1 else chapters
    return [line for line in titles if not starts or line.start < starts[0]] + chapters
