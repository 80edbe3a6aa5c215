"""Sets EDGAR's inferences beside those that crowd workers accepted for Para-COMET (Gabriel et al., 2021).

    python benchmarks/inferences.py gold_set.jsonl [inferrer settings]

A sentence scores the best ROUGE-L between its first four inferences and its accepted ones. The baseline gives the
four commonest accepted phrases of the other stories, and the control takes the inferences of another story.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import narrkit
from narrkit.runs.statistics import estimate
from narrkit_edgar import Inferrer

RELATIONS = {"PersonX wanted:": "xIntent", "PersonX needed:": "xNeed"}
COUNT = 4


class Item(NamedTuple):
    """A sentence of a story, and what is to be inferred about it."""

    story: str
    sentence: int
    relation: str


def read_accepted(file: Path) -> dict[Item, list[str]]:
    accepted = defaultdict(list)
    for line in file.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if row["prefix"] in RELATIONS:
            item = Item(row["story"], int(row["sentID"]), RELATIONS[row["prefix"]])
            accepted[item].append(row["rel"].strip().removeprefix("to "))
    return accepted


def inferred_phrases(inferrer: Inferrer, item: Item) -> list[str]:
    window = [span.text for span in narrkit.sentences(item.story)[item.sentence :]]
    inferences = inferrer.infer(window, COUNT, seed=0)
    return [inference.phrase for inference in inferences if inference.relation == item.relation]


def commonest_phrases(accepted: dict[Item, list[str]], item: Item) -> list[str]:
    counts: Counter[str] = Counter()
    for other, phrases in accepted.items():
        if other.story != item.story and other.relation == item.relation:
            counts.update(phrases)
    return [phrase for phrase, _ in counts.most_common(COUNT)]


def best_rouge(rouge: narrkit.Evaluator, phrases: list[str], references: list[str]) -> float:
    predictions = [narrkit.Prediction(phrase, tuple(references)) for phrase in phrases]
    return max((scores["rougeL"] for scores in rouge.score(predictions)), default=0.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("overrides", nargs="*")
    args = parser.parse_args()
    accepted = read_accepted(args.gold)
    inferrer = narrkit.load(Inferrer, "prompted", *args.overrides)
    rouge = narrkit.load(narrkit.Evaluator, "rouge")
    inferred = [inferred_phrases(inferrer, item) for item in accepted]
    half = len(inferred) // 2
    systems = {
        "prompted": inferred,
        "commonest": [commonest_phrases(accepted, item) for item in accepted],
        "another story's": inferred[half:] + inferred[:half],
    }
    stories = [item.story for item in accepted]
    for name, guesses in systems.items():
        scores = [best_rouge(rouge, phrases, gold) for phrases, gold in zip(guesses, accepted.values(), strict=True)]
        found = estimate(scores, stories, seed=0)
        print(f"{name}: {found.value:.1f} ({found.low:.1f} to {found.high:.1f}) on {len(accepted)} sentences")


if __name__ == "__main__":
    main()
