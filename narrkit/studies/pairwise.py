"""EDGAR's preference study: raters choose between two stories with the same ending, on five questions."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import Any, ClassVar

from narrkit.core.errors import InputError
from narrkit.documents.tables import Row
from narrkit.studies.design import Design, Item, Part, Sheet, StudyKind
from narrkit.studies.endings import SharedEnding, require_shared_endings, shared_endings
from narrkit.studies.responses import require_once, require_one_spelling

# Purdy et al.'s (2018) questions, as the paper adapts them.
QUESTIONS = {
    "plausible": "Which story's events occur in a more plausible order?",
    "makes sense": "Which story's sentences make more sense, given the sentences before and after them?",
    "single plot": "Which story better follows a single plot?",
    "quality": "Which story is of higher quality?",
    "enjoyable": "Which story is more enjoyable?",
}
_PAIRS_PER_SHEET = 2
_CHECK_STORIES = {
    "Story A": "Wen's bicycle had a flat tyre. She mended it on the porch. She reached the station just in time.",
    "Story B": "Wen slept through her alarm. A neighbour gave her a lift. She reached the station just in time.",
}


class PairwiseStudy(StudyKind):
    """Raters choose the better of two systems' stories."""

    name = "pairwise"
    rates = "generator"
    default_raters = 4
    default_items = 100

    title = "Compare pairs of stories"
    directions = "Read both stories. Then choose one of them for each question, even where they are close."
    options: ClassVar = {"A": "", "B": ""}
    check_name = "attention check"

    answers: ClassVar = {"a": "a", "b": "b", "story a": "a", "story b": "b"}
    columns = ("rater", "question", "winner", "loser")

    def check(self, design: Design) -> None:
        super().check(design)
        if len(design.systems) < 2:
            raise InputError("A pairwise study needs the stories of at least two systems. Add a run, or --human FILE.")
        require_shared_endings(design)

    def lay_out(self, design: Design) -> list[Sheet]:
        """Each pair is seen by `raters` people, in alternate orders. No sheet has an ending twice."""
        shared = shared_endings(design)
        endings = design.rng.sample(shared, min(len(shared), design.items))
        sheet_count = math.ceil(len(endings) / _PAIRS_PER_SHEET)
        sheets = []
        for turn in range(design.raters):
            for one, other in combinations(design.systems, 2):
                parts = []
                for place, ending in enumerate(endings):
                    a, b = (one, other) if (turn + place) % 2 else (other, one)
                    parts.append(_pair_part(ending, a, b))
                design.rng.shuffle(parts)
                sheets += [parts[start::sheet_count] for start in range(sheet_count)]
        for sheet in sheets:
            place = design.rng.randint(0, len(sheet))
            side = design.rng.choice(list(self.options))
            sheet.insert(place, _attention_check(side))
        return sheets

    def subject(self, facts: Mapping[str, str]) -> Hashable:
        """A pair is the same pair with its sides swapped."""
        return facts["question"], facts["pair"], frozenset((facts["a"], facts["b"]))

    def decode(self, facts: Mapping[str, str], answer: str) -> dict[str, str]:
        other = "b" if answer == "a" else "a"
        return {"question": facts["question"], "pair": facts["pair"], "winner": facts[answer], "loser": facts[other]}

    def check_rows(self, rows: Sequence[Row]) -> None:
        require_one_spelling(rows, "winner", "loser")
        require_one_spelling(rows, "question")
        for row in rows:
            if row.get("winner") == row.get("loser"):
                raise InputError(f"{row.where} has '{row.get('winner')}' as both winner and loser. Correct one.")
        advice = ", or add a `pair` column if the rater judged several pairs"
        require_once(rows, lambda row: (row.get("question"), row.get("pair"), _systems(row)), advice)

    def score(self, rows: Sequence[Row]) -> list[dict[str, Any]]:
        """The wins on each question between each two systems, with binomial tests. `a` has more wins."""
        wins: dict[tuple[str, tuple[str, ...]], Counter[str]] = defaultdict(Counter)
        for row in rows:
            wins[row.get("question"), _systems(row)][row.get("winner")] += 1
        return [_test_preference(question, systems, counts) for (question, systems), counts in wins.items()]


def _pair_part(ending: SharedEnding, a: str, b: str) -> Part:
    facts = {"pair": ending.id, "a": a, "b": b}
    items = [Item(prompt, facts | {"question": name}) for name, prompt in QUESTIONS.items()]
    return Part({"Story A": ending.stories[a], "Story B": ending.stories[b]}, items)


def _attention_check(side: str) -> Part:
    directions = f"Read both stories. For this pair only, choose {side} for every question, whatever you think of them."
    items = [Item(prompt, expected=side) for prompt in QUESTIONS.values()]
    return Part(_CHECK_STORIES, items, directions)


def _systems(row: Row) -> tuple[str, ...]:
    return tuple(sorted((row.get("winner"), row.get("loser"))))


def _test_preference(question: str, systems: Sequence[str], wins: Counter[str]) -> dict[str, Any]:
    from scipy.stats import binomtest

    a, b = sorted(systems, key=lambda system: -wins[system])
    return {
        "question": question,
        "a": a,
        "b": b,
        "wins_a": wins[a],
        "wins_b": wins[b],
        "p_two_sided": float(binomtest(wins[a], wins.total(), alternative="two-sided").pvalue),
        "p": float(binomtest(wins[a], wins.total(), alternative="greater").pvalue),  # the paper's
    }
