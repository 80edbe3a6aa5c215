"""Write questions about a story, each with its answer and evidence."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from narrkit.cli.common import add_config_flags, add_json, print_json, quoted, spans_as_json, story_among
from narrkit.core.errors import NarrkitError
from narrkit.core.terminal import printable

if TYPE_CHECKING:
    from narrkit.quizzes.making import QuizQuestion


def arguments(parser: ArgumentParser) -> None:
    parser.usage = "narrkit quiz STORY [--count N] [flags] [key=value ...]"
    story = "a text, Markdown, HTML, EPUB, DOCX or PDF file, or - for standard input; and any key=value overrides"
    parser.add_argument("words", nargs="*", metavar="STORY", help=story)
    parser.add_argument("--count", type=int, default=10, metavar="N", help="the number of questions; 10 by default")
    parser.add_argument("--from", dest="start", metavar="PLACE", help="the first chapter, by number or title, or 40%%")
    parser.add_argument("--until", metavar="PLACE", help="the last chapter, by number or title, or 60%%")
    parser.add_argument("--until-text", metavar="WORDS", help="ask only as far as these words of the story")
    parser.add_argument("--out", type=Path, metavar="FILE", help="also save a new .html page, .xlsx, .csv or .tsv")
    add_json(parser)
    add_config_flags(parser)


def run(args: Namespace) -> None:
    from narrkit.api.quizzing import book_to_quiz, make_quiz
    from narrkit.documents.stories import read_standard_input, read_story
    from narrkit.quizzes.sheet import QuizSheet

    story = story_among(args.words, example="quiz story.txt --count 5")
    overrides = [word for word in args.words if word != story]
    sheet = QuizSheet(args.out) if args.out else None
    document = read_standard_input() if story == "-" else read_story(Path(story))
    questions = make_quiz(book_to_quiz(document, args.until, args.until_text), args.count, args.start, overrides, {})
    try:
        if sheet and questions:  # before printing, which a closed pipe would end
            sheet.save(questions, title="Quiz" if story == "-" else f"Quiz on {Path(story).stem}")
    finally:  # questions that cannot be saved are still printed
        if args.json:
            print_json(list(map(_as_json, questions)))
        elif questions:
            print(printable("\n\n".join(_as_text(number, one) for number, one in enumerate(questions, start=1))))
    if not questions:
        raise NarrkitError("No question passed the checks. Give more of the story, or a stronger model with model=.")


def _as_text(number: int, one: "QuizQuestion") -> str:
    lines = [f"{number}. {one.question} ({one.element})", f"   A: {one.answer}"]
    return "\n".join(lines + [f"   > {quoted(span)}" for span in one.evidence])


def _as_json(one: "QuizQuestion") -> dict[str, object]:
    return {
        "question": one.question,
        "answer": one.answer,
        "element": one.element,
        "evidence": spans_as_json(one.evidence),
        "chapter": one.chapter,
    }
