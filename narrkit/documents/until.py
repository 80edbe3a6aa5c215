"""Decides how much of a book is read for `--until` and `--until-text`."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.document import Range, gaps
from narrkit.documents.structure.lines import has_words, lines_between
from narrkit.documents.structure.lookup import look_up
from narrkit.documents.structure.outline import Outline, of_kind
from narrkit.documents.structure.tree import Division, flattened

GUESSED = "Some of the story's headings are only lines that look like titles, so its chapters are a guess."
ALTERNATIVES = 'give your place with --until 40% or with --until-text "the last words that you read".'

_PERCENTAGE = re.compile(r"\s*(-?\d+(?:[.,]\d+)?) ?(?:%|per ?cent)\s*")
_SENTENCE_END = re.compile(r"[.!?…][\"”’'»)_*]*(?=\s)|\S(?=[^\S\n]*\n\s*\n)")
_MAX_SENTENCE_LENGTH = 2000
_MAX_CHOICES = 6


def find_cut(outline: Outline, until: str, why_no_chapters: str = "") -> int:
    """The offset at which a percentage or the named chapter ends. Where that is in doubt, an earlier one."""
    percentage = _PERCENTAGE.fullmatch(until)
    if percentage:
        return _cut_at_percentage(outline, float(percentage[1].replace(",", ".")))
    if not outline.chapters:
        problem = f"The story has no chapter headings, so it cannot be read until '{until}'. {why_no_chapters}"
        raise InputError(f"{problem.strip()} Instead, {ALTERNATIVES}")
    found = look_up(outline, until)
    if len(found) != 1:
        raise InputError(f"{_list_choices(found, until, outline)} Or {ALTERNATIVES}")
    named = found[0]
    if not has_words(outline.text, named.heading.end, named.end):
        raise InputError(f"There is no text under the heading '{until}'. Name a chapter, or {ALTERNATIVES}")
    if outline.is_guessed:
        log.warning("%s Check them with `narrkit chapters`.", GUESSED)
    return _end_of(named, until, outline)


def find_start(outline: Outline, start: str) -> int:
    """The offset of a percentage, or at which the named chapter starts."""
    percentage = _PERCENTAGE.fullmatch(start)
    if percentage:
        share = float(percentage[1].replace(",", "."))
        if not 0 <= share < 100:
            raise InputError(f"--from {start} is out of range. Give one from 0% to 99%.")
        return _cut_at_percentage(outline, share) if share else 0
    if not outline.chapters:
        raise InputError(f"The story has no chapter headings, so none is '{start}'. Give a place such as --from 40%.")
    found = look_up(outline, start)
    if len(found) != 1:
        raise InputError(f"{_list_choices(found, start, outline)} Or give a place such as --from 40%.")
    return found[0].start


def find_words(passage: str, wanted: str) -> int:
    """The offset after the one place that has those words, whatever their letter case, spacing and punctuation."""
    letters = re.findall(r"[^\W_]", unicodedata.normalize("NFKC", wanted))
    if not letters:
        raise InputError("--until-text has no words. Give the last words that you read, or use --until 40%.")
    pattern = r"[\W_]*+".join(letters)
    matches = list(islice(re.finditer(rf"(?<![^\W_])(?=({pattern}(?![^\W_])[^\w\s]*))", passage, re.IGNORECASE), 2))
    if not matches:
        raise InputError(f"The story does not have the words '{wanted}'. Copy a few words exactly, or use --until 40%.")
    if len(matches) > 1:
        raise InputError(f"The story has the words '{wanted}' more than once. Give more words, or use --until 40%.")
    return matches[0].end(1)


def matter_before(outline: Outline, cut: int) -> list[Range]:
    """The front matter and notes before the cut, which may tell the ending. Any that the cut is in stays."""
    matter = [Range(one.start, one.end) for one in of_kind(outline.divisions, "front", "back")]
    if outline.starts_at_heading:
        matter.append(Range(0, outline.divisions[0].start))
    return [one for one in matter if one.end < cut]


def _cut_at_percentage(outline: Outline, percentage: float) -> int:
    """A reader's device may count the whole file or the story alone, so the earlier of the two places is taken."""
    if not 0 < percentage <= 100:
        raise InputError(f"--until {percentage:g}% is out of range. Give one from 1% to 100%, or use --until-text.")
    text = outline.text
    matter = matter_before(outline, len(text) + 1)
    story = [one for one in gaps([*outline.left_out, *matter], len(text)) if has_words(text, *one)]
    start, end = (story[0].start, story[-1].end) if story else (0, len(text))
    place = int(min(len(text) * percentage / 100, start + (end - start) * percentage / 100))
    if place >= end:
        return end
    window = max(place - _MAX_SENTENCE_LENGTH, start)
    ends = [match.end() for match in _SENTENCE_END.finditer(text, window, place + 2) if match.end() <= place]
    ends = ends or [match.start() for match in re.compile(r"\s").finditer(text, window, place + 1)]
    if not ends or not has_words(text, start, ends[-1]):
        raise InputError(f"The story has not begun at {percentage:g}% of the file. Give more, or use --until-text.")
    return ends[-1]


def _end_of(named: Division, until: str, outline: Outline) -> int:
    """Its end, or the first line before that which may begin something new."""
    last = [named, *of_kind(flattened(named.children), "chapter")][-1]
    stops = lines_between(outline.stops, last.heading.end, last.end)
    if not named.heading.is_marked:  # a title straight above one of a part's chapters may be the next part's
        earlier = lines_between(outline.stops, named.start, last.start)
        stops = [*(line for line in earlier if not line.heads_text), *stops]
    if (last in outline.before_missing and not stops) or (named is not last and named in outline.before_missing):
        raise InputError(f"The heading after '{until}' was not found, so its end is unknown. Instead, {ALTERNATIVES}")
    if not stops:
        return last.end
    unread = len(outline.text[stops[0].start : named.end].split())
    message = "Something new may begin inside '%s', so reading stops there, %s words early. To read on, %s"
    log.warning(message, until, f"{unread:,}", ALTERNATIVES)
    return stops[0].start


def _list_choices(found: Sequence[Division], until: str, outline: Outline) -> str:
    """What to say instead. It gives no title but the first, since a later one may tell what happens."""
    choices = found or [chapter for chapter in outline.chapters if chapter.number] or outline.chapters
    keys = [f"'{_key(one)}'" for one in choices if one is choices[0] or _has_only_numbers(one)]
    if len(keys) > _MAX_CHOICES:
        keys = [*keys[: _MAX_CHOICES - 2], "...", keys[-1]]
    problem = "More than one chapter" if found else "No chapter"
    return f"{problem} is '{until}'. Name one as `narrkit chapters` lists it, such as {', '.join(keys)}."


def _key(division: Division) -> str:
    if division.kind == "section" and division.parent:
        return f"{_key(division.parent)}, {division.key}"
    return division.key


def _has_only_numbers(division: Division) -> bool:
    return division.key.isdigit() or all(one.label.head for one in (division, *division.ancestors()))
