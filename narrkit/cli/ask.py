"""Answer questions about a story."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import narrkit
from narrkit.cli.common import add_json, print_json
from narrkit.errors import InputError

if TYPE_CHECKING:
    from narrkit.records import Answer


def arguments(parser: ArgumentParser) -> None:
    parser.usage = "narrkit ask STORY -q QUESTION [-q ...] [--questions FILE] [--json] [key=value ...]"
    parser.add_argument("words", nargs="*", metavar="STORY", help="a text file, and any key=value overrides")
    parser.add_argument("-q", "--question", action="append", default=[], help="a question; may be repeated")
    parser.add_argument("--questions", type=Path, metavar="FILE", help="one a line, or a table with a question column")
    add_json(parser)


def run(args: Namespace) -> None:
    from narrkit.files.tables import read_list

    stories = [word for word in args.words if "=" not in word or Path(word[:255]).is_file()]
    if len(stories) != 1:
        raise InputError(f'Give one story file, not {len(stories)}: narrkit ask story.txt -q "Who left?"')
    questions = args.question + (read_list(args.questions, "question") if args.questions else [])
    if not questions:
        raise InputError('There is no question. Add -q "Who left?" or --questions FILE.')
    answers = narrkit.ask(Path(stories[0]), questions, *(word for word in args.words if word not in stories))
    if args.json:
        print_json(
            [
                {"question": question, "answer": answer.text, "evidence": [asdict(span) for span in answer.evidence]}
                for question, answer in zip(questions, answers, strict=True)
            ]
        )
    else:
        print_answers(questions, answers)


def print_answers(questions: list[str], answers: "list[Answer]") -> None:
    blocks = []
    for question, answer in zip(questions, answers, strict=True):
        evidence = "".join(f"\n   > {' '.join(span.text.split())}" for span in answer.evidence)
        blocks.append(f"Q: {question}\nA: {answer.text}{evidence}")
    print("\n\n".join(blocks))
