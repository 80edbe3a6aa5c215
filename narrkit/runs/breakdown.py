"""Lays several runs' scores by slice side by side."""

from collections.abc import Mapping
from typing import Any

from narrkit.core.errors import unknown
from narrkit.runs.folder import Run


def breakdown(runs: Mapping[str, Run], only: str | None = None, metric: str | None = None) -> list[dict[str, Any]]:
    """A record for each run in each group of each slice, or of the slice named `only`."""
    known: set[str] = set()
    records = []
    for label, run in runs.items():
        for name in run.results["slices"]:
            known.add(name)
            if only in (None, name):
                shown = run.require_metric(metric) if metric else _usual_metric(run, name)
                records += _records(label, run, name, shown)
    if only is not None and only not in known:
        raise unknown("slice", only, known)
    return records


def _records(label: str, run: Run, slice_name: str, metric: str | None) -> list[dict[str, Any]]:
    lines = run.predictions() if run.failed else []
    failed_groups = [line["slices"].get(slice_name) for line in lines if "error" in line]
    records = []
    for group, found in run.results["slices"][slice_name].items():
        if metric in found["metrics"]:
            record = {"run": label, "slice": slice_name, "group": group, "n": found["n"], "metric": metric}
            records.append(record | found["metrics"][metric] | {"failed": failed_groups.count(group)})
    return records


def _usual_metric(run: Run, slice_name: str) -> str | None:
    # Recall asks whether the answer is in there at all, however much else was copied with it.
    if slice_name == "abstractiveness" and run.main_metric == "rougeL" and "rougeL_recall" in run.metrics:
        return "rougeL_recall"
    return run.main_metric
