"""Break runs' scores down by question type, abstractiveness, and whatever else the dataset labels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from narrkit.cli.common import add_format, interval, print_formatted, print_json


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="run folders")
    parser.add_argument("--by", metavar="SLICE", help="only this slice, such as question_type")
    parser.add_argument("--metric", metavar="NAME", help="by default rougeL, and its recall for abstractiveness")
    add_format(parser)


def run(args: Namespace) -> None:
    from narrkit.runs.breakdown import breakdown
    from narrkit.runs.folder import labels_of, open_runs

    runs = open_runs(args.runs)
    records = breakdown(dict(zip(labels_of(runs), runs, strict=True)), args.by, args.metric)
    if args.json:
        print_json(records)
        return
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for one in records:
        cell = f"{one['value']:.2f} ({interval(one['low'], one['high'])})"
        rows.setdefault((one["slice"], one["group"], str(one["n"]), one["metric"]), {})[one["run"]] = cell
    labels = labels_of(runs)
    table = [[*key, *(cells.get(label, "") for label in labels)] for key, cells in rows.items()]
    print_formatted(args.format, ["slice", "group", "n", "metric", *labels], table, records)
