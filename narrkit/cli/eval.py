"""Score a reader or generator on a dataset, and keep the run in a folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import narrkit
from narrkit.cli.common import add_json, add_overrides
from narrkit.cli.results import print_dry_run, print_run, print_sweep
from narrkit.core.errors import InputError


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="PATH", help="a table of questions, or a benchmark's folder")
    parser.add_argument("--split", metavar="NAME", help="the split to run; a benchmark's default is test")
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N items")
    parser.add_argument("--sample", type=int, metavar="N", help="only a fixed random sample of N items")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run's folder; by default a new one under runs/")
    parser.add_argument("-m", "--multirun", action="store_true", help="run every combination of key=a,b overrides")
    parser.add_argument("--config", type=Path, metavar="FILE", help="run a saved config.yaml again")
    parser.add_argument("--dry-run", action="store_true", help="only print the models' size and the memory they need")
    add_json(parser)
    add_overrides(parser)


def run(args: Namespace) -> int:
    choice = {"split": args.split, "limit": args.limit, "sample": args.sample}
    if args.config:
        if args.overrides or args.multirun or args.dry_run or any(choice.values()):
            raise InputError("--config runs a saved config as it is. Add only --data and --out, or edit the file.")
        print_run(narrkit.rerun(args.config, data=args.data, out=args.out), args.json)
    elif args.dry_run:
        from narrkit.config.job import Job

        return print_dry_run(args, lambda overrides: Job.compose("eval", overrides, {}), args.data)
    elif args.data is None:
        raise InputError("There is no data to run on. Add --data with a table or a benchmark's folder.")
    elif args.multirun:
        outcomes = narrkit.sweep(args.data, *args.overrides, out=args.out, **choice)
        return print_sweep(outcomes, outcomes[0].path.parent, args.json)
    else:
        print_run(narrkit.evaluate(args.data, *args.overrides, out=args.out, **choice), args.json)
    return 0
