"""Writes stories for a person's endings."""

from pathlib import Path
from typing import overload

from narrkit.config.job import Job
from narrkit.datasets.table import numbered
from narrkit.errors import InputError
from narrkit.interfaces import OnStep
from narrkit.models.ready import ready
from narrkit.progress import progress
from narrkit.records import Story
from narrkit.runs.execute import execute
from narrkit.runs.tasks import Writing


@overload
def generate(
    endings: str, *overrides: str, out: str | Path | None = None, on_step: OnStep | None = None, **settings: object
) -> Story: ...
@overload
def generate(
    endings: list[str],
    *overrides: str,
    out: str | Path | None = None,
    on_step: OnStep | None = None,
    **settings: object,
) -> list[Story]: ...
def generate(
    endings: str | list[str],
    *overrides: str,
    out: str | Path | None = None,
    on_step: OnStep | None = None,
    **settings: object,
) -> Story | list[Story]:
    """Write a story that leads to an ending, or one for each of a list. With `out`, also keep them as a run."""
    texts = [endings] if isinstance(endings, str) else list(endings)
    if not all(text.strip() for text in texts):
        raise InputError("An ending is empty. Write how the story should end.")
    job = ready(Job.compose("generate", overrides, settings))
    task, items = Writing(job, on_step), numbered(texts)
    if out is None:
        stories = []
        with progress("Writing", len(items)) as advance:
            for item in items:
                stories += task.write([item])
                advance(1)
    else:
        stories = execute(job, task, items, {}, Path(out)).stories()
    return stories[0] if isinstance(endings, str) else stories
