"""Write a story that leads to an ending."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import narrkit
from narrkit.cli.common import add_json, add_overrides, print_json

if TYPE_CHECKING:
    from narrkit.records import Ending, Step


def arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--ending", action="append", metavar="TEXT", help="how the story ends; may be repeated")
    source.add_argument("--endings", type=Path, metavar="FILE", help="one a line, or a table with an ending column")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also keep the stories as a run in this folder")
    add_json(parser)
    add_overrides(parser)


def run(args: Namespace) -> None:
    from narrkit.files.tables import read_list

    endings: list[str] = args.ending or read_list(args.endings, "ending")
    stories = narrkit.generate(endings, *args.overrides, out=args.out, on_step=show_step)
    if args.json:
        print_json([asdict(story) for story in stories])
    else:
        print("\n\n".join(story.text for story in stories))


def show_step(ending: "Ending", step: "Step") -> None:
    from narrkit.progress import console

    console.print(f"  {step.question}\n    {step.text}", style="dim")
