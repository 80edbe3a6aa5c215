"""Train a model, in full or with LoRA. Its folder is then a `model=` for a reader."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import narrkit
from narrkit.cli.common import add_json, add_overrides, print_json
from narrkit.cli.results import print_dry_run, print_run, print_sweep
from narrkit.core.errors import InputError


def arguments(parser: ArgumentParser) -> None:
    data = "a folder from `narrkit prepare` or, with an objective, a corpus; may be repeated"
    parser.add_argument("--data", type=Path, action="append", default=[], metavar="PATH", help=data)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder for the model")
    parser.add_argument("--split", metavar="NAME", help="the corpus's split; a benchmark's default is train")
    scored = "a table or a benchmark's folder to score the model on; may be repeated"
    parser.add_argument("--eval-data", type=Path, action="append", default=[], metavar="PATH", help=scored)
    parser.add_argument("--eval-split", metavar="NAME", help="its split; a benchmark's default is test")
    parser.add_argument("--eval-sample", type=int, metavar="N", help="only a fixed random sample of N of its items")
    parser.add_argument("-m", "--multirun", action="store_true", help="train every combination of key=a,b overrides")
    parser.add_argument("--dry-run", action="store_true", help="only print the model's size and the memory it needs")
    add_json(parser)
    add_overrides(parser)


def run(args: Namespace) -> int:
    from narrkit.config.job import cells_of
    from narrkit.sweeps.training import Experiment, training_job
    from narrkit.training.processes import is_main_process

    if not args.multirun and cells_of(args.overrides):
        raise InputError("This experiment has several cells. Add -m, and perhaps cells=NAME,NAME for some of them.")
    if args.dry_run:
        return print_dry_run(args, training_job, next(iter(args.data), None))
    if not args.data or not args.out:
        raise InputError("Training needs --data with a corpus or examples, and --out with a folder for the model.")
    flags = {name: getattr(args, name) for name in ("out", "split", "eval_data", "eval_split", "eval_sample")}
    if args.multirun:
        return print_sweep(narrkit.sweep_training(args.data, *args.overrides, **flags), args.out, args.json)
    experiment = Experiment(args.data, args.overrides, **flags)
    experiment.check()
    runs = experiment.run()
    if is_main_process() and args.json:
        print_json({"model": str(args.out), "runs": [{"run": str(run.path), **run.results} for run in runs]})
    elif is_main_process():
        print(f"Saved in {args.out}, with the loss curve in loss.csv. Use it with model={args.out}")
        for scored in runs:
            print_run(scored, as_json=False)
    return 0
