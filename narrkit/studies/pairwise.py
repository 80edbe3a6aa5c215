"""EDGAR's preference study: raters choose between two stories with the same ending, on five questions."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from narrkit.core.errors import InputError
from narrkit.documents.tables import Row
from narrkit.studies.responses import require_once, require_one_spelling
from narrkit.studies.sheets import Item, Plan, Sheet, Task

COLUMNS = ("rater", "question", "winner", "loser")
ANSWERS = {"a": "a", "b": "b", "story a": "a", "story b": "b"}
RATERS, ITEMS = 4, 100
CHECK = "attention check"
DIRECTIONS = "Read both stories. Then choose one of them for each question, even where they are close."

# Purdy et al.'s (2018) questions, as the paper adapts them.
_QUESTIONS = {
    "plausible": "Which story's events occur in a more plausible order?",
    "makes sense": "Which story's sentences make more sense, given the sentences before and after them?",
    "single plot": "Which story better follows a single plot?",
    "quality": "Which story is of higher quality?",
    "enjoyable": "Which story is more enjoyable?",
}
_OPTIONS = ("A", "B")
_PAIRS_A_SHEET = 2
_CHECK_STORIES = {
    "Story A": "Wen's bicycle had a flat tyre. She mended it on the porch. She reached the station just in time.",
    "Story B": "Wen slept through her alarm. A neighbour gave her a lift. She reached the station just in time.",
}


def check(plan: Plan) -> None:
    plan.require_runs_of("generator", "pairwise")
    if len(plan.runs) < 2:
        raise InputError("A pairwise study needs the runs of at least two generators. Add another.")
    plan.require_same_items()


def lay_out(plan: Plan) -> list[Sheet]:
    """Each pair is seen by `raters` people, in alternate orders. No sheet has an ending twice."""
    endings, sheets = plan.shared_items(), []
    for turn in range(plan.raters):
        for systems in combinations(plan.runs, 2):
            tasks = [_task(lines, systems[:: 1 if (turn + place) % 2 else -1]) for place, lines in enumerate(endings)]
            plan.chance.shuffle(tasks)
            count = math.ceil(len(tasks) / _PAIRS_A_SHEET)
            sheets += [tasks[start::count] for start in range(count)]
    for sheet in sheets:
        sheet.insert(plan.chance.randint(0, len(sheet)), _attention_check(plan.chance.choice(_OPTIONS)))
    return sheets


def _task(lines: Mapping[str, Any], systems: Sequence[str]) -> Task:
    a, b = systems
    facts = {"pair": lines[a]["id"], "a": a, "b": b}
    items = [Item(prompt, _OPTIONS, facts | {"question": name}) for name, prompt in _QUESTIONS.items()]
    return Task({"Story A": lines[a]["text"], "Story B": lines[b]["text"]}, items)


def _attention_check(side: str) -> Task:
    directions = f"Read both stories. For this pair only, choose {side} for every question, whatever you think of them."
    return Task(_CHECK_STORIES, [Item(prompt, _OPTIONS, expected=side) for prompt in _QUESTIONS.values()], directions)


def decode(facts: Mapping[str, str], side: str) -> dict[str, str]:
    other = "b" if side == "a" else "a"
    return {"question": facts["question"], "pair": facts["pair"], "winner": facts[side], "loser": facts[other]}


def vet(rows: Sequence[Row]) -> dict[str, str]:
    require_one_spelling(rows, "winner", "loser")
    require_one_spelling(rows, "question")
    for row in rows:
        if row.get("winner") == row.get("loser"):
            raise InputError(f"{row.where} has '{row.get('winner')}' as both winner and loser. Correct one.")
    advice = ", or add a `pair` column if the rater judged several pairs"
    require_once(rows, lambda row: (row.get("question"), row.get("pair"), _systems(row)), advice)
    return {}


def score(rows: Sequence[Row]) -> list[dict[str, Any]]:
    """The wins on each question between each two systems, with a binomial test for `a`, which has more."""
    from scipy.stats import binomtest

    wins: dict[tuple[str, tuple[str, ...]], Counter[str]] = defaultdict(Counter)
    for row in rows:
        wins[row.get("question"), _systems(row)][row.get("winner")] += 1
    records = []
    for (question, systems), counts in wins.items():
        a, b = sorted(systems, key=lambda system: -counts[system])
        one, two = (
            float(binomtest(counts[a], counts.total(), alternative=tail).pvalue) for tail in ("greater", "two-sided")
        )
        records.append(
            {
                "question": question,
                "a": a,
                "b": b,
                "wins_a": counts[a],
                "wins_b": counts[b],
                "p": one,
                "p_two_sided": two,
            }
        )
    return records


def _systems(row: Row) -> tuple[str, ...]:
    return tuple(sorted((row.get("winner"), row.get("loser"))))
