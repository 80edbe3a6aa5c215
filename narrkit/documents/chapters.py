"""Finds a story's chapters by their headings."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from narrkit.core.errors import InputError
from narrkit.core.records import Span
from narrkit.text.words import words

_ONES = words(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
_VALUES = {word: value for value, word in enumerate(_ONES, 1)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}

_SPELT = "|".join(sorted(_VALUES, key=len, reverse=True))
_NUMBER = rf"\d{{1,4}}|(?=[ivxlc])c{{0,3}}(?:xc|xl|l?x{{0,3}})(?:ix|iv|v?i{{0,3}})|(?:{_SPELT})(?:[- ](?:{_SPELT}))?"
_CHAPTER = re.compile(rf"(?:(?:chapter|stave|letter) )?({_NUMBER})(?![\w'’])", re.IGNORECASE)
_DIVISION = re.compile(rf"(?:book|part|volume|act) (?:{_NUMBER})(?!\w)", re.IGNORECASE)
_NAMED = re.compile(
    rf"(?=[A-Z])(?i:(?:chapter|stave|letter|book|part|volume|act) (?:{_NUMBER})|prologue|epilogue)"
    r"(?:\.?|\s*[.:–—-]+\s*\S.*| [A-Z“\"].*)"
)
_BARE_NUMBER = re.compile(r"(?:\d{1,3}|[IVXLC]+)\.?")
_LINE = re.compile(r"[^\r\n]+")
_LONGEST_HEADING = 100


def find_chapters(text: str, start: int, end: int, marked: Collection[str]) -> list[Span]:
    """The headings between those offsets, each with its `chapter`. `marked` are the lines that the file calls so."""
    lines = (line for line in _LINE.finditer(text, start, end) if len(line[0]) <= 2 * _LONGEST_HEADING)
    short = [Span(line.start(), line.end(), " ".join(line[0].split())) for line in lines]
    named = [line for line in short if line.text in marked or _is_named(text, line)]
    numbered = [line for line in short if _BARE_NUMBER.fullmatch(line.text)]
    headings = _without_contents(text, named if len(named) > 1 else _counting(numbered) or named)
    if len(headings) == 1 and not _NAMED.fullmatch(headings[0].text):
        return []  # a title
    repeats, division, chapters = Counter(heading.text for heading in headings), "", []
    for heading in headings:
        division = heading.text if _DIVISION.match(heading.text) else division
        is_unclear = repeats[heading.text] > 1 and division not in ("", heading.text)
        chapters.append(replace(heading, chapter=f"{division}, {heading.text}" if is_unclear else heading.text))
    return chapters


def following(chapters: Sequence[Span], wanted: str) -> Span | None:
    """The heading after the chapter with that number or title; None if it is the last."""
    if not chapters:
        raise InputError(
            f"The story has no chapter headings, so it cannot be read until '{wanted}'. Leave out --until."
        )
    named = _named(chapters, words(wanted)) or _numbered(chapters, wanted) or _titled(chapters, words(wanted))
    if len(named) != 1:
        listed = [f"'{chapters[index].chapter}'" for index in named or range(len(chapters))]
        choices = ", ".join(listed if len(listed) <= 6 else [*listed[:4], "...", listed[-1]])
        raise InputError(f"{'More than one' if named else 'No'} chapter is '{wanted}'. Give one of: {choices}.")
    later = chapters[named[0] + 1 :]
    if _DIVISION.match(chapters[named[0]].text):
        later = [heading for heading in later if _DIVISION.match(heading.text)]
    return later[0] if later else None


def _is_named(text: str, line: Span) -> bool:
    if len(line.text) > _LONGEST_HEADING or not _NAMED.fullmatch(line.text):
        return False
    # A wrapped line of prose may open with "Part one.", but then it goes on from the line before.
    before = text[max(line.start - 80, 0) : line.start]
    goes_on = re.search(r"[a-z,][^\S\r\n]*(?:\r\n|\r|\n)\Z", before) and not line.text.lower().startswith("chapter")
    return not goes_on


def _counting(lines: list[Span]) -> list[Span]:
    """Numbers on lines of their own are headings only if they count up from one."""
    counted: list[Span] = []
    for line in lines:
        if _number(line.text) == len(counted) + 1:
            counted.append(line)
    return counted if len(counted) > 1 else []


def _without_contents(text: str, headings: list[Span]) -> list[Span]:
    """A table of contents is a run of headings with hardly a word between them, each of which comes again."""
    last = {_key(heading): index for index, heading in enumerate(headings)}
    kept, listing = [], False
    for index, heading in enumerate(headings):
        is_empty = index + 1 < len(headings) and not words(text[heading.end : headings[index + 1].start][:200])
        comes_again = last[_key(heading)] > index
        # The last entry may have a preface after it, and is told from the first chapter by its number.
        closes_list = listing and _number(heading.text) != 1
        listing = is_empty and comes_again and not _DIVISION.match(heading.text)
        if not (comes_again and (is_empty or closes_list)):
            kept.append(heading)
    return kept


def _key(heading: Span) -> object:
    return _number(heading.text) or tuple(words(heading.text)[: 2 if _DIVISION.match(heading.text) else None])


def _named(chapters: Sequence[Span], wanted: list[str]) -> list[int]:
    return [index for index, heading in enumerate(chapters) if words(str(heading.chapter)) == wanted]


def _numbered(chapters: Sequence[Span], wanted: str) -> list[int]:
    if not _CHAPTER.fullmatch(wanted.strip(" .")):
        return []
    numbers = [_number(heading.text) for heading in chapters]
    if not any(numbers):  # then they are counted, after any title that has nothing under it
        is_titled = len(chapters) > 1 and chapters[1].start - chapters[0].end < _LONGEST_HEADING
        numbers = [place + 1 - is_titled for place in range(len(chapters))]
    return [index for index, number in enumerate(numbers) if number == _number(wanted.strip())]


def _titled(chapters: Sequence[Span], wanted: list[str]) -> list[int]:
    phrase = f" {' '.join(wanted)} "
    return [index for index, heading in enumerate(chapters) if phrase in f" {' '.join(words(str(heading.chapter)))} "]


def _number(heading: str) -> int | None:
    match = _CHAPTER.match(heading)
    # "I Meet the Miller" and "Two Brothers" are titles.
    if not match or (match.start(1) == 0 and not match[1].isdigit() and heading[match.end() :][:1] == " "):
        return None
    parts = words(match[1])
    if parts[0].isdigit() or parts[0] in _VALUES:
        return sum(_VALUES.get(part) or int(part) for part in parts)
    values = [_ROMAN[letter] for letter in parts[0]]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
