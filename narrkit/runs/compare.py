"""Compares runs on the same items, pair by pair."""

from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.runs.folder import Line, Run, open_runs
from narrkit.runs.statistics import estimate, holm, randomization_test, resamples_stories
from narrkit.runs.summary import FEW_STORIES

_IDENTITY = ("story_id", "passage_id", "question", "references", "ending")


@dataclass(frozen=True)
class Comparison:
    """Run `a` minus run `b` on one metric, with the 95% interval and the two-sided p-value.

    `p_holm` is corrected for all the pairs that were compared on this metric.
    """

    a: str
    b: str
    metric: str
    difference: float
    low: float | None
    high: float | None
    p: float
    p_holm: float


def compare(*runs: Run | str | Path, metric: str | None = None, seed: int = 0) -> list[Comparison]:
    """The paired difference of every two runs on one metric, or on each that both have."""
    if len(runs) < 2:
        raise InputError("A comparison needs at least two runs. Give their folders.")
    opened = open_runs(runs)
    comparisons = [comparison for a, b in combinations(opened, 2) for comparison in _compare_pair(a, b, metric, seed)]
    if not resamples_stories([line["story_id"] for line in opened[0].predictions()]):
        log.warning(FEW_STORIES)
    corrected = {
        name: iter(holm([one.p for one in comparisons if one.metric == name]))
        for name in {one.metric for one in comparisons}
    }
    return [replace(one, p_holm=next(corrected[one.metric])) for one in comparisons]


def paired_lines(a: Run, b: Run) -> list[tuple[Line, Line]]:
    """The two runs' lines item by item, or an InputError if they are not on the same items."""
    ours, theirs = ({line["id"]: line for line in run.predictions()} for run in (a, b))
    if odd := sorted(key for key in ours.keys() | theirs.keys() if _item(ours.get(key)) != _item(theirs.get(key))):
        raise InputError(
            f"{a.path} ({len(ours)} items) and {b.path} ({len(theirs)}) are not on the same items: {len(odd)} differ, "
            f"such as '{odd[0]}'. Run both with the same --data, --split, --sample and --limit."
        )
    return [(ours[key], theirs[key]) for key in sorted(ours)]


def _item(line: Line | None) -> list[Any] | None:
    return None if line is None else [line.get(key) for key in _IDENTITY]


def _compare_pair(a: Run, b: Run, only: str | None, seed: int) -> list[Comparison]:
    pairs = paired_lines(a, b)
    ours, theirs = (run.results["provenance"]["protocols"] for run in (a, b))
    if odd := [name for name in ours if theirs.get(name, ours[name]) != ours[name]]:
        raise InputError(
            f"{a.path} and {b.path} were scored differently by {odd[0]} ({ours[odd[0]]} and {theirs[odd[0]]}). "
            "Run both with the same evaluator settings."
        )
    comparisons = []
    for metric in a.metrics if only is None else [a.require_metric(only)]:
        if scored := [(one, other) for one, other in pairs if metric in one["scores"] and metric in other["scores"]]:
            differences = [one["scores"][metric] - other["scores"][metric] for one, other in scored]
            stories = [one["story_id"] for one, _ in scored]
            found, p = estimate(differences, stories, seed), randomization_test(differences, stories, seed)
            comparisons.append(Comparison(str(a.path), str(b.path), metric, found.value, found.low, found.high, p, p))
    if not comparisons:
        raise InputError(f"{a.path} and {b.path} have no metric in common. Run both with the same evaluator.")
    return comparisons
