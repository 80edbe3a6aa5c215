"""Cuts the longer telling down to the passage that matters, in whole sentences."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from narrkit import Span, content_words


def most_relevant_passage(sentences: Sequence[Span], query: str, most_words: int) -> str:
    """The run of sentences, within the limit, that has most of the query's words, rare ones counting most."""
    query_words = content_words(query)
    shared_words = [query_words & content_words(sentence.text) for sentence in sentences]
    frequency: Counter[str] = Counter()
    for words in shared_words:
        frequency.update(words)

    def relevance(window: slice) -> float:
        words = set().union(*shared_words[window])
        # Rounded, so that the order in which a set is summed cannot break a tie.
        return round(sum(1 / frequency[word] for word in words), 6)

    best = max(_windows(sentences, most_words), key=relevance, default=slice(0))
    return _joined(sentences[best])


def passage_around(sentences: Sequence[Span], start: int, end: int, most_words: int, rng: random.Random) -> str:
    """The sentences that hold those characters, and others on either side at random, so that place tells nothing."""
    inside = [place for place, sentence in enumerate(sentences) if sentence.start < end and start < sentence.end]
    window = slice(inside[0], inside[-1] + 1)
    probability_of_earlier = rng.random()
    while True:
        earlier, later = slice(window.start - 1, window.stop), slice(window.start, window.stop + 1)
        for wider in (earlier, later) if rng.random() < probability_of_earlier else (later, earlier):
            exists = wider.start >= 0 and wider.stop <= len(sentences)
            if exists and len(_joined(sentences[wider]).split()) <= most_words:
                window = wider
                break
        else:
            return _joined(sentences[window])


def _windows(sentences: Sequence[Span], most_words: int) -> Iterator[slice]:
    """From each sentence on, the longest run within the limit. It has that sentence at least."""
    lengths = [len(sentence.text.split()) for sentence in sentences]
    end = length = 0
    for start in range(len(sentences)):
        while end < len(sentences) and (end == start or length + lengths[end] <= most_words):
            length += lengths[end]
            end += 1
        yield slice(start, end)
        length -= lengths[start]


def _joined(sentences: Sequence[Span]) -> str:
    return " ".join(sentence.text for sentence in sentences)
