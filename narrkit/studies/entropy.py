"""EDGAR's Entropy Index: the less a story's readers agree on what is true of it, the less coherent it is."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.core.storage import digest, replace_file
from narrkit.documents.sheets import as_csv, as_typed
from narrkit.documents.tables import Row, read_list, read_table
from narrkit.runs.statistics import holm
from narrkit.studies.responses import TRUTH, choice, require_once, require_one_spelling
from narrkit.studies.sheets import Item, Plan, Sheet, Task
from narrkit.studies.statements import draft_statements
from narrkit.studies.statistics import FEWEST_FOR_MEDIAN, binary_entropy, median_estimate

COLUMNS = ("rater", "system", "story", "question", "answer")
ANSWERS = TRUTH
RATERS, ITEMS = 10, 11
CHECK = "screener story"
DIRECTIONS = "Read each story. Then say whether each statement about it is true or false, as best you can tell."

_OPTIONS = ("True", "False")
_HUMAN = "human"
_LONGEST_PERIOD = 4
_REPEATS_TO_BE_SURE = 10  # an honest rater falls into a given pattern for this long once in a thousand times

_SCREENER = (
    "A hedgehog found a ripe pear at the top of a hill. It was too big to carry, so she rolled it down the slope. "
    "The pear rolled into a pond and floated away from the bank. A duck pushed it back to her. "
    "To thank the duck, the hedgehog shared the pear with him."
)
_SCREENER_STATEMENTS = {
    "The hedgehog rolls the pear because it is too big to carry.": "True",
    "The duck pushes the pear before the hedgehog has found it.": "False",
    "The pear sinks to the bottom of the pond.": "False",
    "The hedgehog shares the pear because the duck helped her.": "True",
    "The pear is mentioned before the duck is.": "True",
    "The pear falls into the pond after it is rolled down the slope.": "True",
    "The hedgehog eats the whole pear by herself.": "False",
}

Stories = dict[str, dict[str, str]]
"""The text of each story by system and id."""


def check(plan: Plan) -> None:
    plan.require_runs_of("generator", "entropy")
    if plan.human and _HUMAN in plan.runs:
        raise InputError(f"A run is called '{_HUMAN}', as the stories of --human are. Rename its folder.")


def human_stories(plan: Plan) -> list[str]:
    return read_list(plan.human, "story") if plan.human else []


def lay_out(plan: Plan) -> list[Sheet]:
    """Each sheet has the screener and a story of each system. The systems take turns to come first."""
    stories = _draw_stories(plan)
    statements = _statements(stories, plan)
    screener = Task(
        {"Story": _SCREENER}, [Item(text, _OPTIONS, expected=truth) for text, truth in _SCREENER_STATEMENTS.items()]
    )
    longest, sheets = max(map(len, stories.values())), []
    for turn in range(plan.raters):
        for start in range(longest):
            tasks = []
            for offset, (system, own) in enumerate(stories.items()):
                key = list(own)[(start + offset) % len(own)]  # another ending for each system
                facts = {"system": system, "story": key}
                items = [Item(text, _OPTIONS, facts | {"question": digest(text)}) for text in statements[system, key]]
                tasks.append(Task({"Story": own[key]}, items))
            first = (turn + start) % len(tasks)
            sheets.append([screener, *tasks[first:], *tasks[:first]])
    return sheets


def _draw_stories(plan: Plan) -> Stories:
    stories = {label: {line["id"]: line["text"] for line in run.predictions()} for label, run in plan.runs.items()}
    if plan.human:
        stories[_HUMAN] = {str(number): text for number, text in enumerate(human_stories(plan), start=1)}
    # One order for every system, so that runs on the same endings give the same ones.
    ids = sorted({key for own in stories.values() for key in own})
    plan.chance.shuffle(ids)
    return {
        system: {key: own[key] for key in [key for key in ids if key in own][: plan.items]}
        for system, own in stories.items()
    }


def _statements(stories: Stories, plan: Plan) -> dict[tuple[str, str], list[str]]:
    """The statements in the researcher's file, which is drafted if it is not there yet."""
    file = plan.private / "questions.csv"
    # By a code and in its order, so that the person who corrects the drafts is blind too.
    owners = {
        f"story-{digest(f'{system}/{key}/{text}')[:6]}": (system, key)
        for system, own in stories.items()
        for key, text in own.items()
    }
    if not file.exists():
        texts = {code: stories[system][key] for code, (system, key) in sorted(owners.items())}
        drafts = [
            {"story": code, "question": draft, "text": text}
            for code, text in texts.items()
            for draft in draft_statements(text, plan.chance)
        ]
        replace_file(file, "\ufeff" + as_csv(drafts))
    statements: dict[tuple[str, str], list[str]] = {owner: [] for owner in owners.values()}
    for row in read_table(file, ["story", "question"]):
        if row.require("story") not in owners:
            raise InputError(f"{row.where} is on '{row.get('story')}', which this study lacks. Restore its code.")
        own, text = statements[owners[row.get("story")]], as_typed(row.require("question"))
        if text in own:
            raise InputError(f"{row.where} repeats a question on the same story. Change or delete it.")
        own.append(text)
    if bare := [code for code, owner in owners.items() if not statements[owner]]:
        raise InputError(f"{file} has no question on {bare[0]}. Add one, or delete the file to draft them all again.")
    return statements


def decode(facts: Mapping[str, str], answer: bool) -> dict[str, str]:
    return {**facts, "answer": str(answer)}


def vet(rows: Sequence[Row]) -> dict[str, str]:
    """Check the rows, and give the raters whose answers as a whole follow a pattern, each with the reason."""
    require_one_spelling(rows, "system")
    require_once(rows, lambda row: tuple(map(row.require, ("system", "story", "question"))))
    sequences = defaultdict(list)
    for row in rows:
        sequences[row.get("rater")].append(choice(row, "answer", TRUTH))
    return {rater: reason for rater, answers in sequences.items() if (reason := _pattern(answers))}


def _pattern(answers: list[bool]) -> str | None:
    for period in range(1, min(_LONGEST_PERIOD, len(answers) - _REPEATS_TO_BE_SURE) + 1):
        if answers[period:] == answers[:-period]:
            cycle = ", ".join(str(answer).lower() for answer in answers[:period])
            return f"all {len(answers)} answers {'are' if period == 1 else 'repeat the pattern'} {cycle}"
    return None


def score(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """Entropy in bits for each question, its mean for each story, and the median of those for each system."""
    from scipy.stats import mannwhitneyu

    by_system = defaultdict(list)
    for row in rows:
        by_system[row.get("system")].append(row)
    records = {system: _score_system(system, own) for system, own in by_system.items()}
    pairs = list(combinations(records, 2))
    tests = [float(mannwhitneyu(*(list(records[one]["by_story"].values()) for one in pair)).pvalue) for pair in pairs]
    # Two systems whose stories all score alike have no ranks to test.
    for (one, other), p in zip(pairs, holm([1.0 if math.isnan(p) else p for p in tests]), strict=True):
        records[one]["p"][other] = records[other]["p"][one] = p
    return list(records.values())


def _score_system(system: str, rows: Sequence[Row]) -> dict[str, Any]:
    answers: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        answers[row.get("story")][row.get("question")].append(choice(row, "answer", TRUTH))
    by_story = {story: fmean(map(binary_entropy, questions.values())) for story, questions in answers.items()}
    counts = [len(given) for questions in answers.values() for given in questions.values()]
    if min(counts) < 5:
        log.warning(
            "Some questions on %s have only %d raters. Few raters make the entropy too low.", system, min(counts)
        )
    if len(by_story) < FEWEST_FOR_MEDIAN:
        log.warning("%s has too few stories for a 95%% interval, so its whole range is given.", system)
    found = median_estimate(list(by_story.values()))
    return {
        "system": system,
        "median": found.value,
        "low": found.low,
        "high": found.high,
        "stories": len(by_story),
        "raters": len({row.get("rater") for row in rows}),
        "fewest_raters": min(counts),
        "most_raters": max(counts),
        "p": {},
        "by_story": by_story,
    }
