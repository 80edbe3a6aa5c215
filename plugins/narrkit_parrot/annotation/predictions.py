"""Reads AllenNLP's predictions, which have words and no offsets, as marks in a sentence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any

from narrkit_parrot.spans import PHRASES, ROLES, Mark

Prediction = Mapping[str, Any]
"""The role labeller's `words` and `verbs`, or the parser's `trees`."""

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_TREE_PART = re.compile(r"\([^\s()]+ (?P<word>[^\s(][^\s)]*|\()\)|\((?P<label>[^\s()]*)|\)")

Stretch = tuple[int, int, str]
"""A first word, the one after the last, and a label."""


def letters_of(prediction: Prediction) -> str:
    """Its sentence without spaces, which is the same however that was split into words."""
    return "".join(_read(prediction)[0])


def marks_in(sentence: str, prediction: Prediction) -> Iterator[Mark]:
    words, stretches = _read(prediction)
    places = [place for place, letter in enumerate(sentence) if not letter.isspace()]
    starts = [0, *accumulate(map(len, words))]
    for first, end, label in stretches:
        if label in ROLES + PHRASES and starts[end] > starts[first]:
            yield Mark(places[starts[first]], places[starts[end] - 1] + 1, label)


def _read(prediction: Prediction) -> tuple[list[str], list[Stretch]]:
    if "trees" in prediction:
        return _phrases(prediction["trees"])
    roles = [role for verb in prediction["verbs"] for role in _roles(verb["tags"])]
    return [word.strip() for word in prediction["words"]], roles


def _roles(tags: Sequence[str]) -> Iterator[Stretch]:
    begun, first = accumulate(tag.startswith("B-") for tag in tags), 0
    for (_, label), run in groupby(zip(begun, (tag[2:] for tag in tags), strict=True)):
        end = first + len(list(run))
        yield first, end, label
        first = end


def _phrases(tree: str) -> tuple[list[str], list[Stretch]]:
    words: list[str] = []
    opened, phrases = [], []
    for part in _TREE_PART.finditer(tree):
        if part["word"]:
            words.append(_ESCAPES.get(part["word"], part["word"]))
        elif part["label"] is not None:
            opened.append((len(words), part["label"].partition("-")[0]))
        else:
            first, label = opened.pop()
            phrases.append((first, len(words), label))
    return words, phrases
