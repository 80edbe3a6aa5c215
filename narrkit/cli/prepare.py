"""Turn a corpus into training examples."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path

import narrkit
from narrkit.cli.common import add_json, add_overrides, print_json, print_table

_EXAMPLES_SHOWN = 3


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, metavar="PATH", help="the corpus")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the examples")
    parser.add_argument("--split", metavar="NAME", help="the corpus's split; a benchmark's default is train")
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N items")
    parser.add_argument("--workers", type=int, metavar="N", help="processes to use; by default one a core")
    add_json(parser)
    add_overrides(parser)


def run(args: Namespace) -> None:
    flags = {name: getattr(args, name) for name in ("out", "split", "limit", "workers")}
    prepared = narrkit.prepare(args.data, *args.overrides, **flags)
    manifest = prepared.manifest
    if args.json:
        print_json(manifest)
        return
    published = {(topic, name): f"{share:.1f}%" for topic, name, share in manifest["published_shares"]}
    rows = [
        [topic, name, str(count), f"{100 * count / sum(counts.values()):.1f}%", published.get((topic, name), "")]
        for topic, counts in manifest["counts"].items()
        for name, count in sorted(counts.items(), key=lambda item: -item[1])
        if count
    ]
    print_table(["", "", "count", "share", "paper" if published else ""], rows)
    stride = max(manifest["examples"]["train"] // _EXAMPLES_SHOWN, 1)
    for example in islice(prepared.examples("train"), 0, stride * _EXAMPLES_SHOWN, stride):
        print(f"\ninput:  {example.input}\ntarget: {example.target}".replace(narrkit.BLANK, "<mask>"))
    print("\nSaved {train} training and {validation} validation examples in".format(**manifest["examples"]), args.out)
