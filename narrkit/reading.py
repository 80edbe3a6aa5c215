"""Has any Reader answer from a passage of any length: split it into windows, read each, choose, cite."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from narrkit.errors import InputError, NarrkitError
from narrkit.interfaces import Reader
from narrkit.records import Answer, Question, Span
from narrkit.text import content_words, sentences

_OVERLAP = 0.15
"""The share of a window's sentences that the next one reads again."""


def read(reader: Reader, questions: Sequence[Question]) -> list[Answer]:
    """One answer for each question, with its evidence. No part of a question or a passage goes unread."""
    plans = [(question, list(windows(reader, question))) for question in questions]
    parts = [replace(question, passage=span.text) for question, spans in plans for span in spans]
    answers = reader.answer(parts)
    if len(answers) != len(parts):
        raise NarrkitError(f"{type(reader).__name__} gave {len(answers)} answers to {len(parts)} questions.")
    remaining = iter(answers)
    return [_choose(question, spans, list(islice(remaining, len(spans)))) for question, spans in plans]


def windows(reader: Reader, question: Question) -> Iterator[Span]:
    """Overlapping stretches of whole sentences that cover the passage, each as long as the reader can take."""
    passage = question.passage

    def fits(start: int, end: int) -> bool:
        return reader.fits(replace(question, passage=passage[start:end]))

    if reader.fits(question):
        yield Span(0, len(passage), passage)
        return
    if not fits(0, 1):
        raise InputError(f'The question "{question.text[:60]}..." leaves the model no room for the story. Shorten it.')
    pieces = [piece for sentence in sentences(passage) for piece in _divide(sentence, fits)]
    first = end = 0
    while end < len(pieces):
        if not fits(pieces[first].start, pieces[end].end):
            first = end  # the overlap would leave no room for anything new
        end = _furthest_end(pieces, first, end + 1, fits)
        yield Span.of(passage, pieces[first].start, pieces[end - 1].end)
        first = end - int((end - first) * _OVERLAP)


def _divide(span: Span, fits: Callable[[int, int], bool]) -> list[Span]:
    """The span, or its halves for as long as they are too long."""
    if len(span.text) == 1 or fits(span.start, span.end):
        return [span]
    middle = len(span.text) // 2
    cut = span.text.rfind(" ", middle // 2, middle) + 1 or middle
    halves = Span(span.start, span.start + cut, span.text[:cut]), Span(span.start + cut, span.end, span.text[cut:])
    return [piece for half in halves for piece in _divide(half, fits)]


def _furthest_end(pieces: Sequence[Span], first: int, end: int, fits: Callable[[int, int], bool]) -> int:
    """The greatest `end` for which `pieces[first:end]` fits. Doubling first keeps a book from being measured whole."""

    def too_long(piece: Span) -> bool:
        return not fits(pieces[first].start, piece.end)

    reach = 8
    while end + reach < len(pieces) and not too_long(pieces[end + reach]):
        reach *= 2
    return bisect_left(pieces, True, end, min(end + reach, len(pieces)), key=too_long)


def _choose(question: Question, spans: Sequence[Span], answers: Sequence[Answer]) -> Answer:
    """The answer with the best product of the reader's confidence and its window's bearing on the question."""
    bearings = _bearing(question.text, [span.text for span in spans])
    merits = [
        (bool(answer.text), bearing * (1.0 if answer.score is None else answer.score))
        for answer, bearing in zip(answers, bearings, strict=True)
    ]
    best = merits.index(max(merits))
    answer, window = answers[best], spans[best]
    cited = _cite(question.text, answer, window.text)
    return replace(answer, evidence=tuple(Span(window.start + s.start, window.start + s.end, s.text) for s in cited))


def _cite(question: str, answer: Answer, passage: str) -> list[Span]:
    """The sentences that the reader pointed into, or else the one that best matches the answer and the question."""
    spans = sentences(passage)
    if answer.evidence:
        return [span for span in spans if any(span.start < own.end and own.start < span.end for own in answer.evidence)]
    if not spans or not answer.text:
        return []
    texts = [span.text for span in spans]
    matches = [2 * a + q for a, q in zip(_bearing(answer.text, texts), _bearing(question, texts), strict=True)]
    return [spans[matches.index(max(matches))]]


def _bearing(query: str, texts: Sequence[str]) -> list[float]:
    """The share of the query's words in each text, with the words that few texts have counting most."""
    wanted = content_words(query)
    found = [wanted & content_words(text) for text in texts]
    counts = Counter(stem for matched in found for stem in matched)
    weights = {stem: math.log(1 + len(texts) / max(counts[stem], 1)) for stem in wanted}
    # The half keeps a text with none of the words in the running.
    return [
        (math.fsum(weights[stem] for stem in matched) + 0.5) / (math.fsum(weights.values()) + 0.5) for matched in found
    ]
