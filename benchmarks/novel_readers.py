"""Tabulates and plots how often each run on LiteraryQA's test split is right, against its seconds a question.

python benchmarks/novel_readers.py PLOT RUN ... [--published RUN ...]

Each run is named by its folder, and counts only the questions that all the runs share. Its change in ROUGE-L is paired
with the first run. Published systems have no time here, so they are drawn as lines.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

import narrkit
from narrkit.runs.statistics import Estimate, estimate
from novel_verdicts import judged_lines


class System(NamedTuple):
    name: str
    right: Estimate
    rouge: Estimate
    rouge_change: Estimate
    seconds: float


def measured(run: Path, first_rouge: dict[str, float]) -> System:
    lines = [line for line in judged_lines(run) if line["id"] in first_rouge]
    books = [line["story_id"] for line in lines]
    right = estimate([100.0 * line["right"] for line in lines], books, bounds=(0, 100))
    rouge = estimate([line["scores"]["rougeL"] for line in lines], books, bounds=(0, 100))
    changes = [line["scores"]["rougeL"] - first_rouge[line["id"]] for line in lines]
    rouge_change = estimate(changes, books, bounds=(-100, 100))
    results = narrkit.Run(run).results
    return System(run.name, right, rouge, rouge_change, results["seconds"]["predict"] / results["n"])


def plot(systems: Sequence[System], published: Sequence[System], file: Path) -> None:
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    axes = figure.subplots()
    for system in systems:
        right = system.right
        low, high = right.low or 0.0, right.high or 100.0
        axes.plot([system.seconds] * 2, [low, high], color="tab:blue", linewidth=0.5)
        axes.plot(system.seconds, right.value, "o", color="tab:blue")
        axes.annotate(system.name, (system.seconds, 1), rotation=90, ha="center", fontsize=7)
    for number, system in enumerate(sorted(published, key=lambda system: -system.right.value), start=1):
        axes.axhline(system.right.value, color=f"C{number}", linestyle="--", linewidth=0.9, label=system.name)
    axes.set(xscale="log", xlabel="Seconds a question, on one core", ylabel="Right, % (model-labelled)", ylim=(0, 100))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    if published:
        figure.legend(loc="outside right upper", title="Published, given the whole book", frameon=False, fontsize=8)
    figure.savefig(file, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plot", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--published", type=Path, nargs="*", default=[])
    args = parser.parse_args()
    runs = [*args.runs, *args.published]
    ids = set.intersection(*({line["id"] for line in narrkit.Run(run).predictions()} for run in runs))
    first_rouge = {line["id"]: line["scores"]["rougeL"] for line in judged_lines(runs[0]) if line["id"] in ids}
    systems = [measured(run, first_rouge) for run in args.runs]
    published = [measured(run, first_rouge) for run in args.published]

    print(f"{len(ids)} questions\n\n| System | Right, % | ROUGE-L | Change | Seconds |\n|---|---|---|---|---|")
    for system in [*systems, *published]:
        estimates = (system.right, system.rouge, system.rouge_change)
        scores = [f"{one.value:.1f} ({one.low:.1f} to {one.high:.1f})" for one in estimates]
        seconds = f"{system.seconds:.1f}" if system in systems else ""
        print(f"| {system.name} | {' | '.join(scores)} | {seconds} |")
    plot(systems, published, args.plot)


if __name__ == "__main__":
    main()
