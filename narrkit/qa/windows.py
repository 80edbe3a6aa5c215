"""Splits a passage into windows that a reader can take."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from narrkit.core.errors import InputError
from narrkit.core.interfaces import SHORT_PASSAGE, Reader
from narrkit.core.records import Question, Span
from narrkit.text.sentences import sentences

_OVERLAP = 0.15
"""The share of a window's sentences that the next one reads again."""


def windows(reader: Reader, question: Question) -> Iterator[Span]:
    """Overlapping runs of whole sentences that cover the passage, each as long as the reader can take."""
    passage = question.passage

    def fits(start: int, end: int) -> bool:
        return reader.fits(replace(question, passage=passage[start:end]))

    if reader.fits(question):
        yield Span(0, len(passage), passage)
        return
    if not fits(0, 1):
        raise InputError(f'The question "{question.text[:60]}..." leaves the model no room for the story. Shorten it.')
    pieces = []
    for sentence in sentences(passage):
        pieces += _divide(sentence, fits)
    first = end = 0
    while end < len(pieces):
        if not fits(pieces[first].start, pieces[end].end):
            first = end  # the overlap would leave no room for anything new
        end = _furthest_end(pieces, first, end + 1, fits)
        yield Span.of(passage, pieces[first].start, pieces[end - 1].end)
        first = end - int((end - first) * _OVERLAP)


def fits_whole(reader: Reader, question: Question) -> bool:
    """Whether the reader can take a long passage at once."""
    # Ever longer openings are tried, so that a book is not tokenized to learn that it is too long.
    length = SHORT_PASSAGE + 1
    while reader.fits(replace(question, passage=question.passage[:length])):
        if length >= len(question.passage):
            return True
        length *= 2
    return False


def _divide(span: Span, fits: Callable[[int, int], bool]) -> list[Span]:
    """The span, or its halves for as long as they are too long."""
    if len(span.text) == 1 or fits(span.start, span.end):
        return [span]
    middle = len(span.text) // 2
    cut = span.text.rfind(" ", middle // 2, middle) + 1 or middle
    first_half = Span(span.start, span.start + cut, span.text[:cut])
    second_half = Span(span.start + cut, span.end, span.text[cut:])
    return _divide(first_half, fits) + _divide(second_half, fits)


def _furthest_end(pieces: Sequence[Span], first: int, end: int, fits: Callable[[int, int], bool]) -> int:
    """The greatest `end` for which `pieces[first:end]` fits. Doubling first keeps a book from being measured whole."""

    def too_long(piece: Span) -> bool:
        return not fits(pieces[first].start, piece.end)

    reach = 8
    while end + reach < len(pieces) and not too_long(pieces[end + reach]):
        reach *= 2
    return bisect_left(pieces, True, end, min(end + reach, len(pieces)), key=too_long)
