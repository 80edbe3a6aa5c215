"""Checks that the other telling has a span at the same event, and not merely somewhere."""

from collections.abc import Sequence

from narrkit import Span, content_words
from narrkit_parrot.filters import Telling


def event_overlap(span: str, sentence: str, evidence: Sequence[Span], span_precision: float) -> float:
    """The greatest share of the sentence's other words that stand with the span in two adjacent sentences."""
    clues = content_words(sentence) - content_words(span)
    best = 0.0
    for first in range(len(evidence)):
        nearby = " ".join(one.text for one in evidence[first : first + 2])
        if clues and Telling(nearby).precision(span) >= span_precision:
            best = max(best, len(clues & content_words(nearby)) / len(clues))
    return best
