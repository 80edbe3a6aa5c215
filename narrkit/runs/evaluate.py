"""Evaluates a reader or a generator on a dataset."""

import os
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from narrkit.backends.openai import ADDRESS, KEY, OpenAIBackend
from narrkit.config.build import name_of
from narrkit.config.job import Job
from narrkit.core.errors import InputError, require_positive
from narrkit.core.storage import digest
from narrkit.datasets.loading import load_items
from narrkit.models.ready import ready
from narrkit.runs.execute import execute
from narrkit.runs.folder import Run, read_config
from narrkit.runs.tasks import Answering, Task, Writing
from narrkit.text.english import warn_unless_english

_SAMPLED = 200


def evaluate(
    data: str | Path,
    *overrides: str,
    split: str | None = None,
    limit: int | None = None,
    sample: int | None = None,
    out: str | Path | None = None,
    **settings: object,
) -> Run:
    """Run a reader or generator over a dataset, score it, and keep the run in `out` (by default, under `runs/`).

    `sample` takes a fixed random sample of that many items, and `limit` the first ones.
    """
    return evaluate_job(Job.compose("eval", overrides, settings), data, split, limit, sample, out)


def rerun(config: str | Path, *, data: str | Path | None = None, out: str | Path | None = None) -> Run:
    """Run again what a run's config.yaml describes. `data` says where its data is now, if it has moved."""
    saved = read_config(Path(config))
    source = saved.pop("data", None)
    if not isinstance(source, dict) or "path" not in source or "dataset" not in saved:
        raise InputError(f"{config} names no data. Give the config.yaml of a run that `narrkit eval` made.")
    choice = [source.get(key) for key in ("split", "limit", "sample")]
    job = Job.from_config(saved, {})
    for part in job.parts():
        # Someone else's config could name their own server, to be sent the key.
        if (
            isinstance(part, OpenAIBackend)
            and os.environ.get(KEY)
            and part.base_url not in (None, os.environ.get(ADDRESS))
        ):
            raise InputError(f"{config} would send {KEY} to {part.base_url}. To allow that, set {ADDRESS} to it.")
    return evaluate_job(job, data or source["path"], choice[0], choice[1], choice[2], out)


def evaluate_job(
    job: Job, data: str | Path, split: str | None, limit: int | None, sample: int | None, out: str | Path | None
) -> Run:
    task: Task = Writing(job) if "generator" in job.components else Answering(job)
    split = split or job.components["dataset"].default_split
    items = _choose(_load(job, task, Path(data), split), limit, sample)
    warn_unless_english(" ".join(task.text_of(item)[:_SAMPLED] for item in items[:_SAMPLED]), str(data))
    ready(job)
    source = {"path": str(data), "split": split, "limit": limit, "sample": sample}
    return execute(job, task, items, source, Path(out) if out else new_folder(name_of(job.components[task.kind])))


def new_folder(label: str) -> Path:
    """A folder under `runs/` that no other process has, even one started in the same second."""
    Path("runs").mkdir(exist_ok=True)
    return Path("runs", Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-{label}-", dir="runs")).name)


def _load(job: Job, task: Task, path: Path, split: str | None) -> list[Any]:
    items = list(load_items(job.components["dataset"], path, split, task.item_type))
    if repeated := [key for key, count in Counter(item.id for item in items).items() if count > 1]:
        raise InputError(f"{path} has the id '{repeated[0]}' more than once. Give each item its own.")
    return items


def _choose(items: list[Any], limit: int | None, sample: int | None) -> list[Any]:
    require_positive(limit=limit, sample=sample)
    if sample:
        # By a hash of the id, so that the sample is the same under every seed and library version.
        drawn = set(sorted((item.id for item in items), key=digest)[:sample])
        items = [item for item in items if item.id in drawn]
    return items[:limit]
