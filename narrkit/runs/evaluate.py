"""Evaluates a reader or a generator on a dataset."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from narrkit.backends.served.backend import ServedBackend
from narrkit.backends.served.connection import UnreachableError
from narrkit.config.build import name_of
from narrkit.config.job import Job
from narrkit.config.migration import migrate_config, replace_removed
from narrkit.core.errors import InputError, require_positive
from narrkit.core.interfaces import Dataset
from narrkit.core.progress import log
from narrkit.core.storage import digest
from narrkit.datasets.loading import (
    as_source,
    load_items,
    source_for,
    split_loader,
    split_to_evaluate,
    usual_evaluators,
)
from narrkit.datasets.recognition import compose_for
from narrkit.documents.tables import Source
from narrkit.models.usage import usual_tokens
from narrkit.registry.entries import NotInstalledError
from narrkit.runs.execute import execute, recorded_warnings
from narrkit.runs.folder import Run, read_config
from narrkit.runs.migration import is_imported
from narrkit.runs.specification import specify
from narrkit.runs.tasks import task_of
from narrkit.runs.token_estimate import prompt_tokens, uses_server
from narrkit.text.english import warn_unless_english

_LANGUAGE_SAMPLE = 200
"""The language is told from so many characters of so many items."""


def evaluate(
    data: Any = None,
    *overrides: str,
    split: str | None = None,
    limit: int | None = None,
    sample: int | None = None,
    out: str | Path | None = None,
    **settings: object,
) -> Run:
    """Score a reader, generator or questioner on a dataset, and keep the run in `out` (by default, under `runs/`).

    `data` is a path, a DataFrame, a `datasets.Dataset` or a list of dicts. Without it, the benchmark that `dataset`
    names is downloaded. `sample` takes a fixed random sample of that many items, and `limit` the first ones.
    """
    job = compose_for(data, overrides, settings)
    return evaluate_job(job, source_for(job.components["dataset"], data), split, limit, sample, out)


def rerun(config: str | Path, *, data: Any = None, out: str | Path | None = None) -> Run:
    """Run again what a run's config.yaml describes. `data` says where its data is now, if it has moved."""
    saved = read_config(Path(config))
    source = saved.pop("data", None)
    if not isinstance(source, dict) or "path" not in source or "dataset" not in saved:
        raise InputError(f"{config} names no data. Give the config.yaml of a run that `narrkit eval` made.")
    if is_imported(saved):
        raise InputError(f"{config} is of answers that were made elsewhere. Use `narrkit score` to score them again.")
    if data is None and str(source["path"]).startswith("<"):
        raise InputError(f"{config} was run on a table in memory, {source['path']}. Give that again as the data.")
    try:
        job = Job.from_config(replace_removed(migrate_config(saved)), {})
    except NotInstalledError as error:
        raise InputError(f"{error} Install its plugin, or name its file in the variable NARRKIT_PLUGINS.") from None
    require_own_servers(job, Path(config))
    data = source["path"] if data is None else source_for(job.components["dataset"], data)
    return evaluate_job(job, data, source.get("split"), source.get("limit"), source.get("sample"), out)


def require_own_servers(job: Job, config: Path) -> None:
    """Someone else's config could name their own server, to be sent the user's key."""
    for part in job.parts():
        if isinstance(part, ServedBackend) and part.key and part.url != replace(part, base_url=None).url:
            raise InputError(
                f"{config} would send {part.key_variable} to {part.base_url}. "
                f"To allow that, set {part.url_variable} to it."
            )


def evaluate_job(
    job: Job, data: Any, split: str | None, limit: int | None, sample: int | None, out: str | Path | None
) -> Run:
    with recorded_warnings() as warnings:
        job, items, source = _with_items(job, data, split, limit, sample)
        task = task_of(job.components)
        wanted = specify(job, task, items, source)
    return execute(wanted, Path(out) if out else new_folder(name_of(job.components[task.kind])), warnings=warnings)


def tokens_to_send(job: Job, data: Any, split: str | None, limit: int | None, sample: int | None) -> int | None:
    """About how many prompt tokens `evaluate_job` would send to served models. None if it has none, or cannot tell."""
    if not uses_server(job):
        return None
    job, items, _ = _with_items(job, data, split, limit, sample)
    job.set_up_readers()
    try:
        return prompt_tokens(job, items, items)
    except UnreachableError:
        log.warning("The server cannot be reached, so each story is counted whole.")
        return sum(usual_tokens(task_of(job.components).text_of(item)) for item in items)


def _with_items(
    job: Job, data: Any, split: str | None, limit: int | None, sample: int | None
) -> tuple[Job, list[Any], dict[str, Any]]:
    """The job set up for the data, the items that it runs on, and where they come from."""
    task = task_of(job.components)
    dataset = job.components["dataset"]
    source = as_source(data)
    split = split_to_evaluate(dataset, source, split)
    items = chosen_among(loaded_items(dataset, source, split, task.item_type), limit, sample)
    beginnings = [task.text_of(item)[:_LANGUAGE_SAMPLE] for item in items[:_LANGUAGE_SAMPLE]]
    warn_unless_english(" ".join(beginnings), str(source))
    if task.kind != "questioner":  # a dataset's evaluators are for its answers
        job = job.with_default_evaluators(usual_evaluators(dataset, items))
    if "reader" in job.components:
        job = replace(job, load_split=split_loader(dataset, source))
    return job, items, {"path": str(source), "split": split, "limit": limit, "sample": sample}


def loaded_items(dataset: Dataset, source: Source, split: str | None, item_type: type) -> list[Any]:
    items = list(load_items(dataset, source, split, item_type))
    require_unique_ids(items, source)
    return items


def require_unique_ids(items: Sequence[Any], source: Source) -> None:
    for item_id, count in Counter(item.id for item in items).items():
        if count > 1:
            raise InputError(f"{source} has the id '{item_id}' more than once. Give each item its own.")


def chosen_among(items: list[Any], limit: int | None, sample: int | None) -> list[Any]:
    require_positive(limit=limit, sample=sample)
    if sample:
        # By a hash of the id, so that the sample is the same under every seed and library version.
        drawn = set(sorted((item.id for item in items), key=digest)[:sample])
        items = [item for item in items if item.id in drawn]
    return items[:limit]


def new_folder(label: str) -> Path:
    """A folder under `runs/` that no other process has, even one started in the same second."""
    parent = Path("runs")
    parent.mkdir(exist_ok=True)
    made = tempfile.mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-{label}-", dir=parent)
    return parent / Path(made).name
