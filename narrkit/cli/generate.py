"""Write a story that leads to an ending."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import narrkit
from narrkit.cli.common import add_json, add_overrides, print_json, typed_line
from narrkit.core.errors import InputError, NarrkitError
from narrkit.core.terminal import printable

if TYPE_CHECKING:
    from narrkit.core.records import Ending, Step, Story

_OFFERED = 5


def arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--ending", action="append", metavar="TEXT", help="how the story ends; may be repeated")
    source.add_argument("--endings", type=Path, metavar="FILE", help="one a line, or a table with an ending column")
    parser.add_argument(
        "--count", type=int, default=1, metavar="N", help="stories for each ending, from successive seeds"
    )
    parser.add_argument("--explain", action="store_true", help="also print the questions, answers and other drafts")
    use = parser.add_mutually_exclusive_group()
    use.add_argument("--interactive", action="store_true", help="choose each step, or type your own")
    use.add_argument("--out", type=Path, metavar="DIR", help="also keep the stories as a run in this folder")
    add_json(parser)
    add_overrides(parser)


def run(args: Namespace) -> None:
    from narrkit.config.job import Job
    from narrkit.documents.tables import read_list

    endings: list[str] = args.ending or read_list(args.endings, "ending")
    if args.interactive and not Job.compose("generate", args.overrides, {}).components["generator"].steerable:
        raise InputError("This generator does not write step by step, so it cannot be --interactive. Use edgar.")
    on_step = _choose_step if args.interactive else show_step
    stories = narrkit.generate(endings, *args.overrides, count=args.count, out=args.out, on_step=on_step)
    if args.json:
        print_json([asdict(story) for story in stories])
    else:
        texts = [_explained(story) if args.explain else story.text for story in stories]
        print(printable("\n\n".join(texts)))
    unfinished = sum(not story.finished for story in stories)
    if unfinished:
        raise NarrkitError(
            f"{unfinished} of {len(stories)} stories came out shorter than asked. Try another seed or a stronger model."
        )


def show_step(ending: "Ending", step: "Step") -> None:
    from narrkit.core.progress import console

    console.print(printable(f"  {step.question}\n    {step.text}"), style="dim")


def _choose_step(ending: "Ending", step: "Step") -> "Step":
    from narrkit.core.progress import console, paused

    offered = {str(number): candidate for number, candidate in enumerate(step.candidates[:_OFFERED], start=1)}
    with paused():
        for number, candidate in offered.items():
            console.print(printable(f"{number}. {candidate.text} ({candidate.question})"))
        while True:
            reply = typed_line("A number, Enter for the first, or your own sentence: ")
            if reply in offered:
                return replace(step, text=offered[reply].text, question=offered[reply].question)
            if not reply.isdigit():
                return replace(step, text=reply) if reply else step


def _explained(story: "Story") -> str:
    heading = "The plan, from the ending backward" if story.plan else "From the ending backward"
    steps = enumerate(story.plan or story.steps, start=1)
    chain = [f"{number}. {step.question}\n   {step.text}" for number, step in steps]
    lines = [story.text, "", f"{heading}: {story.ending}", *chain]
    if story.runners_up:
        lines += ["", "Other drafts, the best first:", *(f"- {other.lead_up}" for other in story.runners_up)]
    return "\n".join(lines)
