"""Score saved answers or stories: a run's again with other evaluators, or another system's."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import narrkit
from narrkit.cli.common import Once, add_json, add_overrides, print_json
from narrkit.cli.results import print_run


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="a run's folder, or a sweep's")
    parser.add_argument(
        "--predictions", type=Path, action=Once, metavar="FILE", help="a table of another system's answers or stories"
    )
    parser.add_argument("--column", metavar="NAME", help="the heading of its predictions, if not a usual one")
    parser.add_argument(
        "--data", type=Path, action=Once, metavar="PATH", help="the questions or endings that they are for"
    )
    parser.add_argument("--split", metavar="NAME", help="the split that was answered")
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N items")
    parser.add_argument("--sample", type=int, metavar="N", help="only a fixed random sample of N items")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the new run's folder; by default one under runs/")
    add_json(parser)
    add_overrides(parser)


def run(args: Namespace) -> None:
    folder, overrides = _run_and_overrides(args)
    scored = narrkit.score(
        folder,
        *overrides,
        predictions=args.predictions,
        data=args.data,
        column=args.column,
        split=args.split,
        limit=args.limit,
        sample=args.sample,
        out=args.out,
    )
    if not isinstance(scored, list):
        print_run(scored, args.json)
    elif args.json:
        print_json([{"run": str(one.path), **one.results} for one in scored])
    else:
        for one in scored:
            print_run(one, as_json=False)
            print()


def _run_and_overrides(args: Namespace) -> tuple[Path | None, list[str]]:
    """Overrides may stand in any position, and the folder of a sweep's job has a `=` in its name too."""
    words = [args.run, *args.overrides] if args.run else args.overrides
    for position, word in enumerate(words):
        if "=" not in word or Path(word).is_dir():
            return Path(word), words[:position] + words[position + 1 :]
    return None, words
