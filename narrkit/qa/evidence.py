"""Finds the sentences that an answer rests on."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from narrkit.core.records import Answer, Span
from narrkit.text.sentences import sentences
from narrkit.text.words import content_words

_MAX_SENTENCES = 3
_ANSWER_WEIGHT = 2
"""How much more the answer's words count in a sentence than the question's."""
_SMOOTHING = 0.5
"""Keeps the relevance of a text with none of the words above zero."""


def cite(question: str, answer: Answer, passage: Span) -> list[Span]:
    """The sentences that the reader pointed into, or else the one most relevant to the answer and the question.

    The answer's own evidence points into the passage. The result points into the story that the passage is from.
    """
    candidates = sentences(passage.text)
    if answer.evidence:
        cited = [sentence for sentence in candidates if overlaps(sentence, answer.evidence)]
    elif candidates and answer.text:
        texts = [sentence.text for sentence in candidates]
        to_answer = relevances(answer.text, texts)
        to_question = relevances(question, texts)
        best = max(range(len(texts)), key=lambda index: _ANSWER_WEIGHT * to_answer[index] + to_question[index])
        cited = [candidates[best]]
    else:
        cited = []
    return [within(passage, sentence) for sentence in cited[:_MAX_SENTENCES]]


def relevances(query: str, texts: Sequence[str]) -> list[float]:
    """The share of the query's words in each text, with the words that few texts have counting most."""
    wanted = content_words(query)
    found_in_each = [wanted & content_words(text) for text in texts]
    texts_with: Counter[str] = Counter()
    for found in found_in_each:
        texts_with.update(found)
    idf = {word: math.log(1 + len(texts) / max(texts_with[word], 1)) for word in wanted}
    full_score = math.fsum(idf.values()) + _SMOOTHING
    shares = []
    for found in found_in_each:
        shares.append((math.fsum(idf[word] for word in found) + _SMOOTHING) / full_score)
    return shares


def around(evidence: Span, passage: Span, length: int) -> Span:
    """The evidence with the passage's sentences on either side of it, until it has that length."""
    spans = [within(passage, sentence) for sentence in sentences(passage.text)]
    cited = sum(span.end <= evidence.start for span in spans)
    first = last = cited
    while spans[last].end - spans[first].start < length and last - first + 1 < len(spans):
        is_turn_of_earlier = cited - first <= last - cited or last + 1 == len(spans)
        if first > 0 and is_turn_of_earlier:
            first -= 1
        else:
            last += 1
    return within(passage, Span.of(passage.text, spans[first].start - passage.start, spans[last].end - passage.start))


def within(outer: Span, inner: Span) -> Span:
    """A span of `outer`'s text, with its offsets counted as `outer`'s are."""
    return Span(outer.start + inner.start, outer.start + inner.end, inner.text)


def with_chapters(spans: Sequence[Span], headings: Sequence[Span]) -> tuple[Span, ...]:
    """The spans, each with the chapter that it starts in."""
    placed = []
    for span in spans:
        passed = bisect_right(headings, span.start, key=lambda heading: heading.start)
        placed.append(replace(span, chapter=headings[passed - 1].chapter) if passed else span)
    return tuple(placed)


def overlaps(sentence: Span, spans: Sequence[Span]) -> bool:
    return any(sentence.start < span.end and span.start < sentence.end for span in spans)
