"""Makes a run of stories that another system wrote, or that people wrote for a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from narrkit.config.job import CONFIG_DIR, Job
from narrkit.config.overrides import key_of
from narrkit.core.errors import InputError
from narrkit.core.interfaces import Dataset, Generator, OnStep
from narrkit.core.progress import log
from narrkit.core.records import Ending, Story
from narrkit.core.storage import as_lines, digest
from narrkit.datasets.endings import Endings
from narrkit.datasets.loading import source_for, split_to_evaluate
from narrkit.datasets.recognition import chosen_dataset
from narrkit.datasets.rocstories import RocStories, is_corpus
from narrkit.datasets.table.dataset import Table
from narrkit.datasets.table.layout import required_column
from narrkit.documents.columns import MissingColumnError
from narrkit.documents.frames import Records
from narrkit.documents.tables import Source, read_table
from narrkit.runs.evaluate import chosen_among, loaded_items, new_folder
from narrkit.runs.execute import execute, recorded_warnings
from narrkit.runs.folder import Run
from narrkit.runs.specification import specify
from narrkit.runs.story_matching import GivenStory, match_stories, read_stories, without_ending
from narrkit.runs.tasks import Writing, story_line

_PEOPLE = "people"


@dataclass
class ImportedStories(Generator):
    """Replays stories that were written elsewhere."""

    file: str
    lead_ups: dict[str, str] = field(init=False, default_factory=dict)

    def signature(self) -> str:
        return f"{self.file}@{digest(as_lines([self.lead_ups]))[:8]}"

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        stories = []
        for ending in endings:
            lead_up = self.lead_ups[ending.id]
            stories.append(Story(ending.text, f"{lead_up} {ending.text}".lstrip(), finished=bool(lead_up)))
        return stories


def are_stories(predictions: Source, data: object, overrides: Sequence[str], settings: Mapping[str, object]) -> bool:
    """Whether the predictions are stories and not answers, by their dataset or else by their columns."""
    # The evaluators' settings are left out, since which evaluators there are depends on this.
    dataset = chosen_dataset(
        [override for override in overrides if key_of(override) == "dataset"],
        {key: value for key, value in settings.items() if key in ("dataset", CONFIG_DIR)},
    )
    if isinstance(dataset, Endings | RocStories | Table):
        return not isinstance(dataset, Table)
    paths = [Path(source) for source in (predictions, data) if isinstance(source, str | Path)]
    return any(map(RocStories.recognizes, paths)) or _has_endings(predictions)


def _has_endings(table: Source) -> bool:
    try:
        row = next(read_table(table, ["ending"]))
    except MissingColumnError:
        return False
    except InputError:  # only a spreadsheet's header is found before its first row is read
        return isinstance(table, Path) and table.suffix.lower() in (".csv", ".tsv", ".xlsx")
    return row.cells.keys().isdisjoint(required_column("question", {}))


def import_stories(
    job: Job,
    predictions: Source,
    data: object,
    *,
    column: str | None,
    split: str | None,
    limit: int | None,
    sample: int | None,
    out: str | Path | None,
) -> Run:
    """The scored run. With no `data`, the endings are the table's own, numbered as `dataset=endings` numbers them."""
    dataset = job.components["dataset"]
    with recorded_warnings() as warnings:
        are_by_people = is_corpus(predictions) and not column
        given = _people_stories(predictions, split) if are_by_people else read_stories(predictions, column)
        source = (
            predictions if are_by_people and data is None else _source_of_endings(dataset, data, predictions, given)
        )
        split = split_to_evaluate(dataset, source, split)
        every_ending = loaded_items(dataset, source, split, Ending)
        endings = chosen_among(every_ending, limit, sample)
        stories = match_stories(given, endings, every_ending)

        generator = ImportedStories(_PEOPLE if are_by_people else predictions.name)
        generator.lead_ups = _lead_ups(stories, endings, predictions)
    lines = []
    for ending, story, row in zip(endings, generator.generate(endings), stories, strict=True):
        lines.append(story_line(ending, story) | {"slices": dict(row.slices)})
    job = replace(job, components={"generator": generator, "dataset": dataset})
    origin = {"path": str(predictions if data is None else source), "split": split, "limit": limit, "sample": sample}
    wanted = specify(job, Writing(), endings, origin)
    return execute(wanted, Path(out) if out else new_folder("scored"), lines, warnings=warnings)


def _people_stories(corpus: Source, split: str | None) -> list[GivenStory]:
    log.warning("People's lead-ups are also the references, so a metric such as ROUGE gives them a perfect score.")
    stories = []
    for ending in loaded_items(RocStories(), corpus, split, Ending):
        whole_story = f"{ending.references[0]} {ending.text}"
        stories.append(GivenStory(ending.text, whole_story, ending.id, {}, f"{corpus}, story {ending.id}"))
    return stories


def _source_of_endings(dataset: Dataset, data: object, predictions: Source, given: Sequence[GivenStory]) -> Source:
    if data is None and isinstance(dataset, Endings):
        return Records(str(predictions), [{"ending": story.ending} for story in given])
    return source_for(dataset, data)


def _lead_ups(stories: Sequence[GivenStory], endings: Sequence[Ending], source: Source) -> dict[str, str]:
    """Each story without its ending, by the ending's id."""
    lead_ups = {}
    with_ending = 0
    for story, ending in zip(stories, endings, strict=True):
        before = without_ending(story.prediction, story.ending)
        lead_ups[ending.id] = story.prediction if before is None else before
        with_ending += before is not None
    empty = sum(not text for text in lead_ups.values())
    if empty:
        log.warning("%d of the %d stories in %s have nothing before the ending.", empty, len(stories), source)
    if 0 < with_ending < sum(bool(story.prediction) for story in stories):
        log.warning(
            "Only %d of the %d stories in %s end with their ending. It is added to the others.",
            with_ending,
            len(stories),
            source,
        )
    return lead_ups
