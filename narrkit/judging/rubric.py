"""What a judge is asked about each pair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from narrkit.core.errors import InputError
from narrkit.core.records import Chat
from narrkit.documents.columns import column_name
from narrkit.documents.text import read_text
from narrkit.judging.pairs import OrderedPair
from narrkit.studies.pairwise import QUESTIONS

_DIRECTIONS = "Compare two stories that have the same ending. Neither their order nor their length should sway you."
_RUBRIC_QUESTION = {"rubric": "By the directions above, which story is better?"}


@dataclass(frozen=True)
class Rubric:
    """The directions that a judge gets, and each question by its name."""

    directions: str
    questions: Mapping[str, str]

    @classmethod
    def of(cls, file: str | Path | None, questions: str | Sequence[str]) -> Self:
        """With neither, it is the EDGAR paper's. A question is one's own words, or the name of one of the paper's."""
        names = [question.strip() for question in ([questions] if isinstance(questions, str) else questions)]
        distinct = set(map(column_name, names)) - {"", "id", "story_a", "story_b"}  # each heads a sheet's column
        if len(distinct) < len(names):
            raise InputError("A --question is empty, or too like another. Write each one out, once.")
        directions = "\n".join(read_text(Path(file)).strip().splitlines()) if file else _DIRECTIONS
        usual = _RUBRIC_QUESTION if file else QUESTIONS
        return cls(directions, {name: QUESTIONS.get(name, name) for name in names} or usual)

    def prompt(self, pair: OrderedPair, question: str) -> Chat:
        """The question comes last, so that a pair's prompts share a prefix."""
        stories = f"Story A: {pair.story_a}\n\nStory B: {pair.story_b}"
        return Chat(f"{self.directions}\n\n{stories}\n\n{self.questions[question]} Reply with only the letter A or B.")
