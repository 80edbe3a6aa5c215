"""Finds the sentences that an answer rests on."""

import math
from collections import Counter
from collections.abc import Sequence

from narrkit.core.records import Answer, Span
from narrkit.text.sentences import sentences
from narrkit.text.words import content_words

_MOST_SENTENCES = 3


def cite(question: str, answer: Answer, passage: str) -> list[Span]:
    """The sentences that the reader pointed into, or else the one that best matches the answer and the question."""
    spans = sentences(passage)
    if answer.evidence:
        hit = [span for span in spans if any(span.start < own.end and own.start < span.end for own in answer.evidence)]
        return hit[:_MOST_SENTENCES]
    if not spans or not answer.text:
        return []
    texts = [span.text for span in spans]
    matches = [2 * a + q for a, q in zip(bearing(answer.text, texts), bearing(question, texts), strict=True)]
    return [spans[matches.index(max(matches))]]


def bearing(query: str, texts: Sequence[str]) -> list[float]:
    """The share of the query's words in each text, with the words that few texts have counting most."""
    wanted = content_words(query)
    found = [wanted & content_words(text) for text in texts]
    counts = Counter(stem for matched in found for stem in matched)
    weights = {stem: math.log(1 + len(texts) / max(counts[stem], 1)) for stem in wanted}
    # The half keeps a text with none of the words in the running.
    return [
        (math.fsum(weights[stem] for stem in matched) + 0.5) / (math.fsum(weights.values()) + 0.5) for matched in found
    ]
