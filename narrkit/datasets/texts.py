"""A user's own stories, among which narrkit finds the tellings of the same story."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from narrkit.core.errors import InputError
from narrkit.core.interfaces import Dataset
from narrkit.core.progress import log
from narrkit.core.records import Narrative
from narrkit.datasets.pairs import pair
from narrkit.documents.book import Book
from narrkit.documents.stories import STORY_SUFFIXES, read_story
from narrkit.documents.tables import read_table

_ROWS_AT_ONCE = 256

Cosine = Annotated[float, Field(ge=0, le=1)]


@dataclass
class Texts(Dataset):
    """A folder of stories, or a table's `text` column. Those alike enough by TF-IDF cosine are paired."""

    alike: Cosine = 0.5
    """The least cosine of two tellings of one story."""
    copy: Cosine = 0.95
    """Two texts more alike than this are one telling, not two."""

    def load(self, path: Path, split: str | None) -> Iterator[Narrative]:
        if split is not None:
            raise InputError("A collection of stories has no splits. Leave out --split.")
        stories = _in_folder(path) if path.is_dir() else _in_table(path)
        names, texts = list(stories), list(stories.values())
        links, groups = self._link(texts) if texts else ([], [])
        for one, other in links:
            yield pair(texts[one], texts[other], f"{names[one]}+{names[other]}", names[groups[one]])
        paired = {index for link in links for index in link}
        for index, name in enumerate(names):
            if index not in paired:
                yield Narrative(texts[index], "", name, names[groups[index]])

    def _link(self, texts: Sequence[str]) -> tuple[list[tuple[int, int]], list[int]]:
        """The pairs of tellings, and for each text the first text of its story."""
        from scipy.cluster.hierarchy import DisjointSet
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectors = TfidfVectorizer(stop_words="english").fit_transform(texts)
        links, stories = [], DisjointSet(range(len(texts)))
        for start in range(0, len(texts), _ROWS_AT_ONCE):
            cosines = (vectors[start : start + _ROWS_AT_ONCE] @ vectors.T).toarray()
            for row, other in zip(*(cosines >= self.alike).nonzero(), strict=True):
                if start + row < other:
                    stories.merge(start + row, other)  # a copy too, so that it cannot cross the validation split
                    if cosines[row, other] <= self.copy:
                        links.append((int(start + row), int(other)))
        return links, [min(stories.subset(index)) for index in range(len(texts))]


def _in_folder(folder: Path) -> dict[str, str]:
    files = sorted(file for file in folder.rglob("*") if file.is_file() and not file.name.startswith("."))
    if others := [file.name for file in files if file.suffix.lower() not in STORY_SUFFIXES]:
        log.warning(
            "%d files in %s are in no format of a story and were left out, such as %s.", len(others), folder, others[0]
        )
    stories = [file for file in files if file.suffix.lower() in STORY_SUFFIXES]
    return {str(file.relative_to(folder)): Book(*read_story(file)).passage.strip() for file in stories}


def _in_table(file: Path) -> dict[str, str]:
    return {str(number): row.require("text") for number, row in enumerate(read_table(file, ["text"]), start=1)}
