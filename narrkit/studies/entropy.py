"""EDGAR's Entropy Index: the less a story's readers agree on what is true of it, the less coherent it is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any, ClassVar

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.core.storage import digest
from narrkit.documents.tables import Row
from narrkit.runs.statistics import holm
from narrkit.studies.corrections import corrected_statements
from narrkit.studies.design import HUMAN, Design, Item, Part, Sheet, StudyKind
from narrkit.studies.responses import TRUTH, choice, grouped, require_once, require_one_spelling
from narrkit.studies.statistics import MIN_FOR_MEDIAN, binary_entropy, median_estimate

_MIN_RATERS = 5
_MAX_PATTERN_LENGTH = 4
_MIN_PATTERN_REPEATS = 10  # an honest rater falls into a given pattern for this long once in a thousand times

_SCREENER_STORY = (
    "A hedgehog found a ripe pear at the top of a hill. It was too big to carry, so she rolled it down the slope. "
    "The pear rolled into a pond and floated away from the bank. A duck pushed it back to her. "
    "To thank the duck, the hedgehog shared the pear with him."
)
SCREENER = Part(
    {"Story": _SCREENER_STORY},
    [
        Item("The hedgehog rolls the pear because it is too big to carry.", expected="True"),
        Item("The duck pushes the pear before the hedgehog has found it.", expected="False"),
        Item("The pear sinks to the bottom of the pond.", expected="False"),
        Item("The hedgehog shares the pear because the duck helped her.", expected="True"),
        Item("The pear is mentioned before the duck is.", expected="True"),
        Item("The pear falls into the pond after it is rolled down the slope.", expected="True"),
        Item("The hedgehog eats the whole pear by herself.", expected="False"),
    ],
)


@dataclass(frozen=True)
class _DrawnStory:
    system: str
    id: str
    text: str

    @property
    def code(self) -> str:
        """Its name in the file of statements, so that the person who corrects them is blind too."""
        return f"story-{digest(f'{self.system}/{self.id}/{self.text}')[:6]}"


class EntropyStudy(StudyKind):
    """Raters say whether statements on a story are true."""

    name = "entropy"
    rates = "generator"
    default_raters = 10
    default_items = 11

    title = "Reading study"
    directions = "Read each story. Then say whether each statement about it is true or false, as best you can tell."
    options: ClassVar = {"True": "", "False": ""}
    check_name = "screener story"

    answers = TRUTH
    columns = ("rater", "system", "story", "question", "answer")

    def check(self, design: Design) -> None:
        super().check(design)
        for system, lines in design.outputs.items():
            if not lines:
                raise InputError(f"Every story of {system} failed, so there is nothing to rate. Run it again.")

    def lay_out(self, design: Design) -> list[Sheet]:
        """Each sheet has the screener and a story of each system. The systems take turns to come first."""
        parts_by_system = _story_parts(design)
        most_stories = max(map(len, parts_by_system))
        sheets = []
        for turn in range(design.raters):
            for start in range(most_stories):
                # The offset gives each system on a sheet another ending.
                parts = [own[(start + offset) % len(own)] for offset, own in enumerate(parts_by_system)]
                first = (turn + start) % len(parts)
                sheets.append([SCREENER, *parts[first:], *parts[:first]])
        return sheets

    def decode(self, facts: Mapping[str, str], answer: bool) -> dict[str, str]:
        return {**facts, "answer": str(answer)}

    def check_rows(self, rows: Sequence[Row]) -> None:
        require_one_spelling(rows, "system")
        require_once(rows, lambda row: (row.require("system"), row.require("story"), row.require("question")))

    def careless_raters(self, rows: Sequence[Row]) -> dict[str, str]:
        """The raters whose answers repeat a pattern."""
        reasons = {}
        for rater, own_rows in grouped(rows, "rater").items():
            pattern = _describe_pattern(_truths(own_rows))
            if pattern:
                reasons[rater] = pattern
        return reasons

    def score(self, rows: Sequence[Row]) -> list[dict[str, Any]]:
        """Entropy in bits for each question, its mean for each story, and the median of those for each system."""
        records = [_score_system(system, own_rows) for system, own_rows in grouped(rows, "system").items()]
        pairs = list(combinations(records, 2))
        p_values = [_rank_test(one["by_story"], other["by_story"]) for one, other in pairs]
        for (one, other), p in zip(pairs, holm(p_values), strict=True):
            one["p"][other["system"]] = p
            other["p"][one["system"]] = p
        return records


def _story_parts(design: Design) -> list[list[Part]]:
    """For each system, its drawn stories with their statements."""
    stories = _draw_stories(design)
    texts = {story.code: story.text for story in stories}
    statements = corrected_statements(texts, design.private_folder, design.rng)
    parts: dict[str, list[Part]] = {}
    for story in stories:
        facts = {"system": story.system, "story": story.id}
        items = [Item(statement, facts | {"question": digest(statement)}) for statement in statements[story.code]]
        parts.setdefault(story.system, []).append(Part({"Story": story.text}, items))
    return list(parts.values())


def _draw_stories(design: Design) -> list[_DrawnStory]:
    texts_by_system = {}
    for system, lines in design.outputs.items():
        texts_by_system[system] = {story_id: line["text"] for story_id, line in lines.items()}
    if design.human_stories:
        texts_by_system[HUMAN] = {str(number): text for number, text in enumerate(design.human_stories, start=1)}

    # One order for every system, so that runs on the same endings give the same ones.
    ids = sorted(set().union(*texts_by_system.values()))
    design.rng.shuffle(ids)
    drawn = []
    for system, texts in texts_by_system.items():
        own_ids = [story_id for story_id in ids if story_id in texts]
        for story_id in own_ids[: design.items]:
            drawn.append(_DrawnStory(system, story_id, texts[story_id]))
    return drawn


def _truths(rows: Sequence[Row]) -> list[bool]:
    return [choice(row, "answer", TRUTH) for row in rows]


def _describe_pattern(answers: list[bool]) -> str | None:
    longest = min(_MAX_PATTERN_LENGTH, len(answers) - _MIN_PATTERN_REPEATS)
    for period in range(1, longest + 1):
        if answers[period:] == answers[:-period]:
            cycle = ", ".join(map(str, answers[:period])).lower()
            verb = "are" if period == 1 else "repeat the pattern"
            return f"all {len(answers)} answers {verb} {cycle}"
    return None


def _score_system(system: str, rows: Sequence[Row]) -> dict[str, Any]:
    by_story = {}
    rater_counts = []
    for story, story_rows in grouped(rows, "story").items():
        entropies = []
        for question_rows in grouped(story_rows, "question").values():
            entropies.append(binary_entropy(_truths(question_rows)))
            rater_counts.append(len(question_rows))
        by_story[story] = fmean(entropies)

    fewest = min(rater_counts)
    if fewest < _MIN_RATERS:
        log.warning("Some questions on %s have only %d raters. Few raters make the entropy too low.", system, fewest)
    if len(by_story) < MIN_FOR_MEDIAN:
        log.warning("%s has too few stories for a 95%% interval, so `low` and `high` are its range.", system)
    median = median_estimate(list(by_story.values()))
    return {
        "system": system,
        "median": median.value,
        "low": median.low,
        "high": median.high,
        "stories": len(by_story),
        "raters": len(grouped(rows, "rater")),
        "fewest_raters": fewest,
        "most_raters": max(rater_counts),
        "p": {},
        "by_story": by_story,
    }


def _rank_test(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """The two-sided p-value of the Mann-Whitney test on two systems' stories."""
    from scipy.stats import mannwhitneyu

    p = float(mannwhitneyu(list(one.values()), list(other.values())).pvalue)
    return 1.0 if math.isnan(p) else p  # stories that all score alike have no ranks to test
