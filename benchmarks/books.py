"""Measures reading from long texts.

python benchmarks/books.py tales FAIRYTALEQA [--split val] [--sample N]   the whole tale against the right sections
python benchmarks/books.py doubt FAIRYTALEQA [--split val]                how often an answer is marked as a guess
python benchmarks/books.py scale FAIRYTALEQA                              time and memory, up to two million words
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import narrkit
from narrkit.api.asking import Asking
from narrkit.documents.book import Book
from narrkit.runs.statistics import estimate
from processes import measured


def load(data: Path, split: str, context: str) -> list[narrkit.Question]:
    return list(narrkit.load(narrkit.Dataset, "fairytaleqa", context=context).load(data, split))


def share(flags: Sequence[bool], stories: Sequence[str]) -> str:
    found = estimate([100.0 * flag for flag in flags], stories, seed=0)
    return f"{found.value:.1f}% ({found.low:.1f} to {found.high:.1f})"


def tales(args: argparse.Namespace) -> None:
    whole = narrkit.evaluate(
        args.data,
        "dataset.context=story",
        dataset="fairytaleqa",
        split=args.split,
        sample=args.sample,
        out=f"runs/books/{args.split}-{args.sample or 'all'}",
    )
    # The run of benchmarks/readers.py, or its like.
    sections = narrkit.evaluate(
        args.data, dataset="fairytaleqa", split=args.split, out=f"runs/readers/fairytaleqa-{args.split}/flan-t5-base"
    )
    lines, texts, right = whole.predictions(), whole.passages(), sections.passages()
    given = {line["id"]: line for line in sections.predictions()}
    stories = [line["story_id"] for line in lines]
    scores = {"whole tale": lines, "right sections": [given[line["id"]] for line in lines]}
    for name, own in scores.items():
        found = estimate([line["scores"]["rougeL"] for line in own], stories, seed=0)
        print(f"ROUGE-L from the {name}: {found.value:.1f} ({found.low:.1f} to {found.high:.1f})")
    cited = []
    for line in lines:
        tale, parts = texts[line["passage_id"]], right[given[line["id"]]["passage_id"]].split("\n\n")
        starts = [start for start, _ in line["evidence"][:1]]
        cited.append(any(0 <= start - tale.find(part) < len(part) for start in starts for part in parts))
    print(f"First sentence cited lies in a right section: {share(cited, stories)}")


def doubt(args: argparse.Namespace) -> None:
    """The mark depends on the text and the question alone, so the fastest reader serves."""
    own, reader = load(args.data, args.split, "story"), narrkit.load(narrkit.Reader, "tfidf")
    passages = list(dict.fromkeys(one.passage for one in own))
    following = dict(zip(passages, [*passages[1:], passages[0]], strict=True))
    strays = [replace(one, passage=following[one.passage]) for one in own]
    for name, questions in (("its own tale", own), ("another tale", strays)):
        doubted = [not answer.found for answer in narrkit.read(reader, questions)]
        print(f"Doubted when asked of {name}: {share(doubted, [one.story_id for one in questions])}")


def scale(args: argparse.Namespace) -> None:
    asked = load(args.data, "train", "story")
    words = " ".join(dict.fromkeys(one.passage for one in asked)).split()
    questions = [one.text for one in asked[:9]]
    print("| Words | First answer, s | Each further, s | Peak GB |\n|---|---|---|---|")
    texts, firsts = {count: " ".join(islice(cycle(words), count)) for count in (300, 200_000, 2_000_000)}, {}
    with TemporaryDirectory() as folder:  # before this process has a model, which would count in a child's peak
        for count, text in texts.items():
            (file := Path(folder, "book.txt")).write_text(text, encoding="utf-8")
            firsts[count] = measured("ask", file, "-q", questions[0])
    for count, first in firsts.items():
        asking = Asking(Book(texts[count]), [], {})
        asking.answer(questions[:1])
        start = time.perf_counter()
        for question in questions[1:]:
            asking.answer([question])
        further = (time.perf_counter() - start) / len(questions[1:])
        print(f"| {count:,} | {first.seconds:.1f} | {further:.2f} | {first.peak_bytes / 1e9:.2f} |", flush=True)


def main() -> None:
    trials = {trial.__name__: trial for trial in (tales, doubt, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--sample", type=int)
    args = parser.parse_args()
    trials[args.trial](args)


if __name__ == "__main__":
    main()
