"""Prints what `eval` and `train` found."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from narrkit.cli.common import interval, print_json, print_table

if TYPE_CHECKING:
    from narrkit.config.job import Job
    from narrkit.runs.folder import Run
    from narrkit.sweeps.grid import Outcome


def print_run(run: "Run", as_json: bool) -> None:
    for note in run.results["notes"]:
        print(f"note: {note}", file=sys.stderr)
    if as_json:
        print_json({"run": str(run.path), **run.results})
        return
    if run.metrics:
        print_table(["metric", "value", "95% interval"], _metric_rows(run))
    print(f"\n{run.results['signature']}\nSaved in {run.path}")


def print_sweep(outcomes: "Sequence[Outcome]", folder: Path, as_json: bool) -> int:
    """Returns the exit status."""
    records, rows = [], []
    for job in outcomes:
        run, status = job.run, "failed" if job.error else "complete"
        records.append({"run": str(job.path), **(run.results if run else {"status": status, "error": job.error})})
        label = " ".join([job.overrides, *job.path.relative_to(folder).parts[1:]])
        rows += [[label, *row] for row in (run and _metric_rows(run)) or [[status]]]
    if as_json:
        print_json(records)
    else:
        print_table(["job", "metric", "value", "95% interval"], rows)
        print(f"\nSaved in {folder}")
    return int(any(job.error for job in outcomes))


def print_dry_run(args: Namespace, compose: "Callable[[Sequence[str]], Job]", data: Path | None) -> int:
    from narrkit.api.sizing import footprint
    from narrkit.sweeps.plans import Plan, plans_of

    plans = plans_of(args.overrides) if args.multirun else [Plan(args.overrides, [])]
    sizes = [(plan.label, footprint(compose(plan.overrides), data, args.split)) for plan in plans]
    if args.json:
        print_json([{"job": label, **asdict(size), "fits": size.fits} for label, size in sizes])
        return 0
    rows = [
        [
            label or ", ".join(size.models) or "no local model",
            *map(_count, (size.parameters, size.trainable)),
            *(f"{amount / 1e9:.1f} GB" for amount in (size.memory, size.available)),
            "fits" if size.fits else "does not fit",
        ]
        for label, size in sizes
    ]
    print_table(["job", "parameters", "trainable", "memory", "available", ""], rows)
    return 0


def _count(number: int) -> str:
    return f"{number / 1e9:.2f}B" if number >= 1e9 else f"{number / 1e6:.2f}M" if number >= 1e5 else str(number)


def _metric_rows(run: "Run") -> list[list[str]]:
    return [
        [name, f"{found['value']:.2f}", interval(found["low"], found["high"])] for name, found in run.metrics.items()
    ]
