"""Turns a run's per-item scores into its metrics, overall and by slice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from narrkit.runs.folder import Line
from narrkit.runs.statistics import FEWEST_STORIES, estimate, resamples_stories

MOST_SLICE_VALUES = 50
FEW_STORIES = (
    f"There are fewer than {FEWEST_STORIES} stories, so single questions were resampled instead of whole stories. "
    "The result says nothing about other stories."
)


def summarize(lines: Sequence[Line], seed: int) -> dict[str, Any]:
    """The `failed`, `metrics`, `slices` and `notes` of results.json."""
    groups: dict[str, dict[str, list[Line]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        for name, value in line["slices"].items():
            groups[name][value].append(line)
    slices = {
        name: {value: {"n": len(group), "metrics": metrics(group, seed)} for value, group in sorted(values.items())}
        for name, values in groups.items()
        if len(values) <= MOST_SLICE_VALUES
    }
    notes = [
        f"The column '{name}' has over {MOST_SLICE_VALUES} values, so it is no slice."
        for name in groups
        if name not in slices
    ]
    scored = [line for line in lines if line["scores"]]
    if scored and not resamples_stories([line["story_id"] for line in scored]):
        notes.append(FEW_STORIES)
    if unscored := sum(not line["scores"] for line in lines if "references" in line):
        notes.append(f"{unscored} of {len(lines)} questions have no reference answer, so they are not scored.")
    if failed := sum("error" in line for line in lines):
        notes.append(f"{failed} of {len(lines)} items failed, and are scored as empty. predictions.jsonl says why.")
    return {"failed": failed, "metrics": metrics(lines, seed), "slices": slices, "notes": notes}


def metrics(lines: Sequence[Line], seed: int) -> dict[str, dict[str, Any]]:
    found = {}
    for metric in dict.fromkeys(metric for line in lines for metric in line["scores"]):
        scored = [line for line in lines if metric in line["scores"]]
        values = [line["scores"][metric] for line in scored]
        found[metric] = asdict(estimate(values, [line["story_id"] for line in scored], seed))
    return found
