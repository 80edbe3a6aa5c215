"""Flags and output that several commands share."""

import json
import re
import sys
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from narrkit.cli.config import add_config_dir, print_config
from narrkit.core.errors import InputError
from narrkit.core.records import Span
from narrkit.core.terminal import printable
from narrkit.export.tables import as_csv, as_latex, as_markdown
from narrkit.export.tables import interval as interval

_CONTROLS_THAT_JSON_KEEPS = re.compile("[\x7f-\x9f]")
_MAX_FILE_NAME_LENGTH = 255


def add_overrides(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", default=[], metavar="key=value", help="settings; see `narrkit config`")
    add_config_flags(parser)


def add_config_flags(parser: ArgumentParser) -> None:
    """The flags of every command that takes overrides. `run_with_config` acts on them."""
    add_config_dir(parser)
    parser.add_argument("--cfg", choices=["job"], action=_InsteadOfRunning, help="only print the settings")


class _InsteadOfRunning(Action):
    """A flag after which the command is not run, and so needs none of its required flags."""

    def __call__(self, parser: ArgumentParser, args: Namespace, value: Any, flag: str | None = None) -> None:
        setattr(args, self.dest, value)
        for action in parser._actions:
            action.required = False
        for group in parser._mutually_exclusive_groups:
            group.required = False


class Once(Action):
    """A flag for an input, of which a second must not silently replace the first."""

    def __call__(self, parser: ArgumentParser, args: Namespace, value: Any, flag: str | None = None) -> None:
        if getattr(args, self.dest) is not None:
            raise InputError(f"{parser.prog} takes one {flag}. Run it once for each.")
        setattr(args, self.dest, value)


def run_with_config(command: str, run: Callable[[Namespace], int | None], args: Namespace) -> int:
    """Run a command with the presets of its --config-dir, or with --cfg only print its settings."""
    if "config_dir" not in args:
        return run(args) or 0
    from narrkit.registry.entries import installed

    with installed().including(args.config_dir):
        if getattr(args, "cfg", None):
            print_config(command, args)
            return 0
        return run(args) or 0


def story_among(words: Sequence[str], example: str) -> str:
    """The one word that is no override. A file may have an equals sign in its name."""
    stories = [word for word in words if "=" not in word or Path(word[:_MAX_FILE_NAME_LENGTH]).is_file()]
    if len(stories) != 1:
        raise InputError(f"Give one story file, or -, not {len(stories)}: narrkit {example}")
    return stories[0]


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "markdown", "latex", "csv"], default="text", help="of the table")
    add_json(parser)


def print_formatted(
    style: str, header: Sequence[str], rows: Sequence[Sequence[str]], records: Sequence[Mapping[str, object]]
) -> None:
    """Print the rows for a reader, or for CSV the records with their numbers in full."""
    if style == "text":
        print_table(header, rows)
    elif style == "csv":
        print(as_csv(records), end="")
    elif style == "markdown":
        print(printable(as_markdown(header, rows)), end="")
    else:
        print(printable(as_latex(header, rows)), end="")


def print_json(document: object) -> None:
    text = json.dumps(document, indent=2, ensure_ascii=False)
    print(_CONTROLS_THAT_JSON_KEEPS.sub(lambda control: f"\\u{ord(control[0]):04x}", text))


def spans_as_json(spans: Iterable[Span]) -> list[dict[str, object]]:
    """A span has the key `chapter` only if it is in one."""
    return [{key: value for key, value in asdict(span).items() if value is not None} for span in spans]


def quoted(span: Span) -> str:
    text = " ".join(span.text.split())
    return f"{text} ({span.chapter})" if span.chapter else text


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for heading in header:
        table.add_column(printable(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # a file has no edge to wrap at
    console.print(table)


def typed_line(prompt: str) -> str:
    """What the user types next, or nothing at the end of input. The prompt stays out of piped results."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        print(prompt, end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip()
    with suppress(ImportError):  # it gives `input` editing and history, which Windows has by itself
        import_module("readline")
    try:
        return input(prompt).strip()
    except EOFError:
        return ""
