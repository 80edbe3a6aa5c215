"""Scores a span annotator against gold roles and trees, by exact match but for punctuation at the edges.

    python benchmarks/annotator.py ROLES.jsonl [--half tune|report] [--annotator NAME]

Each line has `tokens`, `pos`, a bracketed `tree`, and `frames` with a `predicate` and `args` as token ranges.
"""

import argparse
import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from nltk import Tree
from scipy.stats import bootstrap

import narrkit
from narrkit.core.storage import digest
from narrkit_parrot import Annotator, Mark
from narrkit_parrot.span_masking import PHRASES, ROLES

Sentence = dict[str, Any]


def read_half(file: Path, half: str) -> list[Sentence]:
    """The sentences of half of the documents, chosen by a hash."""
    sentences = []
    for line in file.read_text(encoding="utf-8").splitlines():
        sentence = json.loads(line)
        document = sentence["sent_id"].rpartition("-")[0]
        if half == ("report" if int(digest(document), 16) % 2 else "tune"):
            sentences.append(sentence)
    return sentences


def count_letters(text: str) -> int:
    """Spans are compared by offsets in letters and digits, which tokenizers and punctuation do not move."""
    return len(re.findall(r"\w", text))


def in_letters(marks: Sequence[Mark], text: str) -> set[Mark]:
    return {Mark(count_letters(text[: mark.start]), count_letters(text[: mark.end]), mark.label) for mark in marks}


def gold_marks(sentence: Sentence) -> set[Mark]:
    """In letters. The paper masks the roles of verbs, so those of nouns and adjectives are left out."""
    in_tokens = list(constituents(Tree.fromstring(sentence["tree"], leaf_pattern=r"[^\s()]+"), 0))
    for frame in sentence["frames"]:
        if sentence["pos"][frame["predicate"]].startswith("VB"):
            in_tokens += [Mark(role["start"], role["end"], role["label"]) for role in frame["args"]]
    letters_before = [0, *accumulate(map(count_letters, sentence["tokens"]))]
    return {Mark(letters_before[mark.start], letters_before[mark.end], mark.label) for mark in in_tokens}


def constituents(tree: Tree, start: int) -> Iterator[Mark]:
    yield Mark(start, start + len(tree.leaves()), tree.label().partition("-")[0])
    for child in tree:
        if isinstance(child, Tree):
            yield from constituents(child, start)
            start += len(child.leaves())


def f1(right: Any, found: Any, gold: Any, axis: int = -1) -> Any:
    return 2 * right.sum(axis) / (found.sum(axis) + gold.sum(axis))


def print_row(name: str, labels: Sequence[str], found_marks: list[set[Mark]], gold: list[set[Mark]]) -> None:
    def count(marks: set[Mark]) -> int:
        return sum(mark.label in labels for mark in marks)

    by_sentence = [
        (count(ours & theirs), count(ours), count(theirs)) for ours, theirs in zip(found_marks, gold, strict=True)
    ]
    columns = np.array(by_sentence).T
    right, found, wanted = columns.sum(axis=1)
    low, high = bootstrap(columns, f1, paired=True, method="percentile", rng=0).confidence_interval
    score = f"{f1(*columns):.2f} ({low:.2f} to {high:.2f})"
    print(f"| {name} | {wanted} | {right / found:.2f} | {right / wanted:.2f} | {score} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roles", type=Path)
    parser.add_argument("--half", choices=["tune", "report"], default="report", help="split by document")
    parser.add_argument("--annotator", default="spacy")
    args = parser.parse_args()
    sentences = read_half(args.roles, args.half)
    texts = [sentence["text"] for sentence in sentences]
    found = list(map(in_letters, narrkit.load(Annotator, args.annotator).annotate(texts), texts))
    gold = list(map(gold_marks, sentences))
    print(f"{len(sentences)} sentences\n\n| Label | Gold spans | Precision | Recall | F1 |\n|---|---|---|---|---|")
    for label in ROLES + PHRASES:
        print_row(label, [label], found, gold)
    print_row("all six roles", ROLES, found, gold)


if __name__ == "__main__":
    main()
