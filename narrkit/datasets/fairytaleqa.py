"""FairytaleQA (Xu et al., 2022), in the layout of its repository."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from narrkit.core.errors import InputError, unknown
from narrkit.core.interfaces import Dataset
from narrkit.core.records import Question
from narrkit.documents.tables import Row, read_table

# The first answer of each of the two writers. The other answer columns are further parts of those answers.
_REFERENCES = ("answer1", "answer4")
_SLICES = {"element": "attribute1", "explicitness": "ex_or_im1", "scope": "local_or_sum"}


@dataclass
class FairytaleQA(Dataset):
    """Questions on children's tales, each with the sections that answer it."""

    default_split = "test"

    context: Literal["sections", "story"] = "sections"
    """What a reader is given: the sections that a question cites, or the whole tale."""

    @classmethod
    def recognizes(cls, folder: Path) -> bool:
        return (folder / "section-stories").is_dir() or (folder / "data-by-train-split").is_dir()

    def signature(self) -> str:
        return "context=story" if self.context == "story" else ""

    def load(self, path: Path, split: str | None) -> Iterator[Question]:
        root = path if (path / "questions").is_dir() else path / "data-by-train-split"
        splits = [folder.name for folder in root.glob("questions/*") if folder.is_dir()]
        if not splits:
            raise InputError(f"{path} has no data-by-train-split/questions. Give a clone of uci-soe/FairytaleQAData.")
        if split not in splits:
            raise unknown("split", str(split), splits)
        for file in sorted((root / "questions" / split).glob("*-questions.csv")):
            tale = file.name.removesuffix("-questions.csv")
            sections = _sections(root / "section-stories" / split / f"{tale}-story.csv")
            yield from self._questions(file, tale, sections)

    def _questions(self, file: Path, tale: str, sections: dict[str, str]) -> Iterator[Question]:
        story = "\n\n".join(sections.values())
        for number, row in enumerate(read_table(file, ["cor_section", "question", *_REFERENCES]), start=1):
            cited = _cited_text(row, sections)
            yield Question(
                text=row.require("question"),
                passage=story if self.context == "story" else cited,
                id=f"{tale}/{number}",
                story_id=tale,
                references=tuple(row.get(column) for column in _REFERENCES if row.get(column)),
                slices={name: row.get(column) for name, column in _SLICES.items() if row.get(column)},
            )


def _sections(file: Path) -> dict[str, str]:
    """The text of each section of a tale, by its number."""
    return {row.get("section"): row.get("text") for row in read_table(file, ["section", "text"])}


def _cited_text(row: Row, sections: dict[str, str]) -> str:
    texts = []
    for number in map(str.strip, row.require("cor_section").split(",")):
        if number not in sections:
            raise InputError(f"{row.where} cites section {number}, which the tale lacks. Fetch the data again.")
        texts.append(sections[number])
    return "\n\n".join(texts)
