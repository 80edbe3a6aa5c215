"""Lays several runs' scores by slice side by side."""

from collections.abc import Mapping
from typing import Any

from narrkit.core.errors import unknown
from narrkit.runs.folder import Run


def breakdown(runs: Mapping[str, Run], only: str | None = None, metric: str | None = None) -> list[dict[str, Any]]:
    """A record for each run in each group of each slice."""
    records = []
    for label, run in runs.items():
        slices = run.results["slices"]
        if only is not None and only not in slices:
            raise unknown(f"slice of {run.path}:", only, slices)
        for name in [only] if only else slices:
            shown = run.require_metric(metric) if metric else _usual_metric(run, name)
            records += [
                {
                    "run": label,
                    "slice": name,
                    "group": group,
                    "n": found["n"],
                    "metric": shown,
                    **found["metrics"][shown],
                }
                for group, found in slices[name].items()
                if shown in found["metrics"]
            ]
    return records


def _usual_metric(run: Run, slice_name: str) -> str | None:
    # Recall asks whether the answer is in there at all, however much else was copied with it.
    return "rougeL_recall" if slice_name == "abstractiveness" and "rougeL_recall" in run.metrics else run.main_metric
