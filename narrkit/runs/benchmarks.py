"""Sorts jobs into benchmarks: the sets of systems that were run on the same items and scored in the same way."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

import yaml

from narrkit.core.errors import InputError
from narrkit.registry.entries import installed
from narrkit.runs.comparability import scoring_difference
from narrkit.runs.folder import RESULTS, Run, group_by_items
from narrkit.runs.migration import is_imported
from narrkit.runs.names import names_of
from narrkit.runs.outcomes import NOT_RUN, Outcome
from narrkit.runs.pairs import Pair
from narrkit.runs.setups import setup_of
from narrkit.runs.statistics import Estimate
from narrkit.runs.systems import System, systems_of


@dataclass(frozen=True)
class Metric:
    name: str
    higher_is_better: bool | None

    @property
    def direction(self) -> str:
        if self.higher_is_better is None:
            return "no direction is known"
        return "higher is better" if self.higher_is_better else "lower is better"


class Benchmark:
    """`rows` has each system that has a job on it, and `systems` those with a complete run."""

    def __init__(self, title: str, rows: Sequence[System]) -> None:
        self.title = title
        self.rows = rows
        self.systems = [system for system in rows if system.runs]
        self._scores: dict[Metric, dict[System, Estimate]] = {}

    @property
    def runs(self) -> list[Run]:
        return [run for system in self.systems for run in system.runs]

    @cached_property
    def metrics(self) -> list[Metric]:
        """Every metric of its systems, with the main one first."""
        runs = [system.run for system in self.systems]
        metrics: dict[str, Metric] = {}
        for run in runs:
            for name in run.metrics:
                metrics.setdefault(name, Metric(name, run.higher_is_better(name)))

        def priority(metric: Metric) -> tuple[int, bool, bool]:
            shared_by = sum(metric.name in run.metrics for run in runs)
            is_usual = any(run.main_metric == metric.name for run in runs)
            return shared_by, metric.higher_is_better is not None, is_usual

        main = max(metrics.values(), key=priority, default=None)
        return sorted(metrics.values(), key=lambda metric: metric != main)

    def scores(self, metric: Metric) -> dict[System, Estimate]:
        if metric not in self._scores:
            scores = {system: system.score(metric.name) for system in self.systems}
            self._scores[metric] = {system: score for system, score in scores.items() if score}
        return self._scores[metric]

    def ranking(self, metric: Metric) -> list[System]:
        """The systems with a finite score, best first. None if the metric has no direction."""
        if metric.higher_is_better is None:
            return []
        values = {system: score.value for system, score in self.scores(metric).items() if score.is_finite}
        return sorted(values, key=values.__getitem__, reverse=metric.higher_is_better)

    def is_undecided(self, metric: Metric) -> bool:
        """Whether failed items could change which system is best."""
        ranking = self.ranking(metric)
        doubtful = [other for other in ranking[1:] if other.failed or ranking[0].failed]
        try:
            return any(Pair.of(ranking[0], other, metric.name).is_undecided for other in doubtful)
        except InputError:
            return True

    def best(self, metric: Metric) -> list[System]:
        """The winner, or all that share the best score. Nothing if there was no contest, or it is undecided."""
        ranking, scores = self.ranking(metric), self.scores(metric)
        if len(ranking) < 2 or self.is_undecided(metric):
            return []
        return [system for system in ranking if math.isclose(scores[system].value, scores[ranking[0]].value)]

    @cached_property
    def published(self) -> list[dict[str, Any]]:
        """What papers report on the same items and with the same protocols, from each plugin's published.yaml."""
        tables: list[dict[str, Any]] = []
        for folder in installed().config_dirs:
            file = folder / "published.yaml"
            tables += yaml.safe_load(file.read_bytes()) if file.is_file() else []
        return [table for table in tables if any(_is_like(table, system.run) for system in self.systems)]


def _is_like(published: dict[str, Any], run: Run) -> bool:
    protocols = run.results["provenance"]["protocols"]
    is_scored_alike = all(protocols.get(name) in allowed for name, allowed in published.get("protocols", {}).items())
    return is_scored_alike and (published["data"], published["n"]) == (_dataset_of(run), run.results["n"])


def benchmarks_of(outcomes: Sequence[Outcome], metrics: Collection[str] = ()) -> list[Benchmark]:
    """With `metrics`, only those have to be scored in the same way."""
    groups = _complete_groups(outcomes, metrics)
    for outcome in outcomes:
        if outcome.run is None:
            group = next((group for group in groups if any(_belongs_with(outcome, one) for one in group)), None)
            if group is None:
                groups.append([outcome])
            else:
                group.append(outcome)
    groups.sort(key=lambda group: min(map(outcomes.index, group)))

    names = names_of(outcomes)
    titles = _titles(groups)
    benchmarks = [Benchmark(title, systems_of(group, names)) for title, group in zip(titles, groups, strict=True)]
    systems = sorted((system for one in benchmarks for system in one.rows), key=lambda system: system.number)
    rows = list(dict.fromkeys(system.name for system in systems))
    for system in systems:
        system.number = rows.index(system.name)
    return benchmarks


def _complete_groups(outcomes: Sequence[Outcome], metrics: Collection[str]) -> list[list[Outcome]]:
    by_run = {outcome.run: outcome for outcome in outcomes if outcome.run}
    groups = []
    for runs in group_by_items(by_run):
        groups += [[by_run[run] for run in group] for group in _group_by_scoring(runs, metrics)]
    return groups


def _group_by_scoring(runs: list[Run], metrics: Collection[str]) -> list[list[Run]]:
    if not scoring_difference(runs, metrics):  # one check is enough, and it may have to score old runs again
        return [runs]
    groups: list[list[Run]] = []
    for run in runs:
        group = next((group for group in groups if not scoring_difference([*group, run], metrics)), None)
        if group is None:
            groups.append([run])
        else:
            group.append(run)
    return groups


def _belongs_with(incomplete: Outcome, other: Outcome) -> bool:
    """Whether a job with no complete run was meant for the other's benchmark. A cell that was not run fits any."""
    if incomplete.status == NOT_RUN:
        return True
    if incomplete.terms and other.terms and incomplete.terms.sweep == other.terms.sweep:
        return incomplete.terms.benchmark == other.terms.benchmark
    if RESULTS.is_in(incomplete.path) and RESULTS.is_in(other.path):
        return Run(incomplete.path).data_hash == Run(other.path).data_hash
    return other.path.is_relative_to(incomplete.path.parent)


def _titles(groups: Sequence[Sequence[Outcome]]) -> list[str]:
    """The dataset of each benchmark. Where that is not enough, the first signature field that differs."""
    titles = list(map(_title_of, groups))
    fields = [_signature_fields(group[0]) for group in groups]
    distinct = []
    for title, own in zip(titles, fields, strict=True):
        namesakes = [other for name, other in zip(titles, fields, strict=True) if name == title]
        differing = [key for key in own if any(other.get(key, own[key]) != own[key] for other in namesakes)]
        distinct.append(f"{title} ({differing[0]}:{own[differing[0]]})" if differing else title)
    counts = Counter(distinct)
    return [f"{title} #{place}" if counts[title] > 1 else title for place, title in enumerate(distinct, start=1)]


def _title_of(group: Sequence[Outcome]) -> str:
    runs = [outcome.run for outcome in group if outcome.run]
    if runs:
        return dataset_title(runs)
    return " ".join(group[0].terms.benchmark.values() if group[0].terms else []) or "status"


def dataset_title(runs: Sequence[Run]) -> str:
    """The dataset and split, or the name of a file of the user's own. Never that of one system among several."""
    dataset = _dataset_of(runs[0])
    name, _, split = dataset.partition(":")
    files = _data_files(runs) if split == "all" else set()
    if files:
        return files.pop() if len(files) == 1 else name
    return dataset.replace(":", " ", 1).replace(",", ", ")


def _data_files(runs: Sequence[Run]) -> set[str]:
    """The files that the items were read from. One that holds a system's answers counts only if there is no other."""
    configs = [run.config() for run in runs if (run.path / "config.yaml").is_file()]
    answer_files = {setup_of(run).component for run in runs if is_imported(run.settings)}
    files = {PurePath((config.get("data") or {}).get("path") or "").name for config in configs} - {""}
    return files - answer_files or files


def _dataset_of(run: Run) -> str:
    """The dataset and split, as a signature names them."""
    return run.results["signature"].partition("|")[0]


def _signature_fields(outcome: Outcome) -> dict[str, str]:
    if outcome.run is None:
        return {}
    results = outcome.run.results
    return {"n": str(results["n"]), "data": outcome.run.data_hash[:8], **results["provenance"]["protocols"]}
