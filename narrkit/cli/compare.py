"""Test the differences between runs on the same items."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

import narrkit
from narrkit.cli.common import add_json, interval, print_json, print_table


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="two or more run folders")
    parser.add_argument("--seed", type=int, default=0, help="of the resampling")
    add_json(parser)


def run(args: Namespace) -> None:
    found = narrkit.compare(*args.runs, seed=args.seed)
    if args.json:
        print_json([asdict(one) for one in found])
    else:
        print_table(
            ["a", "b", "metric", "a - b", "95% interval", "p"],
            ([c.a, c.b, c.metric, f"{c.difference:+.2f}", interval(c.low, c.high), f"{c.p:.4f}"] for c in found),
        )
