"""Create a blinded study with people from runs, or score its responses."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import narrkit
from narrkit.cli.common import add_format, interval, print_formatted, print_json
from narrkit.core.errors import InputError

_FLAGS = {"create": ("out", "raters", "items", "human", "seed"), "score": ("study", "keep_all", "plot")}


def arguments(parser: ArgumentParser) -> None:
    parser.usage = (
        "narrkit study create KIND RUN... --out DIR\n       narrkit study score KIND RESPONSES... [--study DIR]"
    )
    parser.add_argument("action", choices=list(_FLAGS))
    parser.add_argument("kind", choices=["entropy", "pairwise", "likert"])
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="runs; or responses, as tables or folders")
    create, score = parser.add_argument_group("create"), parser.add_argument_group("score")
    create.add_argument("--out", type=Path, metavar="DIR", help="the study's folder")
    create.add_argument("--raters", type=int, metavar="N", help="for each story, pair or answer")
    create.add_argument("--items", type=int, metavar="N", help="the most endings or questions to draw")
    create.add_argument("--human", type=Path, metavar="FILE", help="entropy: people's stories, one a line")
    create.add_argument("--seed", type=int, help="of the drawing and the order")
    score.add_argument("--study", type=Path, metavar="DIR", help="the study that the responses are from")
    score.add_argument("--keep-all", action="store_true", default=None, help="exclude no rater")
    score.add_argument("--plot", type=Path, metavar="FILE", help="entropy: draw a box plot as .svg, .pdf or .png")
    add_format(parser)


def run(args: Namespace) -> None:
    given = {flag: value for flags in _FLAGS.values() for flag in flags if (value := getattr(args, flag)) is not None}
    if stray := [flag for flag in given if flag not in _FLAGS[args.action]]:
        raise InputError(f"--{stray[0].replace('_', '-')} is not for `study {args.action}`. Leave it out.")
    if args.action == "score":
        _print_scores(narrkit.score_study(args.kind, *args.paths, **given), args)
        return
    if args.out is None:
        raise InputError("A study needs a folder. Add --out DIR.")
    folder = narrkit.create_study(args.kind, *args.paths, **given)
    print(f"Give each rater one page from {folder}/public, or use its batch.csv. Keep {folder}/private to yourself.")
    if args.kind == "entropy":
        print(f"First correct the drafts in {folder}/private/questions.csv, and run this command again.")


def _print_scores(scores: Any, args: Namespace) -> None:
    if args.json:
        print_json(scores)
        return
    records = scores["systems"] if args.kind == "likert" else scores
    if args.kind == "pairwise":
        header = ["question", "a", "b", "wins of a", "wins of b", "p (one-tailed)"]
        rows = [
            [*(str(one[key]) for key in ("question", "a", "b", "wins_a", "wins_b")), f"{one['p']:.4f}"]
            for one in records
        ]
    elif args.kind == "entropy":
        header = ["system", "median", "95% interval", "stories", "raters", "raters a question", "p (Holm) against"]
        rows = [
            [
                *(
                    one["system"],
                    f"{one['median']:.3f}",
                    interval(one["low"], one["high"]),
                    str(one["stories"]),
                    str(one["raters"]),
                ),
                f"{one['fewest_raters']} to {one['most_raters']}",
                ", ".join(f"{other} {p:.4f}" for other, p in one["p"].items()),
            ]
            for one in records
        ]
    else:
        agreement = {key: scores[key] for key in ("agreement", "agreement_ordinal")}
        shown = ["none" if value is None else f"{value:.3f}" for value in agreement.values()]
        header = ["system", "mean", "95% interval", "ratings", "AC1, all systems", "ordinal AC2"]
        rows = [
            [one["system"], f"{one['mean']:.2f}", interval(one["low"], one["high"]), str(one["ratings"]), *shown]
            for one in records
        ]
        records = [one | agreement for one in records]
    print_formatted(args.format, header, rows, [_flat(one) for one in records])


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    against = {f"p against {other}": p for other, p in record["p"].items()} if isinstance(record.get("p"), dict) else {}
    return {key: value for key, value in record.items() if not isinstance(value, dict | list)} | against
