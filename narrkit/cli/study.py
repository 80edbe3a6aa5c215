"""Create a blinded study with people from runs, or score its responses."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import narrkit
from narrkit.cli.common import add_format, interval, print_formatted, print_json
from narrkit.core.errors import InputError
from narrkit.export.tables import p_value

_FLAGS = {"create": ("out", "raters", "items", "human", "seed"), "score": ("study", "keep_all", "plot")}


def arguments(parser: ArgumentParser) -> None:
    parser.usage = (
        "narrkit study create KIND RUN... --out DIR\n       narrkit study score KIND RESPONSES... [--study DIR]"
    )
    parser.add_argument("action", choices=list(_FLAGS), help="make a study's sheets, or score the responses")
    parser.add_argument("kind", choices=["entropy", "pairwise", "likert"], help="the kind of study")
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="runs; or responses, as tables or folders")
    create, score = parser.add_argument_group("create"), parser.add_argument_group("score")
    create.add_argument("--out", type=Path, metavar="DIR", help="the study's folder")
    create.add_argument("--raters", type=int, metavar="N", help="how many raters see each story, pair or answer")
    create.add_argument("--items", type=int, metavar="N", help="draw at most N endings or questions")
    create.add_argument("--human", type=Path, metavar="FILE", help="entropy, pairwise: people's stories, one a line")
    create.add_argument("--seed", type=int, help="the seed for sampling and ordering the items")
    score.add_argument("--study", type=Path, metavar="DIR", help="the study that the responses are from")
    score.add_argument("--keep-all", action="store_true", default=None, help="exclude no rater")
    score.add_argument("--plot", type=Path, metavar="FILE", help="entropy: draw a box plot as .svg, .pdf or .png")
    add_format(parser)


def run(args: Namespace) -> None:
    options = _given_options(args)
    if args.action == "create":
        _create(args, options)
        return
    scores = narrkit.score_study(args.kind, *args.paths, **options)
    if args.json:
        print_json(scores)
    elif args.kind == "entropy":
        _print_entropies(scores, args.format)
    elif args.kind == "pairwise":
        _print_preferences(scores, args.format)
    else:
        _print_ratings(scores, args.format)


def _given_options(args: Namespace) -> dict[str, Any]:
    """The flags that were given, which must all be the action's own."""
    options = {}
    for action, flags in _FLAGS.items():
        for flag in flags:
            if getattr(args, flag) is None:
                continue
            if action != args.action:
                raise InputError(f"--{flag.replace('_', '-')} is not for `study {args.action}`. Leave it out.")
            options[flag] = getattr(args, flag)
    return options


def _create(args: Namespace, options: dict[str, Any]) -> None:
    from narrkit.studies.coverage import as_ranges
    from narrkit.studies.key import Key

    if args.out is None:
        raise InputError("A study needs a folder. Add --out DIR.")
    folder = narrkit.create_study(args.kind, *args.paths, **options)
    sheets = Key.read(folder).sheets
    count = "1 sheet" if len(sheets) == 1 else f"{len(sheets)} sheets"
    print(f"Made {count} in {folder}/public: {as_ranges(sheets, sheets)}. Give each rater one page.")
    print("Or upload batch.csv to a crowd platform, and have all the rows of a sheet go to one worker.")
    print(f"Keep {folder}/private to yourself.")
    if args.kind == "entropy":
        print(f"If you have not yet, first correct the drafts in {folder}/private/questions.csv and run this again.")


def _print_entropies(systems: list[dict[str, Any]], style: str) -> None:
    from narrkit.studies.statistics import MIN_FOR_MEDIAN

    header = ["system", "median", "95% interval", "stories", "raters", "raters per question", "p (Holm) against"]
    rows = []
    records = []
    for system in systems:
        record = _single_values(system)
        tests = []
        for other, p in system["p"].items():
            record[f"p against {other}"] = p
            tests.append(f"{other} {p_value(p)}")
        records.append(record)
        rows.append(
            [
                system["system"],
                f"{system['median']:.3f}",
                interval(system["low"], system["high"]) if system["stories"] >= MIN_FOR_MEDIAN else "too few stories",
                str(system["stories"]),
                str(system["raters"]),
                f"{system['fewest_raters']} to {system['most_raters']}",
                ", ".join(tests),
            ]
        )
    print_formatted(style, header, rows, records)


def _print_preferences(tests: list[dict[str, Any]], style: str) -> None:
    header = ["question", "a", "b", "wins of a", "wins of b", "p (two-sided)", "one-tailed p, as in the paper"]
    rows = []
    for test in tests:
        wins = [str(test["wins_a"]), str(test["wins_b"])]
        rows.append([test["question"], test["a"], test["b"], *wins, p_value(test["p_two_sided"]), p_value(test["p"])])
    print_formatted(style, header, rows, list(map(_single_values, tests)))


def _print_ratings(scores: dict[str, Any], style: str) -> None:
    header = ["system", "mean", "95% interval", "ratings", "AC1, all systems", "ordinal AC2"]
    agreement = _single_values(scores)
    agreement_cells = ["none" if value is None else f"{value:.3f}" for value in agreement.values()]
    rows = []
    records = []
    for system in scores["systems"]:
        mean_cells = [f"{system['mean']:.2f}", interval(system["low"], system["high"])]
        rows.append([system["system"], *mean_cells, str(system["ratings"]), *agreement_cells])
        records.append(system | agreement)
    print_formatted(style, header, rows, records)


def _single_values(record: dict[str, Any]) -> dict[str, Any]:
    """The part of a record that fits in the cells of a table."""
    return {key: value for key, value in record.items() if not isinstance(value, dict | list)}
