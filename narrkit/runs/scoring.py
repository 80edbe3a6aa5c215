"""A run's second step: the evaluators score its saved predictions."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from narrkit.core.errors import NarrkitError
from narrkit.core.interfaces import CorpusEvaluator, Evaluator, direction_of
from narrkit.core.records import Prediction
from narrkit.runs.folder import Line
from narrkit.runs.statistics import Total

Marks = dict[str, dict[str, dict[str, Any]]]
"""What one item was given: each evaluator's `scores` and `statistics`, under its own names for the metrics."""


@dataclass(frozen=True)
class Metric:
    """One of a run's metrics: the evaluator that gave it, and what that evaluator calls it."""

    evaluator: str
    own_name: str


def mark(evaluators: Mapping[str, Evaluator], predictions: Sequence[Prediction]) -> list[Marks]:
    """What each prediction is given by every evaluator."""
    marks: list[Marks] = [{} for _ in predictions]
    for name, evaluator in evaluators.items():
        scores = _one_each(name, evaluator.score, predictions)
        for item, given in zip(marks, scores, strict=True):
            item[name] = {"scores": {metric: float(value) for metric, value in given.items()}, "statistics": {}}
        if isinstance(evaluator, CorpusEvaluator):
            statistics = _one_each(name, evaluator.statistics, predictions)
            for item, given in zip(marks, statistics, strict=True):
                item[name]["statistics"] = {metric: list(map(float, counts)) for metric, counts in given.items()}
    return marks


def _one_each(
    name: str, method: Callable[[Sequence[Prediction]], Sequence[Any]], predictions: Sequence[Prediction]
) -> Sequence[Any]:
    given = method(predictions)
    if len(given) != len(predictions):
        raise NarrkitError(f"The evaluator {name} gave {len(given)} scores for {len(predictions)} predictions.")
    return given


def name_metrics(marks: Sequence[Marks]) -> dict[str, Metric]:
    """The run's metrics by name. A name that several evaluators give becomes `EVALUATOR.NAME` for each of them."""
    metrics: dict[Metric, None] = {}
    givers: dict[str, set[str]] = defaultdict(set)
    for item in marks:
        for evaluator, given in item.items():
            for own_name in given["scores"]:
                metrics[Metric(evaluator, own_name)] = None
                givers[own_name].add(evaluator)
    named = {}
    for metric in metrics:
        is_shared = len(givers[metric.own_name]) > 1
        named[f"{metric.evaluator}.{metric.own_name}" if is_shared else metric.own_name] = metric
    return named


def scored_line(line: Line, marks: Marks, metrics: Mapping[str, Metric]) -> Line:
    """The line with these scores in the place of any that it had. Only a corpus metric adds `statistics`."""
    scores = {}
    statistics = {}
    for name, metric in metrics.items():
        given = marks[metric.evaluator]
        if metric.own_name in given["scores"]:
            scores[name] = given["scores"][metric.own_name]
        if metric.own_name in given["statistics"]:
            statistics[name] = given["statistics"][metric.own_name]
    scored = line | {"scores": scores}
    scored.pop("statistics", None)
    if statistics:
        scored["statistics"] = statistics
    return scored


def totals(evaluators: Mapping[str, Evaluator], metrics: Mapping[str, Metric]) -> dict[str, Total]:
    """For each corpus metric, the function from summed statistics to its score."""
    functions: dict[str, Total] = {}
    for name, metric in metrics.items():
        evaluator = evaluators[metric.evaluator]
        if isinstance(evaluator, CorpusEvaluator):
            functions[name] = partial(evaluator.total, metric.own_name)
    return functions


def directions(evaluators: Mapping[str, Evaluator], metrics: Mapping[str, Metric]) -> dict[str, str]:
    """Whether `higher` or `lower` is better, for each metric whose evaluator says so."""
    found = {}
    for name, metric in metrics.items():
        direction = direction_of(type(evaluators[metric.evaluator]), metric.own_name)
        if direction:
            found[name] = direction
    return found
