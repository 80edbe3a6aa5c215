"""Test the differences between runs on the same items."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

import narrkit
from narrkit.cli.common import add_format, interval, print_formatted, print_json


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="two or more run folders")
    parser.add_argument("--metric", metavar="NAME", help="only this metric")
    parser.add_argument("--seed", type=int, default=0, help="of the resampling")
    add_format(parser)


def run(args: Namespace) -> None:
    found = narrkit.compare(*args.runs, metric=args.metric, seed=args.seed)
    records = [asdict(one) for one in found]
    if args.json:
        print_json(records)
        return
    rows = [
        [
            one.a,
            one.b,
            one.metric,
            f"{one.difference:+.2f}",
            interval(one.low, one.high),
            f"{one.p:.4f}",
            f"{one.p_holm:.4f}",
        ]
        for one in found
    ]
    print_formatted(args.format, ["a", "b", "metric", "a - b", "95% interval", "p", "p (Holm)"], rows, records)
