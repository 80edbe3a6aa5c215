"""PARROT's human evaluation: raters see a question, its correct answers and each system's, and rate those 1 to 5."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.documents.tables import Row
from narrkit.runs.statistics import estimate, resamples_stories
from narrkit.studies.responses import choice, require_once, require_one_spelling
from narrkit.studies.sheets import Item, Plan, Sheet, Task
from narrkit.studies.statistics import gwet_agreement

COLUMNS = ("rater", "system", "item", "rating")
ANSWERS = {str(rating): rating for rating in range(1, 6)}
RATERS, ITEMS = 3, 100
CHECK = ""
DIRECTIONS = "Rate each answer against the correct ones, from 1 (wrong) through 3 (partly right) to 5 (wholly right)."

_QUESTIONS_A_SHEET = 10


def check(plan: Plan) -> None:
    plan.require_runs_of("reader", "likert")
    plan.require_same_items()
    if not all(line["references"] for run in plan.runs.values() for line in run.predictions()):
        raise InputError(
            "Raters compare with the correct answers, and some questions have none. Add them and run again."
        )


def lay_out(plan: Plan) -> list[Sheet]:
    """Each question is seen by `raters` people, with the systems' answers in another order for each."""
    questions, sheets = plan.shared_items(), []
    orders = [plan.chance.sample(list(plan.runs), len(plan.runs)) for _ in questions]
    count = math.ceil(len(questions) / _QUESTIONS_A_SHEET)
    for turn in range(plan.raters):
        first = turn % len(plan.runs)
        tasks = [_task(lines, order[first:] + order[:first]) for lines, order in zip(questions, orders, strict=True)]
        plan.chance.shuffle(tasks)
        sheets += [tasks[start::count] for start in range(count)]
    return sheets


def _task(lines: Mapping[str, Any], order: Sequence[str]) -> Task:
    line = lines[order[0]]
    facts = {"item": line["id"], "story": line["story_id"]}
    items = [
        Item(lines[system]["prediction"] or "(no answer)", tuple(ANSWERS), facts | {"system": system})
        for system in order
    ]
    return Task({"Question on a story": line["question"], "Correct answers": "\n".join(line["references"])}, items)


def decode(facts: Mapping[str, str], rating: int) -> dict[str, str]:
    return {**facts, "rating": str(rating)}


def vet(rows: Sequence[Row]) -> dict[str, str]:
    require_one_spelling(rows, "system")
    require_once(rows, lambda row: (row.get("system"), row.require("item")))
    return {}


def score(rows: Sequence[Row]) -> dict[str, Any]:
    """Each system's mean rating, and how well the raters agree on all the answers."""
    by_system, by_answer = defaultdict(list), defaultdict(list)
    # The ratings of one item go together, and so do the items of one story, where there are enough to resample.
    unit = (
        "story"
        if resamples_stories([row.get("story") for row in rows]) and all(row.get("story") for row in rows)
        else "item"
    )
    for row in rows:
        rating = choice(row, "rating", ANSWERS)
        by_system[row.get("system")].append((rating, row.get(unit)))
        by_answer[row.get("system"), row.get("item")].append(rating)
    systems = []
    for system, rated in by_system.items():
        ratings, units = zip(*rated, strict=True)
        if not resamples_stories(units):
            log.warning("%s has too few items to resample, so its interval resamples single ratings.", system)
        found = estimate(ratings, units)
        systems.append(
            {"system": system, "mean": found.value, "low": found.low, "high": found.high, "ratings": len(rated)}
        )
    agreement, ordinal = (
        gwet_agreement(list(by_answer.values()), len(ANSWERS), weighted) for weighted in (False, True)
    )
    return {"systems": systems, "agreement": agreement, "agreement_ordinal": ordinal}
