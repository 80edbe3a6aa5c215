"""Gathers what the report shows: a section for each set of items that some of the runs share."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from narrkit.core.errors import InputError, OccupiedError
from narrkit.core.progress import log
from narrkit.core.storage import replace_file
from narrkit.registry.entries import installed
from narrkit.report import plots
from narrkit.report.html import render
from narrkit.runs.breakdown import breakdown
from narrkit.runs.folder import RESULTS, Run, labels_of, open_runs

_TEMPLATE = Path(__file__).with_name("assets") / "report.html"
_OWN_MARK = b'<meta name="generator" content="narrkit report">'
_STORY_FIELDS = ("text", "steps")
_ANSWER_FIELDS = ("prediction", "evidence")

Systems = Mapping[str, Run]


def write_report(*runs: Run | str | Path, out: str | Path) -> Path:
    """Write the report on some runs, or on those of a sweep's folder. It replaces only an earlier report."""
    file = Path(out)
    if file.is_dir() or (file.exists() and _OWN_MARK not in file.read_bytes()[:1000]):
        raise OccupiedError(f"{file} exists and is not a report. Give --out another name.")
    opened = open_runs(found for run in runs for found in _runs_in(run))
    if not opened:
        raise InputError("A report needs at least one complete run. Give its folder.")
    groups: dict[str, list[Run]] = {}
    for run in opened:
        groups.setdefault(run.results["provenance"]["data_hash"], []).append(run)
    sections = [_section(dict(zip(labels_of(group), group, strict=True))) for group in groups.values()]
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, render(_TEMPLATE, sections=sections))
    return file


def _runs_in(run: Run | str | Path) -> Iterator[Run | str | Path]:
    if isinstance(run, Run) or not (Path(run) / "summary.csv").is_file():
        yield run
        return
    for job in map(Run, sorted(filter(RESULTS.is_in, Path(run).iterdir()))):
        if job.results["status"] == "complete":
            yield job
        else:
            log.warning("%s is not complete, so the report leaves it out.", job.path)


def _section(systems: Systems) -> dict[str, Any]:
    first = next(iter(systems.values()))
    data, n = first.results["signature"].partition("|")[0], first.results["n"]
    metric = next(filter(None, (run.main_metric for run in systems.values())), None)
    notes = [note for run in systems.values() for note in run.results["notes"]]
    protocols = {pair for run in systems.values() for pair in run.results["provenance"]["protocols"].items()}
    if len(protocols) > len(dict(protocols)):
        notes.append("These runs were not all scored in the same way. See their signatures.")
    return {
        "data": data,
        "n": n,
        "systems": systems,
        "metrics": list(dict.fromkeys(name for run in systems.values() for name in run.metrics)),
        "notes": list(dict.fromkeys(notes)),
        "published": _published(data),
        "plots": {title: b64encode(image).decode() for title, image in _plots(systems, metric)},
        "explorer": _explorer(systems, metric),
    }


def _published(data: str) -> list[dict[str, Any]]:
    """What papers report on this dataset and split, from each plugin's published.yaml."""
    files = [file for folder in installed().config_dirs if (file := folder / "published.yaml").is_file()]
    return [table for file in files for table in yaml.safe_load(file.read_bytes()) if table["data"] == data]


def _plots(systems: Systems, metric: str | None) -> Iterator[tuple[str, bytes]]:
    records = breakdown(systems)
    for name in dict.fromkeys(record["slice"] for record in records):
        own = [record for record in records if record["slice"] == name]
        own = [record for record in own if record["metric"] == own[0]["metric"]]
        yield f"By {name.replace('_', ' ')}", plots.by_slice(own, list(systems))
    sized = {
        label: {**run.metrics[metric], **size}
        for label, run in systems.items()
        if metric in run.metrics and (size := _size(run))
    }
    if metric and len({point["parameters"] for point in sized.values()}) > 1:
        yield "By model size", plots.by_size(sized, list(systems), metric)


def _size(run: Run) -> dict[str, Any]:
    """The size of the run's main model, and its family: the component with the model's name less its last part."""
    main = run.config()[run.results["kind"]]
    name = main.get("model", {}).get("id") if isinstance(main.get("model"), dict) else None
    model = next(
        (one for one in run.results["provenance"]["models"] if one["id"] == name and "parameters" in one), None
    )
    return (
        {"parameters": model["parameters"], "family": (main["component"], model["id"].rpartition("-")[0])}
        if model
        else {}
    )


def _explorer(systems: Systems, metric: str | None) -> dict[str, Any]:
    """The items with every system's output, for the page's script. Each passage is there once."""
    runs = list(systems.values())
    items = [_item(lines, metric) for lines in zip(*(run.predictions() for run in runs), strict=True)]
    return {"systems": list(systems), "metric": metric, "passages": runs[0].passages(), "items": items}


def _item(lines: Sequence[Mapping[str, Any]], metric: str | None) -> dict[str, Any]:
    first = lines[0]
    fields = _STORY_FIELDS if "ending" in first else _ANSWER_FIELDS
    shared = {
        key: first[key] for key in ("id", "question", "ending", "references", "passage_id", "slices") if key in first
    }
    outputs = [
        {field: line[field] for field in fields} | {"score": _rounded(line["scores"].get(metric))} for line in lines
    ]
    return shared | {"outputs": outputs}


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 2)
