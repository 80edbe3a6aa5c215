"""Measures `narrkit quiz` on five FairytaleQA tales and two chapters each of five LiteraryQA novels.

python benchmarks/quizzes.py write FairytaleQAData LiteraryQA OUT.csv [overrides]   questions, shuffled for a judge
python benchmarks/quizzes.py score VERDICTS.csv...                                  the share of sound questions
python benchmarks/quizzes.py speed LiteraryQA                                       a quiz against `ask`, in one run
"""

import argparse
import csv
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import narrkit
from narrkit.documents.book import Book
from narrkit.documents.stories import as_document
from narrkit.runs.statistics import estimate

_STORIES = 5
_CHAPTERS = (3, 4)
_CRITERIA = ("well_formed", "answerable", "keyed")
_CHAPTER_WORDS = 5000
_NOVEL_QUESTIONS = 20


def _whole_stories(dataset: str, data: Path, split: str, *overrides: str) -> dict[str, str]:
    questions = narrkit.load(narrkit.Dataset, dataset, *overrides).load(data, split)
    return {question.story_id: question.passage for question in questions}


def _quizzes(args: argparse.Namespace) -> Iterator[tuple[str, str, list[narrkit.QuizQuestion]]]:
    """The first tales of over 1,500 words, and a quiz on each of two chapters of the first novels that have them."""
    tales = _whole_stories("fairytaleqa", args.fairytaleqa, "test" if args.split == "test" else "val", "context=story")
    for name in [name for name, text in tales.items() if len(text.split()) > 1500][: args.stories]:
        yield "tale", name, narrkit.quiz(tales[name], *args.overrides)
    with (args.literaryqa / f"{args.split}.jsonl").open(encoding="utf-8") as stream:
        novels = [book for book in map(json.loads, stream) if _has_the_chapters(book["text"])]
    for book in novels[: args.stories]:
        for chapter in _CHAPTERS:
            yield "novel", book["title"], narrkit.quiz(book["text"], *args.overrides, start=chapter, until=chapter)


def _has_the_chapters(text: str) -> bool:
    numbers = [heading.chapter_number for heading in Book(as_document(text)).headings]
    return all(numbers.count(chapter) == 1 for chapter in _CHAPTERS)


def write(args: argparse.Namespace) -> None:
    rows = []
    for kind, story, questions in _quizzes(args):
        print(story, len(questions), flush=True)
        for one in questions:
            written = {"element": one.element, "question": one.question, "answer": one.answer}
            rows.append({"kind": kind, "story": story, **written, "passage": one.passage})
    random.Random(0).shuffle(rows)
    with args.out.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def score(args: argparse.Namespace) -> None:
    for file in args.verdicts:
        with file.open(encoding="utf-8", newline="") as stream:
            rows = list(csv.DictReader(stream))
        print(file, dict(Counter(row["element"] for row in rows)))
        for criterion in _CRITERIA:
            _print_share(criterion, rows, [criterion])
        _print_share("sound", rows, list(_CRITERIA))
        for kind in ("tale", "novel"):
            _print_share(f"sound, {kind}s", [row for row in rows if row["kind"] == kind], list(_CRITERIA))


def _print_share(name: str, rows: list[dict[str, str]], criteria: list[str]) -> None:
    passed = [100.0 * all(row[criterion] == "yes" for criterion in criteria) for row in rows]
    share = estimate(passed, [row["story"] for row in rows], bounds=(0, 100))
    print(f"  {name}: {share.value:.0f}% ({share.low:.0f} to {share.high:.0f}) of {len(rows)}")


def speed(args: argparse.Namespace) -> None:
    """Each call loads its own models. The novel is indexed beforehand, which favours `ask`."""
    questions = list(narrkit.load(narrkit.Dataset, "literaryqa").load(args.literaryqa, "test"))
    novel = questions[0].passage
    asked = [question.text for question in questions if question.passage == novel][:_NOVEL_QUESTIONS]
    chapter = " ".join(novel[len(novel) // 2 :].split()[:_CHAPTER_WORDS])
    narrkit.ask(novel, asked[0])
    narrkit.quiz(chapter, count=1)
    started = time.perf_counter()
    written = narrkit.quiz(chapter, count=10)
    between = time.perf_counter()
    narrkit.ask(novel, asked)
    quiz_seconds, ask_seconds = between - started, time.perf_counter() - between
    print(f"A quiz of {len(written)}: {quiz_seconds:.1f} s. {len(asked)} questions on a novel: {ask_seconds:.1f} s.")
    print(f"Ratio: {quiz_seconds / ask_seconds:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    writing, scoring, timing = (commands.add_parser(command.__name__) for command in (write, score, speed))
    for name in ("fairytaleqa", "literaryqa", "out"):
        writing.add_argument(name, type=Path)
    writing.add_argument("overrides", nargs="*")
    writing.add_argument("--split", choices=["validation", "test"], default="test")
    writing.add_argument("--stories", type=int, default=_STORIES, help="the number of tales, and of novels")
    writing.set_defaults(run=write)
    scoring.add_argument("verdicts", type=Path, nargs="+")
    scoring.set_defaults(run=score)
    timing.add_argument("literaryqa", type=Path)
    timing.set_defaults(run=speed)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
