"""Runs a job over its items into a folder, going on from wherever the same job stopped."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from narrkit.config.job import Job
from narrkit.errors import NarrkitError, first_line
from narrkit.files.output import occupied
from narrkit.models.memory import seconds_loading
from narrkit.progress import log, progress
from narrkit.runs.folder import RESULTS, Line, Run, RunWriter
from narrkit.runs.provenance import provenance, signature
from narrkit.runs.summary import summarize
from narrkit.runs.tasks import Task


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
        if RESULTS.is_in(out) and not _failed_at_once(Run(out)):
            earlier = Run(out)
            if earlier.results["signature"] != results["signature"]:
                settings = earlier.config() if (out / "config.yaml").exists() else {}
                raise occupied(out, settings | {"signature": earlier.results["signature"]}, config | results)
            if earlier.results["status"] == "complete" and len(earlier.predictions()) == len(items):
                log.warning("%s already holds this run, so nothing was run again.", out)
                return earlier
            results["seconds"] = earlier.results["seconds"]
        writer.report(results)
        writer.start(config, task.passages(items))
        done = len(Run(out).predictions())
        try:
            with progress("Predicting", len(items), done) as advance:
                for start in range(done, len(items), task.chunk):
                    lines = _predict(job, task, items[start : start + task.chunk], results["seconds"])
                    writer.append(lines)
                    writer.report(results)
                    advance(len(lines))
        except Exception as error:
            writer.report(results | {"status": "failed", "error": first_line(error)})
            raise
        writer.report(results | summarize(Run(out).predictions(), job.seed) | {"status": "complete"})
    return Run(out)


def _failed_at_once(run: Run) -> bool:
    """Such a run holds nothing to lose, so the corrected command may take its folder."""
    return run.results["status"] == "failed" and not run.predictions()


def _predict(job: Job, task: Task, items: Sequence[Any], seconds: dict[str, float]) -> list[Line]:
    """The scored lines of some items. Adds the time that they took to `seconds`."""
    start, loading_before = time.perf_counter(), seconds_loading()
    lines, predictions = zip(*task.predict(items), strict=True)
    loading = seconds_loading() - loading_before
    seconds["load"] += loading
    seconds["predict"] += time.perf_counter() - start - loading
    scores: list[dict[str, float]] = [{} for _ in lines]
    for name, evaluator in job.evaluators.items():
        given = evaluator.score(predictions)
        if len(given) != len(lines):
            raise NarrkitError(f"The evaluator {name} gave {len(given)} scores for {len(lines)} predictions.")
        for merged, own in zip(scores, given, strict=True):
            merged.update({metric: float(value) for metric, value in own.items()})
    return [line | {"scores": own} for line, own in zip(lines, scores, strict=True)]
