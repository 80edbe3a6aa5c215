"""Says why the runs of one section are not compared with those of another."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from narrkit.runs.benchmarks import Benchmark, dataset_title
from narrkit.runs.comparability import why_not_compared
from narrkit.runs.folder import group_by_items


class Separation(NamedTuple):
    other_title: str
    reason: str


def separations_among(benchmarks: Sequence[Benchmark]) -> dict[Benchmark, Separation]:
    """What keeps each benchmark apart from the one most like it."""
    groups = group_by_items(run for one in benchmarks for run in one.runs)
    items = {one: next(place for place, group in enumerate(groups) if one.runs[0] in group) for one in benchmarks}
    datasets = {one: dataset_title(one.runs) for one in benchmarks}
    compared = {(a.name, b.name) for one in benchmarks for a, b in product(one.rows, repeat=2)}

    def grounds(one: Benchmark, other: Benchmark) -> tuple[bool, bool, bool]:
        """For expecting a comparison, strongest first. The same systems on another dataset give none."""
        never_meet = any((a.name, b.name) not in compared for a, b in product(one.systems, other.systems))
        return items[one] == items[other], datasets[one] == datasets[other], never_meet

    separations = {}
    for one in benchmarks:
        others = {other: grounds(one, other) for other in benchmarks if other is not one}
        closest = max(others, key=others.__getitem__, default=None)
        if closest and any(others[closest]):
            reason = why_not_compared(one.runs, closest.runs, are_on_same_items=items[one] == items[closest])
            separations[one] = Separation(closest.title, reason)
    return separations
