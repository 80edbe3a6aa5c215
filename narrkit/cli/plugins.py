"""List the installed components, start a plugin of your own, or check one against its contract."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from narrkit.cli.common import add_json, print_json, print_table
from narrkit.core.errors import InputError, unknown

if TYPE_CHECKING:
    from narrkit.registry.entries import Entry


def arguments(parser: ArgumentParser) -> None:
    parser.usage = "narrkit plugins list | new NAME [--kind KIND] | check NAME [--kind KIND] [key=value ...]"
    parser.add_argument("action", choices=["list", "new", "check"])
    checked = "for check: a component, a plugin or a .py file, and any of the component's settings"
    parser.add_argument("words", nargs="*", default=[], metavar="NAME", help=checked)
    parser.add_argument("--kind", help="such as reader, which is the default for new")
    parser.add_argument("--data", type=Path, metavar="PATH", help="a sample to check a dataset on")
    parser.add_argument("--model", metavar="ID", help="the model to check a backend with")
    add_json(parser)


def run(args: Namespace) -> int:
    from narrkit.registry.entries import installed
    from narrkit.registry.scaffold import new_plugin

    if args.action == "list" and not args.words:
        _list([entry for entry in installed() if args.kind in (None, entry.kind)], args.json)
        return 0
    names, overrides = ([word for word in args.words if ("=" in word) == is_setting] for is_setting in (False, True))
    if args.action == "list" or len(names) != 1 or (overrides and args.action == "new"):
        raise InputError("Write `narrkit plugins list`, `narrkit plugins new NAME` or `narrkit plugins check NAME`.")
    if args.action == "check":
        return _check(_named(names[0], args.kind), overrides, args)
    folder = new_plugin(names[0], args.kind or "reader")
    print(f"Wrote {folder}. Next:\n  pip install -e ./{folder}\n  narrkit plugins check {names[0]}")
    return 0


def _list(entries: "list[Entry]", as_json: bool) -> None:
    records = [
        {key: getattr(entry, key) for key in ("kind", "name", "plugin", "package", "version", "summary")}
        | {"preset": isinstance(entry.source, Path)}
        for entry in entries
    ]
    if as_json:
        print_json(records)
    else:
        columns = ["kind", "name", "plugin", "package", "summary"]
        print_table(columns, ([str(record[column]) for column in columns] for record in records))


def _named(name: str, kind: str | None) -> "list[Entry]":
    from narrkit.registry.entries import installed

    registry = installed()
    plugin = registry.add_file(Path(name)) if name.endswith(".py") else name
    kinds = {entry.kind for entry in registry if isinstance(entry.source, type) and kind in (None, entry.kind)}
    entries = [entry for entry in registry if entry.kind in kinds]
    named = [entry for entry in entries if entry.name == name]
    if found := named or [entry for entry in entries if plugin in (entry.plugin, entry.package)]:
        return found
    raise unknown(kind or "component", name, {entry.name for entry in entries})


def _check(entries: "list[Entry]", overrides: list[str], args: Namespace) -> int:
    from narrkit.config.build import load_kind
    from narrkit.testing import examine

    fixtures = {"data": args.data} | ({"model": args.model} if args.model else {})
    records = [
        {"component": f"{entry.kind}={entry.name}", **asdict(finding)}
        for entry in entries
        for finding in examine(load_kind(entry.kind, entry.name, overrides), **fixtures)
    ]
    if args.json:
        print_json(records)
    else:
        print_table(["component", "clause", "", ""], (list(record.values()) for record in records))
    return int(any(record["status"] == "failed" for record in records))
