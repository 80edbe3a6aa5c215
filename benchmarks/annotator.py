"""Scores a span annotator against gold roles and trees, by exact match but for punctuation at the edges.

    python benchmarks/annotator.py ROLES.jsonl [--half tune|report] [--annotator NAME]

Each line has `tokens`, `pos`, a bracketed `tree`, and `frames` with a `predicate` and `args` as token ranges.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from nltk import Tree
from scipy.stats import bootstrap

import narrkit
from narrkit.core.storage import digest
from narrkit_parrot import Annotator
from narrkit_parrot.spans import PHRASES, ROLES


def gold(sentence: dict[str, Any]) -> Iterator[tuple[str, int, int]]:
    """Labelled token ranges. The paper masks the roles of verbs, so those of nouns and adjectives are left out."""
    for frame in sentence["frames"]:
        if sentence["pos"][frame["predicate"]].startswith("VB"):
            yield from ((arg["label"], arg["start"], arg["end"]) for arg in frame["args"])
    yield from constituents(Tree.fromstring(sentence["tree"], leaf_pattern=r"[^\s()]+"), 0)


def constituents(tree: Tree, start: int) -> Iterator[tuple[str, int, int]]:
    yield tree.label().partition("-")[0], start, start + len(tree.leaves())
    for child in tree:
        if isinstance(child, Tree):
            yield from constituents(child, start)
            start += len(child.leaves())


def letters(text: str, start: int, end: int) -> tuple[int, int]:
    """A span as a range of the text's letters and digits, which tokenizers and punctuation do not move."""
    return len(re.findall(r"\w", text[:start])), len(re.findall(r"\w", text[:end]))


def f1(right: Any, found: Any, wanted: Any, axis: int = -1) -> Any:
    return 2 * right.sum(axis) / (found.sum(axis) + wanted.sum(axis))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roles", type=Path)
    parser.add_argument("--half", choices=["tune", "report"], default="report", help="split by document")
    parser.add_argument("--annotator", default="spacy")
    args = parser.parse_args()
    corpus = [json.loads(line) for line in args.roles.read_text(encoding="utf-8").splitlines()]
    corpus = [
        one for one in corpus if int(digest(one["sent_id"].rpartition("-")[0]), 16) % 2 == (args.half == "report")
    ]
    counts = defaultdict(list)
    for one, marks in zip(
        corpus, narrkit.load(Annotator, args.annotator).annotate([one["text"] for one in corpus]), strict=True
    ):
        edges = [0, *accumulate(len(re.findall(r"\w", token)) for token in one["tokens"])]
        wanted = {(label, edges[start], edges[end]) for label, start, end in gold(one)}
        found = {(mark.label, *letters(one["text"], mark.start, mark.end)) for mark in marks}
        for name, labels in [*((label, (label,)) for label in ROLES + PHRASES), ("all six roles", ROLES)]:
            counts[name].append([sum(span[0] in labels for span in spans) for spans in (found & wanted, found, wanted)])
    print(f"{len(corpus)} sentences\n\n| Label | Gold spans | Precision | Recall | F1 |\n|---|---|---|---|---|")
    for name, rows in counts.items():
        columns = np.array(rows).T
        (right, given, due), spread = columns.sum(1), bootstrap(columns, f1, paired=True, method="percentile", rng=0)
        low, high = spread.confidence_interval
        score = f"{f1(*columns):.2f} ({low:.2f} to {high:.2f})"
        print(f"| {name} | {due} | {right / given:.2f} | {right / due:.2f} | {score} |")


if __name__ == "__main__":
    main()
