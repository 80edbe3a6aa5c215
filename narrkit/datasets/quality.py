"""QuALITY (Pang et al., 2022), in its official JSON Lines files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from narrkit.core.records import Question
from narrkit.datasets.splits import SplitFiles
from narrkit.documents.book import Book
from narrkit.documents.html import from_html
from narrkit.documents.json_files import read_json_lines


@dataclass
class Quality(SplitFiles):
    """Stories and articles of about 5,000 words, with multiple-choice questions."""

    default_evaluators = ("accuracy",)
    file_name = r"(?:.*[._-])?(train|dev|validation|test)(?:\.jsonl)?"
    usual_split = "dev"  # the test split's answers are not published

    def files_in(self, folder: Path) -> list[Path]:
        """The release has each split twice, with and without HTML."""
        return list(folder.glob("*.htmlstripped.*")) or super().files_in(folder)

    def read_questions(self, file: Path) -> Iterator[Question]:
        counts: Counter[str] = Counter()  # an article has a line for each of its two writers
        for _, article in read_json_lines(file):
            story_id, text = article["article_id"], article["article"]
            book = Book(from_html(text) if text.lstrip().startswith("<") else text)
            for asked in article["questions"]:
                counts[story_id] += 1
                choices = tuple(option.strip() for option in asked["options"])
                yield Question(
                    text=asked["question"].strip(),
                    passage=book.passage,
                    id=asked.get("question_unique_id") or f"{story_id}/{counts[story_id]}",
                    story_id=story_id,
                    references=_right_option(asked, choices),
                    slices=_slices(article, asked),
                    choices=choices,
                    headings=book.headings,
                )


def _right_option(asked: dict[str, Any], choices: tuple[str, ...]) -> tuple[str, ...]:
    if asked.get("gold_label") is None:
        return ()
    number = int(asked["gold_label"])
    if not 1 <= number <= len(choices):
        raise ValueError(f"gold_label counts from 1 to {len(choices)}, and one is {number}")
    return (choices[number - 1],)


def _slices(article: dict[str, Any], asked: dict[str, Any]) -> dict[str, str]:
    slices = {"source": article["source"]} if "source" in article else {}
    if "difficult" in asked:
        slices["difficulty"] = "hard" if int(asked["difficult"]) else "easy"
    return slices
