"""Score a reader or generator on a dataset, and keep the run in a folder."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import narrkit
from narrkit.cli.common import add_json, add_overrides, interval, print_json, print_table
from narrkit.errors import InputError

if TYPE_CHECKING:
    from narrkit.runs.folder import Run


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="PATH", help="a table of questions, or a benchmark's folder")
    parser.add_argument("--split", metavar="NAME", help="the split to run; a benchmark's default is test")
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N items")
    parser.add_argument("--sample", type=int, metavar="N", help="only a fixed random sample of N items")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run's folder; by default a new one under runs/")
    parser.add_argument("-m", "--multirun", action="store_true", help="run every combination of key=a,b overrides")
    parser.add_argument("--config", type=Path, metavar="FILE", help="run a saved config.yaml again")
    add_json(parser)
    add_overrides(parser)


def run(args: Namespace) -> int:
    choice = {"split": args.split, "limit": args.limit, "sample": args.sample}
    if args.config:
        if args.overrides or args.multirun or any(choice.values()):
            raise InputError("--config runs a saved config as it is. Add only --data and --out, or edit the file.")
        _print_run(narrkit.rerun(args.config, data=args.data, out=args.out), args.json)
    elif args.data is None:
        raise InputError("There is no data to run on. Add --data with a table or a benchmark's folder.")
    elif args.multirun:
        return _sweep(args, choice)
    else:
        _print_run(narrkit.evaluate(args.data, *args.overrides, out=args.out, **choice), args.json)
    return 0


def _print_run(run: "Run", as_json: bool) -> None:
    for note in run.results["notes"]:
        print(f"note: {note}", file=sys.stderr)
    if as_json:
        print_json({"run": str(run.path), **run.results})
        return
    if run.metrics:
        print_table(["metric", "value", "95% interval"], _metric_rows(run))
    print(f"\n{run.results['signature']}\nSaved in {run.path}")


def _metric_rows(run: "Run") -> list[list[str]]:
    return [
        [name, f"{found['value']:.2f}", interval(found["low"], found["high"])] for name, found in run.metrics.items()
    ]


def _sweep(args: Namespace, choice: dict[str, Any]) -> int:
    outcomes = narrkit.sweep(args.data, *args.overrides, out=args.out, **choice)
    if args.json:
        print_json(
            [
                {"run": str(job.path), **(job.run.results if job.run else {"status": "failed", "error": job.error})}
                for job in outcomes
            ]
        )
    else:
        rows = [
            [job.overrides, *row] for job in outcomes for row in (_metric_rows(job.run) if job.run else [["failed"]])
        ]
        print_table(["job", "metric", "value", "95% interval"], rows)
        print(f"\nSaved in {outcomes[0].path.parent}")
    return int(any(job.error for job in outcomes))
