"""Gives each job of an evaluation sweep its data, so that one sweep can cover several benchmarks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import NamedTuple

from narrkit.config.build import name_of
from narrkit.config.job import Job
from narrkit.config.overrides import key_of
from narrkit.core.errors import InputError
from narrkit.core.interfaces import Dataset
from narrkit.core.progress import log
from narrkit.datasets.loading import as_source, can_download
from narrkit.datasets.recognition import chosen_dataset, dataset_setting, recognized
from narrkit.documents.tables import Source
from narrkit.sweeps.plans import Plan, plans_of

_CHOOSING_KEYS = ("dataset", "generator", "questioner", "experiment", "cells")


class _Data(NamedTuple):
    """One --data, with the dataset whose layout it has and a name that no other has."""

    source: Source
    layout: str | None
    label: str


def eval_plans(data: object, overrides: Sequence[str], keywords: Mapping[str, object]) -> list[Plan]:
    """A job for each combination of the settings on each source. A benchmark with no source is to be downloaded."""
    given = _described(data, [*map(key_of, overrides), *keywords])
    plans = plans_of("eval", overrides, keywords)
    chosen = _chosen_datasets(plans)
    by_name = {name_of(dataset): dataset for dataset in chosen if dataset}
    jobs: list[tuple[str, Plan]] = []
    for plan, dataset in zip(plans, chosen, strict=True):
        if dataset is None:
            jobs += _on_each_layout(plan, given)
            continue
        own = [one for one in given if name_of(dataset) in _datasets_for(one, by_name)]
        on_each = [replace(plan, data=one.source, data_label=one.label if len(own) > 1 else "") for one in own]
        jobs += [(name_of(dataset), job) for job in on_each or [plan]]
    return _with_own_settings(jobs)


def _chosen_datasets(plans: Sequence[Plan]) -> list[Dataset | None]:
    """Composing a config is slow, so it is done once for each way of choosing."""
    choices = [tuple(term for term in plan.terms if key_of(term) in _CHOOSING_KEYS) for plan in plans]
    datasets = {}
    for choice, plan in zip(choices, plans, strict=True):
        if choice not in datasets:
            datasets[choice] = chosen_dataset(plan.overrides, plan.keywords)
    return [datasets[choice] for choice in choices]


def _described(data: object, keys: Sequence[str]) -> list[_Data]:
    """`data` is one source, or a list of paths."""
    if isinstance(data, list | tuple) and data and all(isinstance(path, str | PathLike) for path in data):
        sources = list(dict.fromkeys(map(as_source, data)))
    else:
        sources = [] if data is None else [as_source(data)]
    have_own_names = len({source.name for source in sources}) == len(sources)
    return [_Data(one, recognized(one, keys), one.name if have_own_names else str(one)) for one in sources]


def _on_each_layout(plan: Plan, given: Sequence[_Data]) -> Iterator[tuple[str, Plan]]:
    """The jobs of a plan that names no dataset, each with the name of the one that reads its data."""
    if not given:
        yield "table", plan
    layouts = [one.layout for one in given]
    for one in given:
        needs_label = len(given) > 1 and (one.layout is None or layouts.count(one.layout) > 1)
        job = replace(plan, data=one.source, data_label=one.label if needs_label else "")
        if one.layout:
            job, choice = job.without("dataset"), f"dataset={one.layout}"
            swept = [*job.swept, choice] if len(given) > 1 else job.swept
            job = replace(job, overrides=[*job.overrides, choice], swept=swept)
        yield one.layout or "table", job


def _datasets_for(data: _Data, chosen: Mapping[str, Dataset]) -> list[str]:
    """Which of the chosen datasets read the data: the one whose layout it has, or else those that have no other."""
    if len(chosen) == 1:
        return list(chosen)
    if data.layout and data.layout in chosen:
        return [data.layout]
    lacking = [name for name, dataset in chosen.items() if not can_download(dataset)]
    if not lacking:
        raise InputError(
            f"{data.source} is in the layout of none of {', '.join(chosen)}. Add {data.layout or 'table'} to dataset=."
        )
    return lacking


def _with_own_settings(jobs: Sequence[tuple[str, Plan]]) -> list[Plan]:
    """A setting such as `dataset.context=story` goes to those of the datasets that take it. One of them must."""
    refusals: dict[str, dict[str, str]] = {}  # by term, and then by dataset
    plans: dict[tuple[str, ...], Plan] = {}
    for name, plan in jobs:
        for term in [term for term in plan.terms if dataset_setting(key_of(term))]:
            by_dataset = refusals.setdefault(term, {})
            if name not in by_dataset:
                by_dataset[name] = _refusal(plan, key_of(term))
            if by_dataset[name]:
                plan = plan.without(key_of(term))
        plans.setdefault(tuple(plan.terms), plan)
    for term, by_dataset in refusals.items():
        if all(by_dataset.values()):
            raise InputError(" ".join(dict.fromkeys(by_dataset.values())))
        if any(by_dataset.values()):
            log.warning("%s does not apply to %s.", term, " or ".join(filter(by_dataset.get, by_dataset)))
    return list(plans.values())


def _refusal(plan: Plan, key: str) -> str:
    """Why the plan's dataset does not take that setting, or nothing if it does."""
    for other in map(key_of, plan.terms):
        if dataset_setting(other) and other != key:
            plan = plan.without(other)
    try:
        Job.compose("eval", plan.overrides, plan.keywords)
    except InputError as error:
        return str(error)
    return ""
