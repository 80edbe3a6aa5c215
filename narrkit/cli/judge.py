"""Have a model choose between two runs' stories, in both orders, and count the wins and ties."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

import narrkit
from narrkit.cli.common import Once, add_config_flags, add_format, print_formatted, print_json
from narrkit.core.errors import InputError
from narrkit.core.terminal import printable


def arguments(parser: ArgumentParser) -> None:
    runs = "two or more run folders, or a sweep's; and any overrides, such as model=NAME for the judge"
    parser.add_argument("words", nargs="*", default=[], metavar="RUN", help=runs)
    parser.add_argument("--rubric", type=Path, action=Once, metavar="FILE", help="your own directions to the judge")
    question = "ask this in place of the EDGAR paper's five, or name one of those; may be repeated"
    parser.add_argument("-q", "--question", action="append", default=[], metavar="TEXT", help=question)
    use = parser.add_mutually_exclusive_group()
    use.add_argument("--out", type=Path, metavar="DIR", help="the folder for the replies; by default one under runs/")
    use.add_argument("--export", type=Path, metavar="DIR", help="only write the blind pairs, for an outside judge")
    verdicts = "count an outside judge's filled-in sheet, and ask no model; may be repeated"
    use.add_argument("--verdicts", type=Path, action="append", metavar="FILE", help=verdicts)
    add_format(parser)
    add_config_flags(parser)


def run(args: Namespace) -> None:
    if args.export:
        _export(args)
        return
    found = narrkit.judge(
        *args.words, rubric=args.rubric, questions=args.question, verdicts=args.verdicts, out=args.out
    )
    if args.json:
        print_json(list(map(asdict, found)))
    else:
        header, rows = found.table()
        print_formatted(args.format, header, rows, found.records())
    if found.path:
        print(printable(f"Saved in {found.path}"), file=sys.stderr)


def _export(args: Namespace) -> None:
    from narrkit.judging.command import is_override

    if any(map(is_override, args.words)):
        raise InputError("With --export no model is asked. Leave out settings such as model=.")
    folder = narrkit.export_pairs(*args.words, out=args.export, rubric=args.rubric, questions=args.question)
    if args.json:
        print_json({"folder": str(folder)})
    else:
        advice = "Give pairs-1.csv and pairs-2.csv to separate judges, each with instructions.md."
        print(printable(f"Saved in {folder}. {advice} Then give both as --verdicts."))
