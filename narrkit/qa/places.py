"""Finds the place in a long story that a question names: a chapter, the beginning, the end or an introduction."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from narrkit.core.interfaces import SHORT_PASSAGE, Reader
from narrkit.core.progress import log
from narrkit.core.records import Answer, Heading, Question, Span
from narrkit.documents.structure.labels import Label, read_label
from narrkit.qa.evidence import around, overlaps, within
from narrkit.qa.sliding_window import fits_whole, has_long_context
from narrkit.text.index import is_general
from narrkit.text.names import cast_of, is_name
from narrkit.text.sentences import sentences
from narrkit.text.words import WORD, content_words, words

_DIVISION = "chapter|ch|scene|stave|canto|volume|vol|book|part|act"
_NUMBER_LAST = re.compile(rf"\b(?:{_DIVISION})\b", re.IGNORECASE)
_NUMBER_FIRST = re.compile(rf"\bthe ([\w-]+) ({_DIVISION})\b", re.IGNORECASE)
_LEADS_THERE = re.compile(r"(?:^|[,:] |\b(?:in|of|during|about|is|does|describe|summari[sz]e) )$", re.IGNORECASE)
"""What stands before a place, and not before "book two" in "Why did he book two rooms?"."""
_ANOTHER_NUMBER = re.compile(r"(?: (?:and|or|to|through) | ?[-–] ?)(.+)", re.IGNORECASE)

_END_WORDS = "end ending finish conclude"
_BEGINNING_WORDS = "begin beginning start"
_EDGE_LENGTH = 1500

_WHO_IS = re.compile(r"who(?: is| was|['’]s) (?P<name>(?:\w+[. -]+){0,3}\w+)\W*", re.IGNORECASE)
_INTRODUCTION_LENGTH = 1000


@dataclass(frozen=True)
class Place:
    """A part of a story, and a question as it is asked of that part alone."""

    span: Span
    question: Question
    is_sure: bool = True
    """If not, the story has no such place or several, and the answer is only a guess."""
    wants_description: bool = False
    """If so, a bare name is no answer."""

    def in_story(self, answer: Answer) -> Answer:
        """An answer from this place, at the whole story's offsets."""
        moved = answer.with_spans(lambda spans: tuple(within(self.span, span) for span in spans))
        is_a_guess = not self.is_sure or (self.wants_description and is_name(answer.text))
        return replace(moved, found=False) if is_a_guess else moved


class _Mention(NamedTuple):
    """Words of a question that name a chapter or a part. The label of the last one has no number."""

    start: int
    end: int
    label: Label


def place_of(question: Question, reader: Reader) -> Place | None:
    """Where to read, or None if that is anywhere in the story."""
    story = Span.of(question.passage, 0, len(question.passage))
    headings = [heading for heading in question.headings if isinstance(heading, Heading)]
    chapter = _chapter(question, story, headings)
    if chapter:
        return _edge(chapter, reader) or chapter
    narrative = _without_matter(story, headings)
    return _edge(Place(narrative, question), reader) or _introduction(question, narrative, reader)


def _introduction(question: Question, narrative: Span, reader: Reader) -> Place | None:
    """For "Who is Mr. Voss?", the sentences around the first mention. A long-context reader gets its usual passages."""
    asked = _WHO_IS.fullmatch(question.text.strip())
    if not asked or question.choices or has_long_context(reader, question.without_references()):
        return None
    mention = _first_mention(asked["name"], narrative, question)
    if not mention:
        return None
    start = max(mention.start - _INTRODUCTION_LENGTH, narrative.start)
    end = min(mention.end + _INTRODUCTION_LENGTH, narrative.end)
    span = around(mention, Span.of(question.passage, start, end), _INTRODUCTION_LENGTH)
    narrowed = replace(question, passage=span.text, headings=(), reference_spans=())
    return Place(span, narrowed, wants_description=True)


def _first_mention(name: str, narrative: Span, question: Question) -> Span | None:
    """Where the name first stands outside a heading, if it is one of the story's names."""
    if words(name)[-1] not in cast_of(question.passage).mentions:
        return None
    pattern = r"[.\s-]+".join(WORD.findall(name))
    for match in re.finditer(rf"\b{pattern}\b", narrative.text, re.IGNORECASE):
        mention = within(narrative, Span(*match.span(), match[0]))
        if is_name(mention.text) and not overlaps(mention, question.headings):
            return mention
    return None


def _chapter(question: Question, story: Span, headings: Sequence[Heading]) -> Place | None:
    mentions = [mention for mention in _mentions(question.text) if _has_such(headings, mention.label)]
    if not _name_one_place(question.text, mentions):
        return None

    matching = list(headings)
    for label in sorted((mention.label for mention in mentions), key=lambda label: not label.is_part):
        matching = _headings_of(label, matching)
    start, end = mentions[0].start, mentions[-1].end
    if not matching or len({heading.part_number for heading in matching}) > 1:
        problem = "more than one {}. Name its part too" if matching else "no {} in what is read"
        log.warning("The story has %s.", problem.format(question.text[start:end]))
        return Place(story, question, is_sure=False)
    following = next((heading.start for heading in headings if heading.start > matching[-1].start), story.end)
    span = Span.of(story.text, matching[0].start, following)
    text = f"{question.text[:start]}the story{question.text[end:]}"
    return Place(span, replace(question, text=text, passage=span.text, headings=(), reference_spans=()))


def _mentions(question: str) -> list[_Mention]:
    """Such as "chapter 34", "Book II" and "the third act", in order."""
    mentions = []
    for match in _NUMBER_LAST.finditer(question):
        label = read_label(question[match.start() :])
        if label.word:
            mentions.append(_Mention(match.start(), match.start() + len(label.head), label))
    for match in _NUMBER_FIRST.finditer(question):
        label = read_label(f"{match[2]} {match[1].lower().replace('final', 'last')}")
        if label.word and label.is_number_only:
            mentions.append(_Mention(match.start(), match.end(), label))
    return sorted(mentions, key=lambda mention: mention.start)


def _has_such(headings: Sequence[Heading], label: Label) -> bool:
    """Whether the story has divisions of that name. Any that are counted are chapters."""
    if label.word == "chapter":
        return any(heading.chapter_number for heading in headings)
    return any(read_label(heading.text).word == label.word for heading in headings)


def _name_one_place(question: str, mentions: Sequence[_Mention]) -> bool:
    """False of "after chapter 2" and "in chapter 2 or 3". A chapter and its part are one place."""
    kinds = {mention.label.is_part for mention in mentions}
    if not mentions or len(kinds) < len(mentions):
        return False
    following = _ANOTHER_NUMBER.match(question, mentions[-1].end)
    is_a_range = following is not None and bool(read_label(f"chapter {following[1]}").word)
    return bool(_LEADS_THERE.search(question[: mentions[0].start])) and not is_a_range


def _headings_of(label: Label, headings: Sequence[Heading]) -> list[Heading]:
    """The headings in the chapter or part that a label names."""

    def number_of(heading: Heading) -> int | None:
        return heading.part_number if label.is_part else heading.chapter_number

    numbered = [heading for heading in headings if number_of(heading) is not None]
    if label.number is not None or not numbered:
        return [heading for heading in numbered if number_of(heading) == label.number]
    last = numbered[-1]
    return [one for one in numbered if (number_of(one), one.part_number) == (number_of(last), last.part_number)]


def _without_matter(story: Span, headings: Sequence[Heading]) -> Span:
    own = [heading for heading in headings if heading.chapter and not heading.is_matter]
    if not own:
        return story
    end = next((one.start for one in headings if one.is_matter and one.start > own[-1].start), story.end)
    first_is_headed = (own[0].chapter_number or 1) == 1
    return Span.of(story.text, own[0].start if first_is_headed else 0, end)


def _edge(place: Place, reader: Reader) -> Place | None:
    """The place's last or first sentences, for a question that asks only how it ends or begins."""
    question, text = place.question.without_references(), place.span.text
    asks_for_end = bool(content_words(question.text) & content_words(_END_WORDS))
    asks_for_beginning = bool(content_words(question.text) & content_words(_BEGINNING_WORDS))
    if not is_general(question.text) or asks_for_end == asks_for_beginning or fits_whole(reader, question):
        return None
    length = SHORT_PASSAGE if has_long_context(reader, replace(question, passage=text)) else _EDGE_LENGTH
    if asks_for_end:
        cut = max(len(text) - length, 0)
        starts = [cut + sentence.start for sentence in sentences(text[cut:])]
        edge = Span.of(text, starts[1] if cut and len(starts) > 1 else cut, len(text))
    else:
        ends = [sentence.end for sentence in sentences(text[:length])]
        edge = Span.of(text, 0, ends[-2] if len(ends) > 1 else min(length, len(text)))
    narrowed = replace(place.question, passage=edge.text, headings=(), reference_spans=())
    return Place(within(place.span, edge), narrowed, place.is_sure)
