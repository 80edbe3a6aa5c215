"""Evaluates every combination of some settings, one run each."""

from functools import partial
from pathlib import Path

from narrkit.config.job import Job
from narrkit.core.errors import require_data
from narrkit.runs.evaluate import evaluate, new_folder
from narrkit.sweeps.grid import Cell, Outcome, run_grid
from narrkit.sweeps.plans import plans_of


def sweep(
    data: str | Path,
    *overrides: str,
    split: str | None = None,
    limit: int | None = None,
    sample: int | None = None,
    out: str | Path | None = None,
) -> list[Outcome]:
    """Like `evaluate`, for each combination of overrides such as `model=t5-small,t5-base`.

    A job that fails does not stop the others, and the same call again runs only what is missing.
    """
    plans = plans_of(overrides)
    for plan in plans:  # so that a typo stops the sweep before it starts
        Job.compose("eval", plan.overrides, {})
    require_data(Path(data))
    folder, cells = Path(out) if out else new_folder("sweep"), []
    for plan in plans:
        path = folder / plan.folder_name
        work = partial(evaluate, data, *plan.overrides, split=split, limit=limit, sample=sample, out=path)
        cells.append(Cell(plan.label, path, [path], work))
    return run_grid(cells, folder, overrides)
