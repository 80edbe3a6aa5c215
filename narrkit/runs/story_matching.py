"""Reads another system's stories, and finds the ending that each belongs to."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from narrkit.core.errors import InputError
from narrkit.core.records import Ending
from narrkit.datasets.table.layout import required_column
from narrkit.documents.columns import MissingColumnError
from narrkit.documents.tables import Source, read_table
from narrkit.runs.matching import plain_text, prediction_in

_ID_COLUMNS = ("id", "storyid", "story_id")
_SENTENCE_START = re.compile(r"""\A | \n | [.!?…。！？]+["'”’)\]]*""", re.VERBOSE)


@dataclass(frozen=True)
class GivenStory:
    """A row of the file. `prediction` may include the ending, and `id` may be empty."""

    ending: str
    prediction: str
    id: str
    slices: Mapping[str, str]
    where: str


def read_stories(source: Source, column: str | None) -> list[GivenStory]:
    headings = required_column("prediction", {"prediction": column} if column else {})
    try:
        rows = list(read_table(source, ["ending", headings]))
    except MissingColumnError as error:
        raise InputError(f"{error} --column names a column of stories that has another heading.") from error
    stories = []
    for row in rows:
        story_id = next(filter(None, map(row.get, _ID_COLUMNS)), "")
        others = [name for name in row.cells if name not in ("ending", *headings, *_ID_COLUMNS)]
        slices = {name: row.get(name) for name in others if row.get(name)}
        stories.append(GivenStory(row.require("ending"), prediction_in(row, headings), story_id, slices, row.where))
    return stories


def match_stories(
    stories: Sequence[GivenStory], wanted: Sequence[Ending], dataset: Sequence[Ending]
) -> list[GivenStory]:
    """The story of each wanted ending, in order. Those for the rest of the dataset are ignored."""
    endings_by_text = defaultdict(list)
    for ending in dataset:
        endings_by_text[_key(ending.text)].append(ending)
    stories_by_text = defaultdict(list)
    for story in stories:
        if _key(story.ending) not in endings_by_text:
            raise InputError(
                f'{story.where} has the ending "{story.ending}", which the data lacks. '
                "Word it as the data does, delete the row, or check --split."
            )
        stories_by_text[_key(story.ending)].append(story)

    wanted_ids = {ending.id for ending in wanted}
    matched: dict[str, GivenStory] = {}
    for text, own in stories_by_text.items():
        matched |= _assign(own, endings_by_text[text], wanted_ids)
    missing = [ending for ending in wanted if ending.id not in matched]
    if missing:
        raise InputError(
            f'{len(missing)} of {len(wanted)} endings have no story, such as "{missing[0].text}". '
            "Add them, with an empty prediction if the system gave none, or check --split, --sample and --limit."
        )
    return [matched[ending.id] for ending in wanted]


def _assign(stories: Sequence[GivenStory], endings: Sequence[Ending], wanted_ids: set[str]) -> dict[str, GivenStory]:
    """Several items may have the same ending. Their stories are told apart by id, or else taken in order."""
    ids = [ending.id for ending in endings]
    by_id = {story.id: story for story in stories if story.id in ids}
    own_wanted_ids = [item_id for item_id in ids if item_id in wanted_ids]
    if len(by_id) == len(stories) or not own_wanted_ids:
        return by_id
    for candidates in (own_wanted_ids, ids):
        if len(candidates) == len(stories):
            return dict(zip(candidates, stories, strict=True))
    raise InputError(
        f'The ending "{endings[0].text}" needs {len(own_wanted_ids)} of the rows, and is in {len(stories)} '
        f"(the last is {stories[-1].where}). Give one story for each time that the data has it."
    )


def without_ending(prediction: str, ending: str) -> str | None:
    """The text before the ending, or None if the prediction does not end with it.

    A system may have changed the ending's case, spacing or punctuation. It must then start a sentence, so that
    "She cried when he left." does not end with "He left."
    """
    before = prediction.removesuffix(ending)
    if before != prediction and not before[-1:].strip():
        return before.strip()
    key = _key(ending)
    for start in reversed([boundary.end() for boundary in _SENTENCE_START.finditer(prediction)]):
        rest = plain_text(prediction[start:])
        if len(rest) >= len(key):
            return prediction[:start].strip() if rest == key else None
    return None


def _key(ending: str) -> str:
    return plain_text(ending) or ending
