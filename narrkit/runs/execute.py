"""Carries a run out in its folder: predict, save, score. A stopped run is resumed, and failed items are retried."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError, first_line
from narrkit.core.progress import log, progress
from narrkit.models import usage
from narrkit.models.model_cache import seconds_loading
from narrkit.runs.folder import RESULTS, Line, Run, RunWriter
from narrkit.runs.metrics import name_metrics, score_items, scored_line, summarize
from narrkit.runs.predicting import predict, retry
from narrkit.runs.specification import Specification, require_same_run
from narrkit.runs.token_estimate import announce, uses_server


def execute(
    wanted: Specification,
    out: Path,
    predictions: Sequence[Line] | None = None,
    seconds: Mapping[str, float] | None = None,
    warnings: Sequence[str] = (),
) -> Run:
    """The complete run. With `predictions`, a line for each item that took `seconds` to make, it only scores.

    `warnings` were given while it was prepared. They are saved with those that it gives itself.
    """
    results = _first_results(wanted)
    results["seconds"].update(seconds or {})
    writer = RunWriter(out)
    with RESULTS.holding(out), recorded_warnings(warnings) as recorded:
        results["warnings"] = recorded
        earlier = Run(out)
        was_scoring = False
        if RESULTS.is_in(out) and not _failed_at_once(earlier):
            require_same_run(earlier, wanted)
            results |= {key: earlier.results[key] for key in ("seconds", "usage") if key in earlier.results}
            recorded[:] = dict.fromkeys(earlier.results.get("warnings", []) + recorded)
            has_same_plugins = earlier.results["provenance"]["plugins"] == wanted.provenance["plugins"]
            has_changed = has_same_plugins and predictions is None and _retry_failed(wanted, earlier, results)
            has_predicted = len(earlier.predictions()) == len(wanted.items)
            if has_predicted and earlier.results["status"] == "complete" and not has_changed:
                version = earlier.results["provenance"]["versions"]["narrkit"]
                log.warning("%s already holds this run, made by narrkit %s. No answer was changed.", out, version)
                return Run(out)
            was_scoring = has_predicted and has_same_plugins and earlier.results["signature"] == wanted.signature
        if not was_scoring:
            writer.discard_item_scores()
        _report(writer, results)
        writer.start(wanted.config, wanted.task.passages(wanted.items))
        if predictions is not None:
            writer.replace_predictions(predictions)
        try:
            _predict_the_rest(wanted, writer, results)
            results |= _score(wanted, writer)
            if predictions is not None and not results["metrics"]:
                reasons = results["notes"] or ["No evaluator was named."]
                raise InputError(f"Nothing was scored. {' '.join(reasons)} Choose another evaluator, or other data.")
        except Exception as error:
            with suppress(OSError):  # a full disk has no room for the news either
                _report(writer, results | {"status": "failed", "error": first_line(error)})
            raise
        _report(writer, results | {"status": "complete"})
        writer.discard_item_scores()
    return Run(out)


@contextmanager
def recorded_warnings(earlier: Sequence[str] = ()) -> Iterator[list[str]]:
    """Yield a list that gains each different warning as it is logged."""
    messages = list(earlier)

    def record(entry: logging.LogRecord) -> bool:
        # A failed item's error is saved in its line instead, where a retry removes it.
        if entry.levelno >= logging.WARNING and entry.module != "predicting":
            message = entry.getMessage().encode(errors="replace").decode()
            if message not in messages:
                messages.append(message)
        return True

    log.addFilter(record)  # a handler would stop Python from printing warnings in a program that has no other
    try:
        yield messages
    finally:
        log.removeFilter(record)


def _first_results(wanted: Specification) -> dict[str, Any]:
    return {
        "status": "running",
        "kind": wanted.task.kind,
        "settings": wanted.settings_in(wanted.config),
        "n": len(wanted.items),
        "metrics": {},
        "directions": {},
        "ranges": {},
        "scored_by": {},
        "slices": {},
        "signature": wanted.signature,
        "seconds": {"load": 0.0, "predict": 0.0},
        **({"usage": dict.fromkeys(usage.COUNTS, 0)} if uses_server(wanted.job) else {}),
        "provenance": dict(wanted.provenance),
    }


def _report(writer: RunWriter, results: dict[str, Any]) -> None:
    """Save the results. Their `usage` is that of earlier commands, so this command's is added."""
    if "usage" in results:
        results = results | {"usage": usage.meter().added_to(results["usage"])}
    writer.report(results)


def _failed_at_once(run: Run) -> bool:
    """Such a run holds nothing to lose, so the corrected command may take its folder."""
    return run.results["status"] == "failed" and not run.predictions()


def _retry_failed(wanted: Specification, earlier: Run, results: dict[str, Any]) -> bool:
    """Whether any of the run's failed items works now. Until one does, a complete run stays complete."""
    lines = {line["id"]: line for line in earlier.predictions()}
    failed = [item for item in wanted.items if "error" in lines.get(item.id, {})]
    if not failed:
        return False
    log.info("Retrying the failed items (%d).", len(failed))
    announce(wanted.job, failed)
    writer = RunWriter(earlier.path)
    has_changed = False
    for repaired in _timed(retry(wanted.job, wanted.task, failed), results["seconds"]):
        has_changed = True
        _report(writer, results)
        writer.discard_item_scores()
        lines |= {line["id"]: line | {"scores": {}} for line in repaired}
        writer.replace_predictions(lines.values())
    if not has_changed:
        _report(writer, earlier.results)
    return has_changed


def _predict_the_rest(wanted: Specification, writer: RunWriter, results: dict[str, Any]) -> None:
    done = len(Run(writer.path).predictions())
    announce(wanted.job, wanted.items[done:], wanted.items[len(writer.item_scores()) :])
    groups = predict(wanted.job, wanted.task, wanted.items[done:], has_worked=done > 0)
    with progress("Predicting", len(wanted.items), done) as advance:
        for lines in _timed(groups, results["seconds"]):
            writer.append_predictions(lines)
            _report(writer, results)
            advance(len(lines))


def _timed(groups: Iterator[list[Line]], seconds: dict[str, float]) -> Iterator[list[Line]]:
    """The groups of lines, with the time that each took to make added to `seconds`."""
    while True:
        start = time.perf_counter()
        loading_before = seconds_loading()
        lines = next(groups, None)
        if lines is None:
            return
        loading = seconds_loading() - loading_before
        seconds["load"] += loading
        seconds["predict"] += time.perf_counter() - start - loading
        yield lines


def _score(wanted: Specification, writer: RunWriter) -> dict[str, Any]:
    """Add the scores to the saved predictions, and return what results.json says of them."""
    evaluators = wanted.job.evaluators
    lines = Run(writer.path).predictions()
    _score_the_rest(wanted, lines, writer)
    item_scores = writer.item_scores()
    metrics = name_metrics(evaluators, item_scores)
    scored = [scored_line(line, item, metrics) for line, item in zip(lines, item_scores, strict=True)]
    writer.replace_predictions(scored)
    summary = summarize(scored, metrics, wanted.job.seed)
    lacks_references = all(line.get("references") == [] for line in lines)  # which has a note of its own
    for name in evaluators:
        if name not in summary["scored_by"].values() and not lacks_references:
            summary["notes"].append(f"The evaluator {name} could score none of these items.")
    return summary


def _score_the_rest(wanted: Specification, lines: Sequence[Line], writer: RunWriter) -> None:
    done = len(writer.item_scores())
    with progress("Scoring", len(lines), done) as advance:
        for batch in wanted.task.batches(wanted.items[done:]):
            predictions = list(map(wanted.task.prediction, batch, lines[done : done + len(batch)]))
            writer.append_item_scores(score_items(wanted.job.evaluators, predictions))
            done += len(batch)
            advance(len(batch))
