"""Evaluates every combination of some settings, one run each."""

import re
from dataclasses import dataclass
from pathlib import Path

from narrkit.config.compose import expand_sweep
from narrkit.config.job import Job
from narrkit.errors import InputError, OccupiedError, first_line
from narrkit.files.sheets import as_csv
from narrkit.progress import log
from narrkit.runs.evaluate import evaluate_job, new_folder
from narrkit.runs.folder import Run
from narrkit.text import digest

_SUMMARY = "summary.csv"


@dataclass(frozen=True)
class Outcome:
    """How one job of a sweep went: its run, or the error that it failed with."""

    overrides: str
    path: Path
    error: str = ""

    @property
    def run(self) -> Run | None:
        return None if self.error else Run(self.path)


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
    plans = expand_sweep(overrides)
    jobs = [Job.compose("eval", plan, {}) for plan in plans]  # so that a typo stops the sweep before it starts
    if not Path(data).exists():
        raise InputError(f"There is no file or folder {data}. Check --data.")
    folder = Path(out) if out else new_folder("sweep")
    if folder.is_file() or (any(folder.glob("*")) and not (folder / _SUMMARY).exists()):
        raise InputError(f"{folder} holds something other than a sweep. Give --out a new or empty folder.")
    varied = [[override for override in plan if override not in overrides] or plan for plan in plans]
    paths = [folder / _folder_name(own) for own in varied]
    if others := {path.parent for path in folder.glob("*/results.json")} - set(paths):
        raise InputError(f"{folder} holds another sweep, with the job {min(others).name}. Give --out another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _SUMMARY).touch()
    outcomes = []
    for number, (job, own, path) in enumerate(zip(jobs, varied, paths, strict=True), start=1):
        label = " ".join(own)
        log.info("Job %d of %d: %s", number, len(jobs), label)
        try:
            evaluate_job(job, data, split, limit, sample, path)
            outcomes.append(Outcome(label, path))
        except OccupiedError:
            raise
        except Exception as error:
            log.warning("%s failed: %s.", label, first_line(error))
            outcomes.append(Outcome(label, path, first_line(error)))
    _write_summary(folder / _SUMMARY, outcomes)
    return outcomes


def _folder_name(overrides: list[str]) -> str:
    label = ",".join(overrides) or "default"
    safe = re.sub(r"[^\w.=,-]+", "_", label)[:100]
    return safe if safe == label else f"{safe}-{digest(label)[:6]}"


def _write_summary(file: Path, outcomes: list[Outcome]) -> None:
    rows = []
    for outcome in outcomes:
        row: dict[str, object] = {
            "run": outcome.path.name,
            "overrides": outcome.overrides,
            "status": "failed",
            "error": outcome.error,
        }
        if run := outcome.run:
            row |= {key: run.results[key] for key in ("status", "n", "signature")}
            for metric, found in run.metrics.items():
                row |= {metric: found["value"], f"{metric}_low": found["low"], f"{metric}_high": found["high"]}
        rows.append(row)
    file.write_text(as_csv(rows), encoding="utf-8", newline="")
