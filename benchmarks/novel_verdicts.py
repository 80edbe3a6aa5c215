"""Model-labelled verdicts on answers about novels. They are kept by the question's id and a hash of the answer.

python benchmarks/novel_verdicts.py sheet SPLIT SHEET RUN ...   writes the runs' answers that have no verdict yet
python benchmarks/novel_verdicts.py add SPLIT SHEET             keeps the verdicts of a filled sheet

The sheet is shuffled and names no system. Give it to a judge that sees only it and literaryqa/rubric.md, and that
writes yes or no under `right`.
"""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path

import narrkit
from narrkit.core.storage import digest
from narrkit.runs.folder import Line
from novel_questions import FILES

Verdicts = dict[tuple[str, str], bool]


def key_of(question_id: str, answer: str) -> tuple[str, str]:
    return question_id, digest(" ".join(answer.split()))


def verdicts(split: str) -> Verdicts:
    with (FILES / f"verdicts-{split}.csv").open(encoding="utf-8") as stream:
        return {(row["id"], row["answer_hash"]): row["right"] == "yes" for row in csv.DictReader(stream)}


def judged_lines(run: Path) -> list[Line]:
    """The predictions of a run on the test split, each with whether it is `right`."""
    judged = verdicts("test")
    lines = narrkit.Run(run).predictions()
    keys = [key_of(line["id"], line["prediction"]) for line in lines]
    missing = sum(key not in judged for key in keys)
    if missing:
        raise SystemExit(f"{missing} answers of {run} have no verdict. Have them judged, with novel_verdicts.py.")
    return [line | {"right": judged[key]} for line, key in zip(lines, keys, strict=True)]


def write_sheet(split: str, sheet: Path, runs: Sequence[Path]) -> None:
    judged = verdicts(split)
    rows = {}
    for run in runs:
        for line in narrkit.Run(run).predictions():
            key = key_of(line["id"], line["prediction"])
            if key not in judged:
                rows[key] = [line["id"], line["question"], " ;; ".join(line["references"]), line["prediction"], ""]
    shuffled = [rows[key] for key in sorted(rows, key=lambda key: digest(str(key)))]
    with sheet.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([["id", "question", "references", "answer", "right"], *shuffled])


def add(split: str, sheet: Path) -> None:
    judged = verdicts(split)
    with sheet.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream):
            judged[key_of(row["id"], row["answer"])] = {"yes": True, "no": False}[row["right"].strip().lower()]
    rows = [[*key, "yes" if is_right else "no"] for key, is_right in sorted(judged.items())]
    with (FILES / f"verdicts-{split}.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([["id", "answer_hash", "right"], *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["sheet", "add"])
    parser.add_argument("split", choices=["validation", "test"])
    parser.add_argument("sheet", type=Path)
    parser.add_argument("runs", type=Path, nargs="*")
    args = parser.parse_args()
    if args.command == "sheet":
        write_sheet(args.split, args.sheet, args.runs)
    else:
        add(args.split, args.sheet)


if __name__ == "__main__":
    main()
