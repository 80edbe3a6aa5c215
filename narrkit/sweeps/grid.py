"""Runs a sweep's jobs into one folder, and sums them up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from narrkit.core.errors import InputError, OccupiedError, first_line
from narrkit.core.progress import log
from narrkit.core.storage import locked, replace_file
from narrkit.documents.sheets import as_csv
from narrkit.runs.folder import RESULTS, Run
from narrkit.sweeps.launching import launcher_for
from narrkit.sweeps.plans import is_for_launcher

_SUMMARY = "summary.csv"


@dataclass(frozen=True)
class Outcome:
    """How one job of a sweep went: its folder, which holds a run if it was evaluated, or the error it failed with."""

    overrides: str
    path: Path
    error: str = ""

    @property
    def run(self) -> Run | None:
        return Run(self.path) if not self.error and RESULTS.is_in(self.path) else None


@dataclass(frozen=True)
class Cell:
    """A job that writes into `path`, and leaves its results in `results`. `work` can be pickled."""

    label: str
    path: Path
    results: Sequence[Path]
    work: Callable[[], object]


def run_grid(cells: Sequence[Cell], folder: Path, overrides: Sequence[str]) -> list[Outcome]:
    launch = launcher_for(list(filter(is_for_launcher, overrides)), folder) or _one_by_one
    if folder.is_file() or (any(folder.glob("[!.]*")) and not (folder / _SUMMARY).exists()):
        raise InputError(f"{folder} holds something other than a sweep. Give --out a new or empty folder.")
    earlier = {path.parent for name in ("results", "training") for path in folder.glob(f"*/{name}.json")}
    if others := earlier - {cell.path for cell in cells}:
        raise InputError(f"{folder} holds another sweep, with the job {min(others).name}. Give --out another folder.")
    with locked(folder):
        (folder / _SUMMARY).touch()
        errors = launch([(cell.label, cell.work) for cell in cells])
        outcomes = []
        for cell, error in zip(cells, errors, strict=True):
            if error:
                log.warning("%s failed: %s.", cell.label, error)
            outcomes += [Outcome(cell.label, path, error) for path in cell.results]
        replace_file(folder / _SUMMARY, as_csv([_row(outcome, folder) for outcome in outcomes]))
    return outcomes


def _one_by_one(jobs: Sequence[tuple[str, Callable[[], object]]]) -> list[str]:
    errors = []
    for number, (label, work) in enumerate(jobs, start=1):
        log.info("Job %d of %d: %s", number, len(jobs), label)
        try:
            work()
            errors.append("")
        except OccupiedError:
            raise
        except Exception as error:
            errors.append(first_line(error))
    return errors


def _row(outcome: Outcome, folder: Path) -> dict[str, object]:
    row: dict[str, object] = {
        "run": outcome.path.relative_to(folder).as_posix(),
        "overrides": outcome.overrides,
        "status": "failed" if outcome.error else "complete",
        "error": outcome.error,
    }
    if run := outcome.run:
        row |= {key: run.results[key] for key in ("n", "signature")}
        for metric, found in run.metrics.items():
            row |= {metric: found["value"], f"{metric}_low": found["low"], f"{metric}_high": found["high"]}
    return row
