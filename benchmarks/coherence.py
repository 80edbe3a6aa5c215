"""Correlates the automatic story measures with people's coherence ratings in CoheSentia, beside story length.

python benchmarks/coherence.py COHESENTIA_FOLDER
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.stats import bootstrap, spearmanr

import narrkit
from narrkit import Ending, OnStep, Story

STORIES = 100
MEASURES = "evaluator=[repetition,contradiction,cast,ending-lift,model-entropy]"


def rated_stories(folder: Path) -> dict[str, dict[str, Any]]:
    files = sorted(folder.glob("cohesentia_*.json"))
    return {f"{file.stem}/{key}": story for file in files for key, story in json.loads(file.read_bytes()).items()}


@dataclass
class CoheSentia(narrkit.Dataset):
    def load(self, path: Path, split: str | None) -> Iterator[Ending]:
        for key, story in rated_stories(path).items():
            yield Ending(narrkit.sentences(story["Text"])[-1].text, id=key)


@dataclass
class AsWritten(narrkit.Generator):
    folder: Path

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        stories = rated_stories(self.folder)
        return [Story(ending.text, stories[ending.id]["Text"].strip()) for ending in endings]


def correlation(one: Any, other: Any) -> float:
    return spearmanr(one, other).statistic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    run = narrkit.evaluate(
        folder, MEASURES, dataset=CoheSentia(), generator=AsWritten(folder), sample=STORIES, out="runs/coherence"
    )
    ratings = {key: story["HolisticData"]["consensus_score"] for key, story in rated_stories(folder).items()}
    scores = {
        line["id"]: {"length in words": len(line["text"].split()), **line["scores"]} for line in run.predictions()
    }
    print("| Measure | Stories | Spearman's correlation | 95% interval |\n|---|---|---|---|")
    for measure in ["length in words", *run.metrics]:
        columns = list(
            zip(*((own[measure], ratings[key]) for key, own in scores.items() if measure in own), strict=True)
        )
        spread = bootstrap(columns, correlation, paired=True, n_resamples=2000, method="percentile", rng=0)
        low, high = spread.confidence_interval
        print(f"| {measure} | {len(columns[0])} | {correlation(*columns):+.2f} | {low:+.2f} to {high:+.2f} |")


if __name__ == "__main__":
    main()
