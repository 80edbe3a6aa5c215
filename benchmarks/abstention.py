"""Measures how well `ask` tells which questions a short story answers.

    python benchmarks/abstention.py FAIRYTALEQA [--split val] [key=value ...]

The stories are sections of FairytaleQA's tales, and the answerable questions are its own on those sections. The others
are model-written, about the same people: one asks for a detail that is never told, and one has a false premise.
"""

import argparse
import csv
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import narrkit
from narrkit import Question
from novels import mean_with_interval

_UNANSWERABLE = Path(__file__).with_name("fairytaleqa") / "unanswerable.csv"


def questions_by_kind(data: Path, split: str) -> dict[str, list[Question]]:
    by_id = {question.id: question for question in narrkit.load(narrkit.Dataset, "fairytaleqa").load(data, split)}
    by_kind = defaultdict(list)
    with _UNANSWERABLE.open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            if row["split"] == split:
                by_kind[row["kind"]].append(replace(by_id[row["passage_of"]], text=row["question"]))
    unanswerable = [question for questions in by_kind.values() for question in questions]
    stories = {question.passage for question in unanswerable}
    answerable = [question for question in by_id.values() if question.passage in stories]
    return by_kind | {"unanswerable": unanswerable, "answerable": answerable}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a clone of uci-soe/FairytaleQAData")
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("overrides", nargs="*", help="the prompt reader's settings")
    args = parser.parse_intermixed_args()
    reader = narrkit.load(narrkit.Reader, "prompt", *args.overrides)
    by_kind = questions_by_kind(args.data, args.split)

    questions = by_kind["unanswerable"] + by_kind["answerable"]
    pairs = zip(narrkit.read(reader, questions), narrkit.read(reader, questions, verify=True), strict=True)
    answers = dict(zip(map(id, questions), pairs, strict=True))
    print("| Questions | Flagged by word overlap | Flagged by asking the model |\n|---|---|---|")
    for kind, own in by_kind.items():
        tales = [question.story_id for question in own]
        columns = zip(*(answers[id(question)] for question in own), strict=True)
        shares = [mean_with_interval([100.0 * (not answer.found) for answer in column], tales) for column in columns]
        print(f"| {kind}, {len(own)} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
