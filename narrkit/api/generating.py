"""Writes stories for a person's endings."""

from dataclasses import replace
from pathlib import Path
from typing import overload

from narrkit.config.job import Job
from narrkit.core.errors import InputError, require_positive
from narrkit.core.interfaces import OnStep
from narrkit.core.progress import progress
from narrkit.core.records import Ending, Story
from narrkit.datasets.endings import numbered
from narrkit.documents.limits import MAX_ENDING_LENGTH, check_length
from narrkit.models.preflight import ready
from narrkit.runs.execute import execute, recorded_warnings
from narrkit.runs.specification import specify
from narrkit.runs.tasks import Writing
from narrkit.runs.token_estimate import announce
from narrkit.text.english import warn_unless_english


@overload
def generate(
    endings: str,
    *overrides: str,
    count: None = None,
    out: str | Path | None = None,
    on_step: OnStep | None = None,
    **settings: object,
) -> Story: ...
@overload
def generate(
    endings: str,
    *overrides: str,
    count: int,
    out: str | Path | None = None,
    on_step: OnStep | None = None,
    **settings: object,
) -> list[Story]: ...
@overload
def generate(
    endings: list[str],
    *overrides: str,
    count: int | None = None,
    out: str | Path | None = None,
    on_step: OnStep | None = None,
    **settings: object,
) -> list[Story]: ...
def generate(
    endings: str | list[str],
    *overrides: str,
    count: int | None = None,
    out: str | Path | None = None,
    on_step: OnStep | None = None,
    **settings: object,
) -> Story | list[Story]:
    """Write a story that leads to an ending, or one for each of a list. With `out`, also keep them as a run.

    With `count`, each ending gets a list of that many, from the seeds `seed`, `seed + 1` and so on.
    """
    texts = [endings] if isinstance(endings, str) else list(endings)
    require_positive(count=count)
    with recorded_warnings() as warnings:
        _check(texts)
    job = Job.compose("generate", overrides, settings)
    task = Writing(on_step)
    items = _seeded(texts, count or 1)
    if out is None:
        stories = _write(ready(job), task, items)
    else:
        stories = execute(specify(job, task, items), Path(out), warnings=warnings).stories()
    return stories[0] if isinstance(endings, str) and count is None else stories


def _check(endings: list[str]) -> None:
    for text in endings:
        if not text.strip():
            raise InputError("An ending is empty. Write how the story should end.")
        check_length(len(text), f'The ending "{text[:40]}..."', MAX_ENDING_LENGTH)
    warn_unless_english(" ".join(endings), "An ending")


def _seeded(texts: list[str], count: int) -> list[Ending]:
    """Each ending `count` times, with the seeds 0, 1 and so on."""
    endings = []
    for ending in numbered(texts):
        endings.append(ending)
        for seed in range(1, count):
            endings.append(replace(ending, seed=seed, id=f"{ending.id}/{seed}"))
    return endings


def _write(job: Job, task: Writing, endings: list[Ending]) -> list[Story]:
    announce(job, endings)
    stories = []
    with progress("Writing", len(endings)) as advance:
        for ending in endings:
            stories += task.write(job, [ending])
            advance(1)
    return stories
