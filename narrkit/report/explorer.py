"""The items with every system's output, as the data for the page's script."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from narrkit.report.evidence import Citation, citations_in, quotes_of
from narrkit.report.html import figure
from narrkit.report.slices import Slice
from narrkit.runs.benchmarks import Metric
from narrkit.runs.folder import Line
from narrkit.runs.systems import System

_ITEM_FIELDS = ("id", "question", "answer", "ending", "references", "choices", "passage_id")
_MAX_WHOLE_PASSAGE_LENGTH = 20_000  # characters; of a longer story, the page holds only what is cited


def explorer_data(
    systems: Sequence[System], metrics: Sequence[Metric], slices: Sequence[Slice]
) -> dict[str, Any] | None:
    """Each passage and each quote is there once. An output names its quotes by their places in the list.

    An item has a value, or None, for each of the slices, and an output for each of the systems.
    """
    if not systems:
        return None
    passages = systems[0].run.passages()
    whole = {key: text for key, text in passages.items() if 0 < len(text) <= _MAX_WHOLE_PASSAGE_LENGTH}
    lines_by_id: dict[str, list[Line]] = {}
    citations = []
    shown = []
    for system in systems:
        for label, lines in _distinct_runs(system).items():
            shown.append({"label": label, "name": system.name, "number": system.number})
            for line in lines:
                lines_by_id.setdefault(line["id"], []).append(line)
                if line.get("passage_id") not in whole:
                    citations += citations_in(line)
    quotes = quotes_of(citations, passages)
    places = {citation: place for place, citation in enumerate(quotes)}
    return {
        "systems": shown,
        "metrics": [_metric(metric, systems) for metric in metrics],
        "slices": list(map(_slice, slices)),
        "passages": whole,
        "quotes": [quote._asdict() for quote in quotes.values()],
        "items": [_item(lines, metrics, slices, places) for lines in lines_by_id.values()],
    }


def _distinct_runs(system: System) -> dict[str, list[Line]]:
    """The lines of each seed under a label, or of only the first if all are the same."""
    if system.lines.count(system.lines[0]) == len(system.lines):
        return {system.name: system.lines[0]}
    seeds = ["/".join(map(str, dict.fromkeys(own))) for own in system.seeds]
    return {f"{system.name} seed={seed}": lines for seed, lines in zip(seeds, system.lines, strict=True)}


def _metric(metric: Metric, systems: Sequence[System]) -> dict[str, Any]:
    is_corpus_score = any(metric.name in line.get("statistics", {}) for line in systems[0].lines[0])
    return {
        "name": f"{metric.name} of the item alone" if is_corpus_score else metric.name,
        "direction": metric.direction,
        "lowerIsBetter": metric.higher_is_better is False,
    }


def _slice(one: Slice) -> dict[str, Any]:
    numbers = [system.number for system in one.systems]
    return {"column": one.column, "groups": one.groups, "owners": one.owners, "systems": numbers}


def _item(
    lines: Sequence[Line], metrics: Sequence[Metric], slices: Sequence[Slice], places: Mapping[Citation, int]
) -> dict[str, Any]:
    item = {key: lines[0][key] for key in _ITEM_FIELDS if key in lines[0]}
    item["slices"] = [one.values.get(item["id"]) for one in slices]
    item["outputs"] = [_output(line, metrics, places) for line in lines]
    return item


def _output(line: Line, metrics: Sequence[Metric], places: Mapping[Citation, int]) -> dict[str, Any]:
    output = {
        "text": line["text"] if "ending" in line else line["prediction"],
        "scores": [_number(line["scores"].get(metric.name)) for metric in metrics],
        "spans": line.get("evidence", []),
        "quotes": [places[citation] for citation in citations_in(line) if citation in places],
    }
    if line.get("steps"):
        output["steps"] = [_step(step) for step in line["steps"]]
    if "error" in line:
        output["error"] = line["error"]
    if line.get("found") is False:
        output["isLowConfidence"] = True
    if line.get("finished") is False:
        output["isUnfinished"] = True
    return output


def _step(step: Mapping[str, Any]) -> dict[str, Any]:
    candidates = [candidate | {"score": _number(candidate["score"])} for candidate in step["candidates"]]
    return {**step, "candidates": candidates}


def _number(score: float | None) -> float | str | None:
    """A score for JSON, which has no infinity or NaN. Those go as the text to show."""
    if score is None:
        return None
    return round(score, 2) if math.isfinite(score) else figure(score)
