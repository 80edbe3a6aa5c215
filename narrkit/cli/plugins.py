"""List the installed components and presets."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from narrkit.cli.common import add_json, print_json, print_table


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["list"])
    add_json(parser)


def run(args: Namespace) -> None:
    from narrkit.registry import installed

    entries = [
        {
            "kind": entry.kind,
            "name": entry.name,
            "plugin": entry.plugin,
            "version": entry.version,
            "preset": isinstance(entry.source, Path),
            "summary": entry.summary,
        }
        for entry in installed()
    ]
    if args.json:
        print_json(entries)
    else:
        columns = ["kind", "name", "plugin", "summary"]
        print_table(columns, ([str(entry[column]) for column in columns] for entry in entries))
