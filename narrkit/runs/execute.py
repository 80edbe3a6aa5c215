"""Runs a job over its items into a folder, going on from wherever the same job stopped."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from narrkit.config.job import Job, with_later_settings
from narrkit.core.errors import NarrkitError, first_line
from narrkit.core.progress import log, progress
from narrkit.core.storage import occupied
from narrkit.models.memory import seconds_loading
from narrkit.runs.failures import outcomes
from narrkit.runs.folder import RESULTS, Line, Run, RunWriter
from narrkit.runs.provenance import provenance, signature, with_settings
from narrkit.runs.summary import summarize
from narrkit.runs.tasks import Outcome, Task


def execute(job: Job, task: Task, items: Sequence[Any], data: Mapping[str, Any], out: Path) -> Run:
    """The complete run. `data` records where the items came from."""
    config = job.config() | ({"data": dict(data)} if data else {})
    facts = provenance(job, items)
    results: dict[str, Any] = {
        "status": "running",
        "kind": task.kind,
        "n": len(items),
        "metrics": {},
        "slices": {},
        "signature": signature(job, task.kind, data.get("split"), len(items), facts),
        "seconds": {"load": 0.0, "predict": 0.0},
        "provenance": facts,
    }
    writer = RunWriter(out)
    with RESULTS.holding(out):
        if RESULTS.is_in(out) and not _failed_at_once(earlier := Run(out)):
            _require_same(earlier, config, results)
            if earlier.results["status"] == "complete" and len(earlier.predictions()) == len(items):
                log.warning("%s already holds this run, so nothing was run again.", out)
                return earlier
            results["seconds"] = earlier.results["seconds"]
        writer.report(results)
        writer.start(config, task.passages(items))
        done = len(Run(out).predictions())
        try:
            with progress("Predicting", len(items), done) as advance:
                for chunk in _timed(outcomes(task, items[done:], has_worked=done > 0), results["seconds"]):
                    writer.append(_scored(job, chunk))
                    writer.report(results)
                    advance(len(chunk))
        except Exception as error:
            with suppress(OSError):  # a full disk has no room for the news either
                writer.report(results | {"status": "failed", "error": first_line(error)})
            raise
        writer.report(results | summarize(Run(out).predictions(), job.seed) | {"status": "complete"})
    return Run(out)


def _failed_at_once(run: Run) -> bool:
    """Such a run holds nothing to lose, so the corrected command may take its folder."""
    return run.results["status"] == "failed" and not run.predictions()


def _require_same(earlier: Run, config: Mapping[str, Any], results: Mapping[str, Any]) -> None:
    if earlier.results["signature"] == results["signature"]:
        return
    saved = earlier.config() if (earlier.path / "config.yaml").exists() else {}
    source = {"data": saved.pop("data", {})}
    settings = with_later_settings(saved)
    if with_settings(earlier.results["signature"], settings) != results["signature"]:
        before, now = (
            {"the data's hash": one["provenance"]["data_hash"], "signature": one["signature"]}
            for one in (earlier.results, results)
        )
        raise occupied(earlier.path, settings | source | before, {**config, **now})


def _timed(chunks: Iterator[list[Outcome]], seconds: dict[str, float]) -> Iterator[list[Outcome]]:
    """The chunks, with the time that each took to make added to `seconds`."""
    start, loading_before = time.perf_counter(), seconds_loading()
    for chunk in chunks:
        loading = seconds_loading() - loading_before
        seconds["load"] += loading
        seconds["predict"] += time.perf_counter() - start - loading
        yield chunk
        start, loading_before = time.perf_counter(), seconds_loading()


def _scored(job: Job, chunk: Sequence[Outcome]) -> list[Line]:
    lines, predictions = zip(*chunk, strict=True)
    scores: list[dict[str, float]] = [{} for _ in lines]
    for name, evaluator in job.evaluators.items():
        given = evaluator.score(predictions)
        if len(given) != len(lines):
            raise NarrkitError(f"The evaluator {name} gave {len(given)} scores for {len(lines)} predictions.")
        for merged, own in zip(scores, given, strict=True):
            merged.update({metric: float(value) for metric, value in own.items()})
    return [line | {"scores": own} for line, own in zip(lines, scores, strict=True)]
