"""Streams a corpus through an objective into a folder of examples, on every core where that helps."""

import hashlib
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from narrkit.config.job import Job, with_later_settings
from narrkit.core.errors import InputError, require_positive
from narrkit.core.identity import identity_of
from narrkit.core.interfaces import Objective
from narrkit.core.progress import progress
from narrkit.core.records import Harvest
from narrkit.core.storage import as_lines, digest, occupied
from narrkit.datasets.loading import load_items
from narrkit.models.ready import ready
from narrkit.training.prepared import MANIFEST, SPLITS, Prepared

_BATCH = 32
_VALIDATION_SHARE = 0.05

Batch = tuple[list[Any], int]
"""Some items, and the seed for them."""


def prepare(
    data: str | Path,
    *overrides: str,
    out: str | Path,
    split: str | None = None,
    limit: int | None = None,
    workers: int | None = None,
    **settings: object,
) -> Prepared:
    """Make training examples from a corpus with an `objective`. The same call again goes on from where it stopped."""
    return prepare_job(Job.compose("prepare", overrides, settings), Path(data), split, limit, Path(out), workers)


def prepare_job(job: Job, data: Path, split: str | None, limit: int | None, out: Path, workers: int | None) -> Prepared:
    if "objective" not in job.components:
        raise InputError(
            "There is no objective. Add one, such as objective=supervised; `narrkit plugins list` has them."
        )
    require_positive(limit=limit, workers=workers)
    objective, dataset = job.components["objective"], job.components["dataset"]
    split = split or ("train" if dataset.default_split else None)  # never a benchmark's test split unasked

    def items() -> Iterator[Any]:
        return islice(load_items(dataset, data, split, objective.item_type), limit)

    total, data_hash = _survey(items())
    ready(job)
    identity: dict[str, Any] = {"config": job.config(), "data_hash": data_hash}
    state: dict[str, Any] = identity | {
        "status": "running",
        "data": data.name,
        "split": split,
        "items": total,
        "done": 0,
    }
    state |= {"counts": {}, "examples": dict.fromkeys(SPLITS, 0), "bytes": dict.fromkeys(SPLITS, 0)}
    with MANIFEST.holding(out):
        if MANIFEST.is_in(out):
            state = MANIFEST.read(out)
            state["config"] = with_later_settings(state["config"])
            if any(state[key] != identity[key] for key in identity):
                raise occupied(out, state["config"] | state, identity["config"] | identity)
        MANIFEST.write(out, state)
        batches = _batches(islice(items(), state["done"], None), state["done"], job.seed)
        cores = min(workers or os.cpu_count() or 1, 1 + (total - state["done"]) // (4 * _BATCH))
        with progress("Preparing", total, state["done"]) as advance:
            for harvest in _harvests(objective, batches, cores if objective.single_threaded else 1):
                count = min(_BATCH, total - state["done"])
                _store(harvest, out, state)
                state["done"] += count
                MANIFEST.write(out, state)
                advance(count)
        published = [[*key, share] for key, share in objective.published_shares.items()]
        MANIFEST.write(out, state | {"status": "complete", "published_shares": published})
    return Prepared(out)


def _survey(items: Iterable[Any]) -> tuple[int, str]:
    """The number of items and their hash. Reading them all first also finds a bad row before any long work."""
    count, state = 0, hashlib.sha256()
    for item in items:
        count += 1
        state.update(identity_of(item).encode())
    return count, state.hexdigest()[:16]


def _batches(items: Iterator[Any], position: int, seed: int) -> Iterator[Batch]:
    # A batch's seed comes from its place, so neither a restart nor the number of cores changes the result.
    while batch := list(islice(items, _BATCH)):
        yield batch, int(digest(f"{seed}/{position}")[:8], 16)
        position += _BATCH


def _harvests(objective: Objective, batches: Iterator[Batch], cores: int) -> Iterator[Harvest]:
    if cores == 1:
        yield from (objective.prepare(*batch) for batch in batches)
        return
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _start_worker) as pool:
        pending: deque[Future[Harvest]] = deque()
        for batch in batches:  # not pool.map, which would read the whole corpus at once
            pending.append(pool.submit(objective.prepare, *batch))
            if len(pending) > cores:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _start_worker() -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interruption, once
    threadpool_limits(1)


def _store(harvest: Harvest, out: Path, state: dict[str, Any]) -> None:
    for split in SPLITS:
        own = [asdict(example) for example in harvest.examples if _split_of(example.story_id) == split]
        with (out / f"{split}.jsonl").open("ab") as stream:
            stream.truncate(state["bytes"][split])  # past that lies only what an interrupted batch wrote
            state["bytes"][split] += stream.write(as_lines(own).encode())
        state["examples"][split] += len(own)
    for (topic, name), count in harvest.counts.items():
        counts = state["counts"].setdefault(topic, {})
        counts[name] = counts.get(name, 0) + count


def _split_of(story_id: str) -> str:
    return "validation" if int(digest(story_id), 16) % 1000 < 1000 * _VALIDATION_SHARE else "train"
