"""NarrativeQA (Kočiský et al., 2018), in the layout of its repository."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from narrkit.errors import InputError, unknown
from narrkit.files.tables import read_table
from narrkit.interfaces import Dataset
from narrkit.records import Question


@dataclass
class NarrativeQA(Dataset):
    """Questions on the plot summaries of books and films."""

    default_split = "test"

    kind: Literal["all", "gutenberg", "movie"] = "all"

    def load(self, path: Path, split: str | None) -> Iterator[Question]:
        if not (path / "qaps.csv").is_file():
            raise InputError(f"{path} has no qaps.csv. Give a clone of google-deepmind/narrativeqa.")
        documents = list(read_table(path / "documents.csv", ["document_id", "set", "kind"]))
        if split not in (splits := {row.get("set") for row in documents}):
            raise unknown("split", str(split), splits)
        kinds = {row.get("document_id"): row.get("kind") for row in documents}
        rows = read_table(path / "third_party/wikipedia/summaries.csv", ["document_id", "summary"])
        summaries = {row.get("document_id"): row.get("summary") for row in rows}
        counts: Counter[str] = Counter()
        for row in read_table(path / "qaps.csv", ["document_id", "set", "question", "answer1", "answer2"]):
            document = row.get("document_id")
            if document not in summaries or document not in kinds:
                raise InputError(f"{row.where} is on a document that the other files lack. Fetch the data again.")
            counts[document] += 1
            if row.get("set") == split and self.kind in ("all", kinds[document]):
                yield Question(
                    text=row.require("question"),
                    passage=summaries[document],
                    id=f"{document}/{counts[document]}",
                    story_id=document,
                    references=tuple(filter(None, (row.get("answer1"), row.get("answer2")))),
                    slices={"kind": kinds[document]},
                )
