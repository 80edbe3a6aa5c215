"""The scores by slice, laid out as a chart for each slice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from narrkit.report.axes import Axis, score_axis
from narrkit.report.slices import Slice
from narrkit.runs.benchmarks import Metric
from narrkit.runs.slicing import usual_metric
from narrkit.runs.statistics import Estimate
from narrkit.runs.systems import System

_MAX_GROUPS_SHOWN = 8


@dataclass(frozen=True)
class Group:
    """The items that have one value of a slice, with each system's score on them."""

    name: str
    scored: int
    scores: dict[System, Estimate] = field(default_factory=dict)
    failed: dict[System, int] = field(default_factory=dict)


@dataclass(frozen=True)
class SliceChart:
    """A slice with many values shows its largest groups, and collapses the others."""

    slice: Slice
    place: int
    """Among the section's slices."""
    metric: Metric
    axis: Axis
    shown: list[Group]
    folded: list[Group]


def slice_charts(slices: Sequence[Slice], metrics: Sequence[Metric]) -> list[SliceChart]:
    """A chart for each slice with several groups. The first of the metrics is the main one."""
    by_name = {metric.name: metric for metric in metrics}
    charts = []
    for place, one in enumerate(slices):
        metric = by_name[str(usual_metric(one.column, metrics[0].name, by_name))]
        groups = _groups(one, metric)
        if len(groups) > 1:
            largest = {group.name for group in sorted(groups, key=lambda group: -group.scored)[:_MAX_GROUPS_SHOWN]}
            shown = [group for group in groups if group.name in largest]
            folded = [group for group in groups if group.name not in largest]
            axis = score_axis(score for group in groups for score in group.scores.values())
            charts.append(SliceChart(one, place, metric, axis, shown, folded))
    return charts


def _groups(one: Slice, metric: Metric) -> list[Group]:
    groups: dict[str, Group] = {}
    for system in one.systems:
        failed = Counter(line["slices"].get(one.column) for lines in system.lines for line in lines if "error" in line)
        for name, saved in system.run.results["slices"].get(one.column, {}).items():
            score = system.score(metric.name, (one.column, name))
            if score:
                group = groups.setdefault(name, Group(name, saved["metrics"][metric.name].get("n", saved["n"])))
                group.scores[system] = score
                group.failed[system] = failed[name]
    return [groups[name] for name in one.groups if name in groups]
