"""Prints how often `judge` and ROUGE-L agree with model-labelled verdicts on published answers to LiteraryQA.

python benchmarks/judge.py literaryqa/predictions [--part development] [precision=bfloat16 ...]

judge_verdicts.csv names each answer by its system and row. The verdicts were written before any judge was run. The
judge's model and rubric, and ROUGE-L's threshold, are chosen on the development part alone.
"""

import argparse
import csv
import json
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

import narrkit

Verdicts = NDArray[np.bool_]


def labelled(folder: Path, part: str) -> tuple[list[narrkit.Prediction], Verdicts]:
    """The answers of one part, and whether each is right."""
    predictions = []
    verdicts = []
    for label in csv.DictReader(Path(__file__).with_name("judge_verdicts.csv").read_text().splitlines()):
        if label["part"] == part:
            lines = (folder / f"{label['system']}.jsonl").read_bytes().splitlines()
            row = json.loads(lines[int(label["row"]) - 1])
            question = narrkit.Question(row["question"], passage="")
            predictions.append(narrkit.Prediction(row["prediction"], tuple(row["answers"]), question))
            verdicts.append(label["verdict"] == "right")
    return predictions, np.array(verdicts)


def scores_of(evaluator: narrkit.Evaluator, metric: str, predictions: list[narrkit.Prediction]) -> NDArray[np.float64]:
    """NaN where there is no score, which then counts as a verdict of wrong."""
    return np.array([scores.get(metric, np.nan) for scores in evaluator.score(predictions)])


def best_threshold(scores: NDArray[np.float64], truth: Verdicts) -> float:
    return max(np.unique(scores), key=lambda threshold: np.sum((scores >= threshold) == truth))


def print_row(name: str, verdicts: Verdicts, truth: Verdicts) -> None:
    agreement = binomtest(int(np.sum(verdicts == truth)), len(truth))
    low, high = agreement.proportion_ci()
    kappa = cohen_kappa_score(verdicts, truth)
    errors = f"{np.sum(verdicts & ~truth)} | {np.sum(~verdicts & truth)}"
    print(f"| {name} | {agreement.statistic:.0%} ({low:.0%} to {high:.0%}) | {kappa:.2f} | {errors} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("--part", choices=["development", "test"], default="test")
    parser.add_argument("overrides", nargs="*", help="the judge's settings")
    args = parser.parse_intermixed_args()

    predictions, truth = labelled(args.predictions, args.part)
    development, development_truth = labelled(args.predictions, "development")
    print("| Verdict by | Agreement | Cohen's kappa | Wrong, but passed | Right, but failed |\n|---|---|---|---|---|")
    print_row("always right", np.ones_like(truth), truth)
    rouge = narrkit.load(narrkit.Evaluator, "rouge")
    baselines = {}
    for metric in ("rougeL", "rougeL_recall"):
        threshold = best_threshold(scores_of(rouge, metric, development), development_truth)
        baselines[metric] = scores_of(rouge, metric, predictions) >= threshold
        print_row(f"{metric} of at least {threshold:.0f}", baselines[metric], truth)

    judge = narrkit.load(narrkit.Evaluator, "judge", *args.overrides)
    judge.score([narrkit.Prediction("a", ("b",))])  # loads the model
    start = time.process_time()
    scores = scores_of(judge, "judge", predictions)
    seconds = (time.process_time() - start) / len(predictions)
    verdicts = scores == 100
    print_row("judge", verdicts, truth)
    print(f"\n{judge.protocol()}: {seconds:.1f} CPU seconds an answer, {np.isnan(scores).sum()} without a verdict")
    for metric, baseline in baselines.items():
        differing = verdicts != baseline
        wins = int(np.sum(verdicts[differing] == truth[differing]))
        p = binomtest(wins, int(differing.sum())).pvalue if differing.any() else 1.0
        print(f"Of {differing.sum()} answers where it differs from {metric}, it agrees on {wins} (McNemar's p {p:.3f})")


if __name__ == "__main__":
    main()
