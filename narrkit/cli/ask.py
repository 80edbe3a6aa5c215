"""Answer questions about a story. With no question, on a terminal, take them one by one."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from narrkit.cli.common import add_json, print_json, typed_line
from narrkit.core.errors import InputError

if TYPE_CHECKING:
    from narrkit.api.asking import Asking
    from narrkit.core.records import Answer

_DOUBT = "The story does not seem to say. Best guess: "


def arguments(parser: ArgumentParser) -> None:
    parser.usage = "narrkit ask STORY [-q QUESTION ...] [--questions FILE] [flags] [key=value ...]"
    story = "a text, Markdown, HTML, EPUB, DOCX or PDF file, or - for standard input; and any key=value overrides"
    parser.add_argument("words", nargs="*", metavar="STORY", help=story)
    parser.add_argument("-q", "--question", action="append", default=[], help="a question; may be repeated")
    parser.add_argument("--questions", type=Path, metavar="FILE", help="one a line, or a table with a question column")
    parser.add_argument("--until", metavar="CHAPTER", help="the number or title of the last chapter to read")
    parser.add_argument("--out", type=Path, metavar="FILE", help="also save the answers as .xlsx, .csv or .tsv")
    add_json(parser)


def run(args: Namespace) -> None:
    from narrkit.api.asking import Asking, tidy_question
    from narrkit.documents.answers import AnswerSheet
    from narrkit.documents.stories import read_standard_input, read_story
    from narrkit.documents.tables import Row, read_rows

    stories = [word for word in args.words if "=" not in word or Path(word[:255]).is_file()]
    if len(stories) != 1:
        raise InputError(f'Give one story file, or -, not {len(stories)}: narrkit ask story.txt -q "Who left?"')
    (story,) = stories
    rows = [Row("A -q", {"question": question}) for question in args.question]
    rows += read_rows(args.questions, "question") if args.questions else []
    questions = args.question + [row.require("question") for row in rows[len(args.question) :]]
    asked = list(map(tidy_question, questions))
    if not questions and (story == "-" or args.json or args.out or not sys.stdin.isatty()):
        raise InputError('There is no question. Add -q "Who left?" or --questions FILE.')
    sheet = AnswerSheet(args.out, rows, sources=[Path(story), args.questions]) if args.out else None
    document = read_standard_input() if story == "-" else read_story(Path(story))
    asking = Asking(document, args.until, [word for word in args.words if word != story], {})
    if not questions:
        _converse(asking)
        return
    answers = asking.answer(asked)
    if args.json:
        print_json([_as_json(question, answer) for question, answer in zip(questions, answers, strict=True)])
    else:
        print_answers(questions, answers)
    if sheet:
        sheet.save(answers)


def print_answers(questions: Sequence[str], answers: "Sequence[Answer]") -> None:
    blocks = (f"Q: {question}\n{_as_text(answer)}" for question, answer in zip(questions, answers, strict=True))
    print("\n\n".join(blocks))


def _converse(asking: "Asking") -> None:
    from narrkit.api.asking import tidy_question
    from narrkit.core.progress import log

    log.info("Type a question, or an empty line to stop.")
    while question := typed_line("Q: "):
        try:
            print(_as_text(asking.answer([tidy_question(question)])[0]), end="\n\n", flush=True)
        except InputError as error:
            log.warning("%s", error)


def _as_text(answer: "Answer") -> str:
    quotes = [
        f"   > {' '.join(span.text.split())}{f' ({span.chapter})' if span.chapter else ''}" for span in answer.evidence
    ]
    return "\n".join([f"A: {'' if answer.found else _DOUBT}{answer.text}", *quotes])


def _as_json(question: str, answer: "Answer") -> dict[str, object]:
    evidence = [{key: value for key, value in asdict(span).items() if value is not None} for span in answer.evidence]
    return {"question": question, "answer": answer.text, "evidence": evidence, "found": answer.found}
