"""Reads a whole story: in one piece if it fits the reader, or else with a sliding window."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from narrkit.core.errors import InputError
from narrkit.core.interfaces import SHORT_PASSAGE, Reader
from narrkit.core.records import Answer, Passage, Question, Span
from narrkit.qa.abstention import readers_verdicts, with_found
from narrkit.qa.evidence import cite, relevances, within
from narrkit.qa.passage_answers import PassageAnswer, read_passages
from narrkit.text.sentences import sentences

_OVERLAP = 0.15
"""The share of a window's sentences that the next one reads again."""


def read_whole(reader: Reader, questions: Sequence[Question], verify: bool = False) -> list[Answer]:
    """Each question's most relevant window is read first, and then only those that could still give a better answer."""
    passages = [_windows_with_relevance(reader, question) for question in questions]
    most_relevant = [[max(own, key=lambda passage: passage.relevance)] for own in passages]
    first_readings = [reading for (reading,) in read_passages(reader, questions, most_relevant)]
    later_readings = read_passages(reader, questions, list(map(_windows_that_could_win, passages, first_readings)))
    answers = []
    for question, first, later in zip(questions, first_readings, later_readings, strict=True):
        readings = sorted([first, *later], key=lambda reading: reading.passage.span.start)
        answers.append(_most_confident(question, readings))
    verdicts = readers_verdicts(reader, questions, answers) if verify else [None] * len(questions)
    return list(map(with_found, questions, answers, verdicts))


def _most_confident(question: Question, readings: Sequence[PassageAnswer]) -> Answer:
    """The answer with the highest product of the reader's confidence and its passage's relevance."""
    best = max(readings, key=_rank)
    evidence = cite(question.text, best.answer, best.passage.span)
    return replace(best.answer, evidence=tuple(evidence))


def _rank(reading: PassageAnswer) -> tuple[bool, float]:
    return bool(reading.answer.text), reading.passage.relevance * reading.confidence


def _windows_that_could_win(passages: Sequence[Passage], first: PassageAnswer) -> list[Passage]:
    """The other windows whose answer could outrank the first one's, if the reader were fully confident."""
    others = []
    for passage in passages:
        best_possible_rank = (True, passage.relevance)
        if passage != first.passage and best_possible_rank >= _rank(first):
            others.append(passage)
    return others


def _windows_with_relevance(reader: Reader, question: Question) -> list[Passage]:
    spans = list(windows(reader, question))
    return list(map(Passage, spans, relevances(question.text, [span.text for span in spans])))


def cut_to_fit(reader: Reader, question: Question, passages: Sequence[Passage]) -> list[Passage]:
    """The passages, with any that is too long for the reader split into windows."""
    fitting = []
    for passage in passages:
        for window in windows(reader, replace(question, passage=passage.span.text)):
            fitting.append(Passage(within(passage.span, window), passage.relevance))
    return fitting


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


def has_long_context(reader: Reader, question: Question) -> bool:
    return reader.fits(replace(question, passage=question.passage[: SHORT_PASSAGE + 1]))


def fits_whole(reader: Reader, question: Question) -> bool:
    """Whether the reader can take a long passage at once."""
    # Ever longer prefixes are tried, so that a book is not tokenized to learn that it is too long.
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
