"""Writes a study's folder: pages and a batch file for raters, and apart from them the key."""

import json
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.storage import Manifest, digest, occupied, replace_file
from narrkit.documents.sheets import as_csv
from narrkit.report.html import render
from narrkit.runs.folder import Run, labels_of, open_runs
from narrkit.studies.kinds import study_kind
from narrkit.studies.sheets import Item, Plan, Sheet, Task

KEY = Manifest("private/key.json", version=1, command="study create")

_TEMPLATE = Path(__file__).with_name("assets") / "sheet.html"


def create_study(
    kind: str,
    *runs: Run | str | Path,
    out: str | Path,
    raters: int | None = None,
    items: int | None = None,
    human: str | Path | None = None,
    seed: int = 0,
) -> Path:
    """Lay out a blinded, counterbalanced study of kind "entropy", "pairwise" or "likert".

    `raters` see each story, pair or answer, of at most `items` endings or questions. `human` is a file of people's
    stories, for an entropy study. The same call again rebuilds the pages from that study's edited questions.
    """
    study, folder, opened = study_kind(kind), Path(out), open_runs(runs)
    raters, items = study.RATERS if raters is None else raters, study.ITEMS if items is None else items
    if not opened or min(raters, items) < 1:
        raise InputError("A study needs a run, and --raters and --items of at least 1.")
    if human and kind != "entropy":
        raise InputError("--human adds stories to an entropy study only. Leave it out.")
    systems = dict(zip(labels_of(opened), opened, strict=True))
    plan = Plan(systems, raters, items, random.Random(seed), folder / "private", Path(human) if human else None)
    study.check(plan)
    outputs = {label: digest(json.dumps(run.predictions())) for label, run in systems.items()}
    people = digest(json.dumps(study.human_stories(plan))) if human else None
    design = {"kind": kind, "runs": outputs, "raters": raters, "items": items, "human": people, "seed": seed}
    with KEY.holding(folder):
        if not KEY.is_in(folder):
            plan.private.mkdir()
            KEY.write(folder, {"design": design, "items": {}})
        if (earlier := KEY.read(folder))["design"] != design:
            raise occupied(folder, earlier["design"], design)
        sheets = {f"sheet-{number:03}": sheet for number, sheet in enumerate(study.lay_out(plan), start=1)}
        # Earlier wordings stay in the key, so that responses to pages already handed out still score.
        KEY.write(folder, {"design": design, "items": earlier["items"] | dict(_key(sheets))})
        _write_public(folder / "public", sheets, study.DIRECTIONS)
    return folder


def _coded(name: str, sheet: Sheet) -> list[tuple[Task, dict[str, Item]]]:
    """Each task with its items by code. A code is a hash of what the rater sees anyway, so it gives nothing away."""
    return [
        (
            task,
            {
                f"{name}-{digest(f'{place}/{index}/{item.prompt}/{task.texts}')[:8]}": item
                for index, item in enumerate(task.items)
            },
        )
        for place, task in enumerate(sheet)
    ]


def _key(sheets: Mapping[str, Sheet]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, sheet in sheets.items():
        items = [pair for _, coded in _coded(name, sheet) for pair in coded.items()]
        for place, (code, item) in enumerate(items):
            yield code, {"sheet": name, "place": place, "facts": dict(item.facts), "expected": item.expected}


def _write_public(folder: Path, sheets: Mapping[str, Sheet], directions: str) -> None:
    folder.mkdir(exist_ok=True)
    batch = []
    for name, sheet in sheets.items():
        tasks = _coded(name, sheet)
        replace_file(folder / f"{name}.html", render(_TEMPLATE, name=name, directions=directions, tasks=tasks))
        batch += _batch_rows(name, tasks, directions)
    replace_file(folder / "batch.csv", "\ufeff" + as_csv(batch))  # the mark makes Excel read it as UTF-8


def _batch_rows(name: str, tasks: Sequence[tuple[Task, dict[str, Item]]], directions: str) -> list[dict[str, str]]:
    return [
        {"rater": "", "item": code, "answer": "", "sheet": name, "directions": task.directions or directions}
        | {"question": item.prompt, "options": " | ".join(item.options), **task.texts}
        for task, items in tasks
        for code, item in items.items()
    ]
