"""Scores a finished SQuAD run again with the official script's definitions, as torchmetrics carries them.

    narrkit eval dataset=squad reader=extractive --data xquad.en.json --out runs/xquad
    python benchmarks/squad_scores.py runs/xquad xquad.en.json

It needs `pip install torchmetrics`. The references are read from the file itself, not through narrkit.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

from torchmetrics.functional.text import squad

import narrkit

METRICS = ("f1", "exact_match")
ROUNDING = 1e-4
"""torchmetrics computes in float32."""


def official_scores(line: dict[str, Any], references: list[str]) -> dict[str, float]:
    prediction = {"id": line["id"], "prediction_text": line["prediction"]}
    target = {"id": line["id"], "answers": {"text": references}}
    return {metric: float(score) for metric, score in squad(prediction, target).items()}


def references_in(file: Path) -> dict[str, list[str]]:
    references = {}
    for article in json.loads(file.read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            for asked in paragraph["qas"]:
                references[asked["id"]] = [answer["text"] for answer in asked["answers"]]
    return references


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    run, references = narrkit.Run(args.run), references_in(args.data)
    lines = run.predictions()
    official = [official_scores(line, references[line["id"]]) for line in lines]
    print(f"| Metric | narrkit | Official | Of {len(lines)} answers, scored alike |\n|---|---|---|---|")
    for metric in METRICS:
        theirs = [scores[metric] for scores in official]
        alike = sum(abs(line["scores"][metric] - score) < ROUNDING for line, score in zip(lines, theirs, strict=True))
        print(f"| {metric} | {run.metrics[metric]['value']:.4f} | {fmean(theirs):.4f} | {alike} |")


if __name__ == "__main__":
    main()
