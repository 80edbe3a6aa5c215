"""FairytaleQA (Xu et al., 2022)."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from narrkit.core.errors import InputError
from narrkit.core.records import Question, Span
from narrkit.datasets.benchmark import Benchmark
from narrkit.datasets.downloads import GitHubRepository, HubRepository
from narrkit.datasets.hub_files import columns_of, rows_in
from narrkit.documents.tables import Row, read_table

# The first answer of each of the two writers. The other answer columns are further parts of those answers.
_REFERENCES = ("answer1", "answer4")
_SLICES = {"element": "attribute1", "explicitness": "ex_or_im1", "scope": "local_or_sum"}
_SECTION_BREAK = "\n\n"
_HUB_COLUMNS = ("story_name", "story_section", "question", "answer1")
_HUB_REFERENCES = ("answer1", "answer2")
_HUB_SLICES = {"element": "attribute", "explicitness": "ex_or_im", "scope": "local_or_sum"}


@dataclass
class FairytaleQA(Benchmark):
    """Questions on children's tales, each with the sections that answer it."""

    validation_split = "val"
    remotes = (
        GitHubRepository(
            "uci-soe/FairytaleQAData", "a24ddc17364666b7c13a425b9970c87368b03417", ("data-by-train-split",)
        ),
        HubRepository("WorkInTheDark/FairytaleQA"),
    )
    licence = "Apache-2.0"
    patterns = ("data-by-train-split/questions/*/*-questions.csv",)
    layouts = (_HUB_COLUMNS,)

    context: Literal["sections", "story"] = "sections"
    """What a reader is given: the sections that a question cites, or the whole tale."""

    @classmethod
    def is_own_file(cls, file: Path) -> bool:
        return _story_file(file).is_file() or super().is_own_file(file)

    def signature(self) -> str:
        return "context=story" if self.context == "story" else ""

    def group(self, files: list[Path]) -> dict[str, list[Path]]:
        if not any("cor_section" in columns_of(file) for file in files):
            return super().group(files)
        splits: dict[str, list[Path]] = {}
        for file in files:
            splits.setdefault(file.absolute().parent.name, []).append(file)
        return splits

    def read(self, files: list[Path], split: str) -> Iterator[Question]:
        if "cor_section" in columns_of(files[0]):
            for file in files:
                yield from self._on_one_tale(file)
        elif self.context == "story":
            raise InputError("The hub's FairytaleQA lacks the whole tales. Leave out --data, or dataset.context.")
        else:
            yield from _from_hub(files)

    def _on_one_tale(self, file: Path) -> Iterator[Question]:
        tale = file.name.removesuffix("-questions.csv")
        sections = {row.get("section"): row.get("text") for row in read_table(_story_file(file), ["section", "text"])}
        story = _SECTION_BREAK.join(sections.values())
        spans, start = {}, 0
        for name, text in sections.items():
            spans[name] = Span.of(story, start, start + len(text))
            start += len(text) + len(_SECTION_BREAK)
        for number, row in enumerate(read_table(file, ["cor_section", "question", *_REFERENCES]), start=1):
            cited = _cited_sections(row, spans)
            question = _question(row, story, tale, number, _REFERENCES, _SLICES)
            if self.context == "story":
                yield replace(question, reference_spans=cited)
            else:
                yield replace(question, passage=_SECTION_BREAK.join(span.text for span in cited))


def _from_hub(files: list[Path]) -> Iterator[Question]:
    counts: Counter[str] = Counter()
    for row in rows_in(files, _HUB_COLUMNS):
        tale = row.require("story_name")
        counts[tale] += 1
        yield _question(row, row.require("story_section"), tale, counts[tale], _HUB_REFERENCES, _HUB_SLICES)


def _question(
    row: Row, passage: str, tale: str, number: int, references: tuple[str, ...], slices: dict[str, str]
) -> Question:
    return Question(
        text=row.require("question"),
        passage=passage,
        id=f"{tale}/{number}",
        story_id=tale,
        references=tuple(row.get(column) for column in references if row.get(column)),
        slices={name: row.get(column) for name, column in slices.items() if row.get(column)},
    )


def _story_file(questions: Path) -> Path:
    """Where a clone has the tale that goes with a file of questions."""
    split = questions.absolute().parent
    return split.parent.parent / "section-stories" / split.name / questions.name.replace("-questions.", "-story.")


def _cited_sections(row: Row, sections: dict[str, Span]) -> tuple[Span, ...]:
    cited = []
    for number in map(str.strip, row.require("cor_section").split(",")):
        if number not in sections:
            raise InputError(f"{row.where} cites section {number}, which the tale lacks. Download it again.")
        cited.append(sections[number])
    return tuple(cited)
