"""Finds the place in a long story that a question names: a chapter, the beginning or the end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from narrkit.core.interfaces import SHORT_PASSAGE, Reader
from narrkit.core.progress import log
from narrkit.core.records import Answer, Heading, Question, Span
from narrkit.documents.structure.labels import read_label
from narrkit.qa.evidence import within
from narrkit.qa.sliding_window import fits_whole
from narrkit.text.index import is_general
from narrkit.text.sentences import sentences
from narrkit.text.words import content_words

_CHAPTER_WORDS = "chapter|ch|scene|stave|canto"
_PART_WORDS = "volume|vol|book|part|act"
_NUMBERED = re.compile(rf"\b(?:{_CHAPTER_WORDS}|{_PART_WORDS})\b", re.IGNORECASE)
_ORDINAL_FIRST = re.compile(rf"\bthe ([\w-]+) ({_CHAPTER_WORDS}|act|volume)\b", re.IGNORECASE)
_NAMES_NO_PLACE = re.compile(r"\b(?:an?|the|this|that|which|what|his|her|their) $", re.IGNORECASE)
"""What stands before "book" in "the book I read"."""
_LEADS_ELSEWHERE = re.compile(r"\b(?:after|before|between|by|from|since|than|till|to|until) $", re.IGNORECASE)

_END_WORDS = "end ending finish conclude"
_BEGINNING_WORDS = "begin beginning start"
_EDGE_LENGTH = 1500


@dataclass(frozen=True)
class Place:
    """A part of a story, and a question as it is asked of that part alone."""

    span: Span
    question: Question
    is_sure: bool = True
    """If not, the story has no such place or several, and the answer is only a guess."""

    def in_story(self, answer: Answer) -> Answer:
        """An answer from this place, at the whole story's offsets."""
        moved = answer.with_spans(lambda spans: tuple(within(self.span, span) for span in spans))
        return moved if self.is_sure else replace(moved, found=False)


class _Mention(NamedTuple):
    """Words of a question that name a chapter or a part. The last one has no `number`."""

    start: int
    end: int
    number: int | None
    is_part: bool


def place_of(question: Question, reader: Reader) -> Place | None:
    """Where to read, or None if that is anywhere in the story."""
    story = Span.of(question.passage, 0, len(question.passage))
    place = _chapter(question, story) or Place(story, question)
    place = _edge(place, reader) or place
    return None if place.span is story and place.is_sure else place


def _chapter(question: Question, story: Span) -> Place | None:
    headings = [heading for heading in question.headings if isinstance(heading, Heading)]
    mentions = [mention for mention in _mentions(question.text) if _numbers(headings, mention)]
    names_two_of_a_kind = len({mention.is_part for mention in mentions}) < len(mentions)
    if not mentions or names_two_of_a_kind or _LEADS_ELSEWHERE.search(question.text[: mentions[0].start]):
        return None

    matching = headings
    for mention in sorted(mentions, key=lambda mention: not mention.is_part):
        numbers = _numbers(matching, mention)
        wanted = mention.number if mention.number is not None or not numbers else numbers[-1]
        matching = [heading for heading in matching if _number_of(heading, mention) == wanted]
        if mention.number is None:  # the last of several with that number
            matching = [heading for heading in matching if heading.part_number == matching[-1].part_number]

    start, end = mentions[0].start, mentions[-1].end
    named = question.text[start:end]
    if not matching or len({heading.part_number for heading in matching}) > 1:
        problem = "more than one {}. Name its part too" if matching else "no {} in what is read"
        log.warning("The story has %s.", problem.format(named))
        return Place(story, question, is_sure=False)
    following = next((heading.start for heading in headings if heading.start > matching[-1].start), story.end)
    span = Span.of(story.text, matching[0].start, following)
    text = f"{question.text[:start]}the story{question.text[end:]}"
    return Place(span, replace(question, text=text, passage=span.text, headings=(), reference_spans=()))


def _mentions(question: str) -> list[_Mention]:
    """Such as "chapter 34", "Book II" and "the third act", in order."""
    mentions = []
    for match in _NUMBERED.finditer(question):
        label = read_label(question[match.start() :])
        if label.word and not _NAMES_NO_PLACE.search(question[: match.start()]):
            mentions.append(_Mention(match.start(), match.start() + len(label.head), label.number, label.is_part))
    for match in _ORDINAL_FIRST.finditer(question):
        label = read_label(f"{match[2]} {match[1].lower().replace('final', 'last')}")
        if label.word and label.is_number_only:
            mentions.append(_Mention(match.start(), match.end(), label.number, label.is_part))
    return sorted(mentions, key=lambda mention: mention.start)


def _number_of(heading: Heading, mention: _Mention) -> int | None:
    return heading.part_number if mention.is_part else heading.chapter_number


def _numbers(headings: Sequence[Heading], mention: _Mention) -> list[int]:
    """The headings' numbers of the kind that is mentioned."""
    return [number for heading in headings if (number := _number_of(heading, mention)) is not None]


def _edge(place: Place, reader: Reader) -> Place | None:
    """The place's last or first sentences, for a question that asks only how it ends or begins."""
    question, text = place.question.without_references(), place.span.text
    asks_for_end = bool(content_words(question.text) & content_words(_END_WORDS))
    asks_for_beginning = bool(content_words(question.text) & content_words(_BEGINNING_WORDS))
    if not is_general(question.text) or asks_for_end == asks_for_beginning or fits_whole(reader, question):
        return None
    has_long_context = reader.fits(replace(question, passage=text[: SHORT_PASSAGE + 1]))
    length = SHORT_PASSAGE if has_long_context else _EDGE_LENGTH
    if asks_for_end:
        cut = max(len(text) - length, 0)
        starts = [cut + sentence.start for sentence in sentences(text[cut:])]
        edge = Span.of(text, starts[1] if cut and len(starts) > 1 else cut, len(text))
    else:
        ends = [sentence.end for sentence in sentences(text[:length])]
        edge = Span.of(text, 0, ends[-2] if len(ends) > 1 else min(length, len(text)))
    narrowed = replace(place.question, passage=edge.text, headings=(), reference_spans=())
    return Place(within(place.span, edge), narrowed, place.is_sure)
