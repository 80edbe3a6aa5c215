"""Answer questions about a story. With no question, on a terminal, take them one by one."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from narrkit.cli.common import add_config_flags, add_json, print_json, quoted, spans_as_json, story_among, typed_line
from narrkit.core.errors import InputError
from narrkit.core.terminal import printable

if TYPE_CHECKING:
    from narrkit.api.asking import Asking
    from narrkit.core.records import Answer, Span

_NOT_FOUND = "The story does not seem to say."
_PASSAGES_SHOWN = 2


def arguments(parser: ArgumentParser) -> None:
    parser.usage = "narrkit ask STORY [-q QUESTION ...] [--questions FILE] [flags] [key=value ...]"
    story = "a text, Markdown, HTML, EPUB, DOCX or PDF file, or - for standard input; and any key=value overrides"
    parser.add_argument("words", nargs="*", metavar="STORY", help=story)
    parser.add_argument("-q", "--question", action="append", default=[], help="a question; may be repeated")
    parser.add_argument("--questions", type=Path, metavar="FILE", help="one a line, or a table with a question column")
    parser.add_argument("--until", metavar="PLACE", help="the last chapter to read, by number or title, or 40%%")
    parser.add_argument("--until-text", metavar="WORDS", help="read only as far as these words of the story")
    parser.add_argument("--out", type=Path, metavar="FILE", help="also save the answers as .xlsx, .csv or .tsv")
    parser.add_argument("--explain", action="store_true", help="also print each answer's score and the runners-up")
    add_json(parser)
    add_config_flags(parser)


def run(args: Namespace) -> None:
    from narrkit.api.asking import Asking, tidy_question
    from narrkit.documents.book import Book
    from narrkit.documents.stories import read_standard_input, read_story
    from narrkit.documents.tables import Row, read_rows
    from narrkit.export.answers import AnswerSheet

    story = story_among(args.words, example='ask story.txt -q "Who left?"')
    overrides = [word for word in args.words if word != story]
    typed_rows = [Row("A -q", {"question": question}) for question in args.question]
    file_rows = read_rows(args.questions, "question") if args.questions else []
    questions = args.question + [row.require("question") for row in file_rows]
    tidied = [tidy_question(question) for question in questions]
    can_converse = story != "-" and not args.json and not args.out and sys.stdin.isatty()
    if not questions and not can_converse:
        raise InputError('There is no question. Add -q "Who left?" or --questions FILE.')
    sheet = AnswerSheet(args.out, typed_rows + file_rows, sources=[Path(story), args.questions]) if args.out else None

    document = read_standard_input() if story == "-" else read_story(Path(story))
    asking = Asking(Book(document, until=args.until, until_text=args.until_text), overrides, {})
    if not questions:
        _converse(asking, args.explain)
        return
    answers = asking.answer(tidied)
    try:
        if sheet:  # before printing, which a closed pipe would end
            sheet.save(answers)
    finally:  # answers that cannot be saved are still printed
        if args.json:
            pairs = zip(questions, answers, strict=True)
            print_json([{"question": question, **_as_json(answer, args.explain)} for question, answer in pairs])
        else:
            print_answers(questions, answers, args.explain)


def print_answers(questions: Sequence[str], answers: "Sequence[Answer]", explain: bool = False) -> None:
    blocks = []
    for question, answer in zip(questions, answers, strict=True):
        blocks.append(f"Q: {printable(question)}\n{_as_text(answer, explain)}")
    print("\n\n".join(blocks))


def _converse(asking: "Asking", explain: bool) -> None:
    from narrkit.api.asking import tidy_question
    from narrkit.core.progress import log

    log.info("Type a question, or an empty line to stop.")
    while question := typed_line("Q: "):
        try:
            (answer,) = asking.answer([tidy_question(question)])
        except InputError as error:
            log.warning("%s", error)
        else:
            print(_as_text(answer, explain), end="\n\n", flush=True)


def _as_text(answer: "Answer", explain: bool) -> str:
    text = f"{answer.text}{_score(answer) if explain else ''}"
    guess = f" Best guess: {text}" if answer.text else ""
    if answer.found:
        lines = [f"A: {text}"]
    elif passages := _best_passages(answer):  # they are worth more than the guess
        lines = [f"A: {_NOT_FOUND} These passages come closest:"]
        lines += [f"   > {quoted(span)}" for span in passages]
        lines += [f"  {guess}"] if guess else []
    else:
        lines = [f"A: {_NOT_FOUND}{guess}"]
    lines += [f"   > {quoted(span)}" for span in answer.evidence]
    if explain:
        for other in answer.runners_up or ():
            lines.append(f"   or: {other.text}{_score(other)}")
            lines += [f"       > {quoted(span)}" for span in other.evidence]
    return printable("\n".join(lines))


def _best_passages(answer: "Answer") -> "Sequence[Span]":
    return answer.retrieval.spans[:_PASSAGES_SHOWN] if answer.retrieval else ()


def _score(answer: "Answer") -> str:
    return "" if answer.score is None else f" [score {answer.score:.2f}]"


def _as_json(answer: "Answer", explain: bool) -> dict[str, object]:
    record: dict[str, object] = {"answer": answer.text, "evidence": spans_as_json(answer.evidence)}
    record["found"] = answer.found
    if not answer.found and answer.retrieval:
        record["passages"] = spans_as_json(_best_passages(answer))
    # On a short story the score is only the reader's own confidence, which is no probability of being right.
    if explain or answer.runners_up is not None:
        record["score"] = answer.score
    if explain and answer.runners_up is not None:
        record["runners_up"] = [_as_json(other, explain) for other in answer.runners_up]
    return record
