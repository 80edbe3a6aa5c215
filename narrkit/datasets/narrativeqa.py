"""NarrativeQA (Kočiský et al., 2018), in the layout of its repository."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from narrkit.core.errors import InputError, unknown
from narrkit.core.interfaces import Dataset
from narrkit.core.records import Question
from narrkit.documents.book import Book
from narrkit.documents.stories import Document, from_html
from narrkit.documents.tables import read_table
from narrkit.documents.text import read_bytes


@dataclass
class NarrativeQA(Dataset):
    """Questions on the plot summaries of books and films."""

    default_split = "test"

    kind: Literal["all", "gutenberg", "movie"] = "all"
    context: Literal["summary", "story"] = "summary"
    """`story` is the full text, which the repository's download_stories.sh saves in tmp/."""

    @classmethod
    def recognizes(cls, folder: Path) -> bool:
        return (folder / "qaps.csv").is_file()

    def signature(self) -> str:
        return "context=story" if self.context == "story" else ""

    def load(self, path: Path, split: str | None) -> Iterator[Question]:
        if not self.recognizes(path):
            raise InputError(f"{path} has no qaps.csv. Give a clone of google-deepmind/narrativeqa.")
        documents = list(read_table(path / "documents.csv", ["document_id", "set", "kind"]))
        if split not in (splits := {row.get("set") for row in documents}):
            raise unknown("split", str(split), splits)
        kinds = {row.get("document_id"): row.get("kind") for row in documents}
        rows = read_table(path / "third_party/wikipedia/summaries.csv", ["document_id", "summary"])
        summaries = {row.get("document_id"): row.get("summary") for row in rows}
        full_text = cache(lambda document: _full_text(path / "tmp" / f"{document}.content"))
        counts: Counter[str] = Counter()
        for row in read_table(path / "qaps.csv", ["document_id", "set", "question", "answer1", "answer2"]):
            document = row.get("document_id")
            if document not in summaries or document not in kinds:
                raise InputError(f"{row.where} is on a document that the other files lack. Fetch the data again.")
            counts[document] += 1
            if row.get("set") == split and self.kind in ("all", kinds[document]):
                yield Question(
                    text=row.require("question"),
                    passage=summaries[document] if self.context == "summary" else full_text(document),
                    id=f"{document}/{counts[document]}",
                    story_id=document,
                    references=tuple(filter(None, (row.get("answer1"), row.get("answer2")))),
                    slices={"kind": kinds[document]},
                )


def _full_text(file: Path) -> str:
    """A Gutenberg book, or the web page of a film's script."""
    if not file.is_file():
        raise InputError(
            f"There is no {file}. Run the repository's download_stories.sh, or use dataset.context=summary."
        )
    text = read_bytes(file).decode(errors="replace")  # they are saved as served, some with a stray byte
    document = from_html(text) if "<html" in text[:2000].lower() else Document(text)
    return Book(document.text).passage
