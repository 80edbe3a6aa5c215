"""Cuts the longer telling down to the part that matters, in whole sentences."""

import random
from collections import Counter
from collections.abc import Sequence

from narrkit import Span, content_words


def best_stretch(evidence: Sequence[Span], query: str, most_words: int) -> str:
    """The run of sentences, within the limit, that has most of the query's words, rare ones counting most."""
    wanted = content_words(query)
    found = [wanted & content_words(sentence.text) for sentence in evidence]
    spread = Counter(word for matched in found for word in matched)
    sizes = [len(sentence.text.split()) for sentence in evidence]
    best, end, size = (-1.0, 0, 0), 0, 0
    for start in range(len(evidence)):
        while end < len(evidence) and (end == start or size + sizes[end] <= most_words):
            size += sizes[end]
            end += 1
        merit = round(sum(1 / spread[word] for word in set().union(*found[start:end])), 6)
        best = max(best, (merit, start, end), key=lambda stretch: stretch[0])
        size -= sizes[start]
    return " ".join(sentence.text for sentence in evidence[best[1] : best[2]])


def stretch_around(evidence: Sequence[Span], start: int, end: int, most_words: int, chance: random.Random) -> str:
    """The sentences that hold those characters, and others on either side at random, so that place tells nothing."""
    inside = [index for index, sentence in enumerate(evidence) if sentence.start < end and start < sentence.end]
    first, last = inside[0], inside[-1]
    leaning = chance.random()

    def size(low: int, high: int) -> int:
        return sum(len(sentence.text.split()) for sentence in evidence[low : high + 1])

    while True:
        wider = [(first - 1, last), (first, last + 1)][:: 1 if chance.random() < leaning else -1]
        fitting = [
            (low, high) for low, high in wider if low >= 0 and high < len(evidence) and size(low, high) <= most_words
        ]
        if not fitting:
            return " ".join(sentence.text for sentence in evidence[first : last + 1])
        first, last = fitting[0]
