"""List a story's chapters as --until counts them, with their lengths."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from narrkit.cli.common import add_json, print_json, print_table


def arguments(parser: ArgumentParser) -> None:
    story = "a text, Markdown, HTML, EPUB, DOCX or PDF file, or - for standard input"
    parser.add_argument("story", metavar="STORY", help=story)
    add_json(parser)


def run(args: Namespace) -> None:
    from narrkit.api.chapters import list_chapters
    from narrkit.documents.stories import read_standard_input, read_story

    chapters = list_chapters(read_standard_input() if args.story == "-" else read_story(Path(args.story)))
    if args.json:
        print_json([asdict(chapter) for chapter in chapters])
    elif chapters:
        rows = [[chapter.until, f"{chapter.words:,}", chapter.title] for chapter in chapters]
        print_table(["--until", "words", "heading"], rows)
