"""Prints what `eval` and `train` found."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from narrkit.cli.common import print_formatted, print_json, print_table
from narrkit.core.terminal import printable
from narrkit.export.tables import as_csv, as_plain_text, interval
from narrkit.models import usage

if TYPE_CHECKING:
    from narrkit.api.sizing import Launch
    from narrkit.config.job import Job
    from narrkit.runs.folder import Run
    from narrkit.runs.table import ScoreTable
    from narrkit.sweeps.summary import Sweep

_METRIC_HEADER = ["metric", "value", "95% interval"]


def print_run(run: "Run", as_json: bool, style: str = "text") -> None:
    for note in run.results["notes"]:
        print(f"note: {printable(note)}", file=sys.stderr)
    if as_json:
        print_json({"run": str(run.path), **run.results})
        return
    if "usage" in run.results:
        print(usage.SUMMARY.format(**run.results["usage"]), file=sys.stderr)
    if run.metrics:
        records = [{"metric": metric, **score, "failed": run.failed} for metric, score in run.metrics.items()]
        print_formatted(style, _metric_header(run.failed), _metric_rows(run), records)
    # Only text may have more than its table on standard output.
    stream = sys.stdout if style == "text" else sys.stderr
    print(printable(f"\n{run.results['signature']}\nSaved in {run.path}"), file=stream)


def print_sweep(sweep: "Sweep", as_json: bool, style: str) -> int:
    """Returns the exit status."""
    if as_json:
        records = []
        for job in sweep:
            results = job.run.results if job.run else {"status": job.status, "error": job.error}
            records.append({"run": str(job.path), **results})
        print_json(records)
    elif style == "csv":
        print(as_csv(sweep.records()), end="")
    else:
        print_scores(sweep.table(), style)
    if not as_json:
        print(f"\nSaved in {sweep.path}", file=sys.stdout if style == "text" else sys.stderr)
    return 1 if any(job.error for job in sweep) else 0


def print_scores(table: "ScoreTable", style: str) -> None:
    if style == "text":
        header, rows = table.layout()
        print_table(header, [list(map(as_plain_text, row)) for row in rows])
        print(printable("\n".join(["", *table.notes(best_mark="*")])))
    elif style == "csv":
        print(table.to_csv(), end="")
    else:
        print(printable(table.to_latex() if style == "latex" else table.to_markdown()), end="")


def _metric_header(failed: int) -> list[str]:
    return [*_METRIC_HEADER, "failed items"] if failed else _METRIC_HEADER


def _metric_rows(run: "Run") -> list[list[str]]:
    rows = []
    for metric, score in run.metrics.items():
        row = [metric, f"{score['value']:.2f}", interval(score["low"], score["high"])]
        rows.append([*row, str(run.failed)] if run.failed else row)
    return rows


def print_dry_run(
    args: Namespace, jobs: "Mapping[str, tuple[Job, Path | None]]", launch: "Launch | None" = None
) -> int:
    """`jobs` has each job with its data, by its label."""
    from narrkit.api.sizing import estimate_memory

    choice = getattr(args, "limit", None), getattr(args, "sample", None)
    estimates = {label: estimate_memory(job, data, args.split, launch, *choice) for label, (job, data) in jobs.items()}
    if args.json:
        print_json([{"job": label, **asdict(size), "fits": size.fits} for label, size in estimates.items()])
        return 0
    rows = []
    for label, size in estimates.items():
        name = label or ", ".join(size.models) or "no local model"
        counts = [_count(size.parameters), _count(size.trainable)]
        memory = [f"{size.memory / 1e9:.1f} GB", f"{size.available / 1e9:.1f} GB", size.device]
        rows.append([name, *counts, *memory, "fits" if size.fits else "does not fit"])
    print_table(["job", "parameters", "trainable", "memory", "available", "device", ""], rows)
    tokens = [size.prompt_tokens for size in estimates.values() if size.prompt_tokens is not None]
    if tokens:
        print(f"\nAbout {sum(tokens):,} prompt tokens would be sent to served models, less any cached.")
    return 0


def _count(number: int) -> str:
    if number >= 1e9:
        return f"{number / 1e9:.2f}B"
    if number >= 1e5:
        return f"{number / 1e6:.2f}M"
    return str(number)
