"""Train a model, in full or with LoRA. Its folder is then a `model=` for a reader."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import narrkit
from narrkit.cli.common import add_overrides


def arguments(parser: ArgumentParser) -> None:
    data = "a folder from `narrkit prepare` or, with an objective, a corpus; may be repeated"
    parser.add_argument("--data", type=Path, action="append", required=True, metavar="PATH", help=data)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the model")
    parser.add_argument("--split", metavar="NAME", help="the corpus's split; a benchmark's default is train")
    add_overrides(parser)


def run(args: Namespace) -> None:
    folder = narrkit.train(args.data, *args.overrides, out=args.out, split=args.split)
    print(f"Saved in {folder}, with the loss curve in loss.csv. Use it with model={folder}")
