"""Flags and output that several commands share."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping, Sequence


def add_overrides(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", default=[], metavar="key=value", help="settings; see `narrkit config`")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "markdown", "latex", "csv"], default="text", help="of the table")
    add_json(parser)


def print_formatted(
    style: str, header: Sequence[str], rows: Sequence[Sequence[str]], records: Sequence[Mapping[str, object]]
) -> None:
    """Print the rows for a reader, or for CSV the records with their numbers in full."""
    from narrkit.documents.sheets import as_csv, as_latex, as_markdown

    if style == "text":
        print_table(header, rows)
    else:
        print(
            as_csv(records) if style == "csv" else {"markdown": as_markdown, "latex": as_latex}[style](header, rows),
            end="",
        )


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, ensure_ascii=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for heading in header:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # a file has no edge to wrap at
    console.print(table)


def typed_line(prompt: str) -> str:
    """What the user types next, or nothing at the end of input. The prompt stays out of the results."""
    print(prompt, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def interval(low: float | None, high: float | None) -> str:
    return "none" if low is None else f"{low:.2f} to {high:.2f}"
