"""Counts the verdicts as wins and ties, and tests the difference."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from narrkit.core.errors import InputError
from narrkit.export.tables import as_dataframe, as_html, p_value
from narrkit.judging.pairs import Contest, Item
from narrkit.judging.rubric import Rubric
from narrkit.judging.verdicts import Verdicts

Outcome = Literal["a", "b", "tie", "unjudged"]


@dataclass(frozen=True)
class Preference:
    """How often the story of run `a` or of run `b` won in both orders, with the two-sided p-value of a sign test.

    A pair is `unjudged` if either order has no verdict, or either run failed on it. `outcomes` has each pair's, by
    its id in run `a`.
    """

    a: str
    b: str
    question: str
    wins_a: int
    wins_b: int
    ties: int
    unjudged: int
    p: float
    outcomes: dict[str, Outcome] = field(repr=False)


class Preferences(list[Preference]):
    """The list that `judge` returns. A notebook shows it as a table."""

    path: Path | None = None
    """The folder that has the model's replies."""

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows, formatted for display."""
        header = ["question", "a", "b", "wins of a", "wins of b", "ties", "unjudged", "p (two-sided)"]
        rows = []
        for one in self:
            counts = map(str, (one.wins_a, one.wins_b, one.ties, one.unjudged))
            rows.append([one.question, one.a, one.b, *counts, p_value(one.p)])
        return header, rows

    def records(self) -> list[dict[str, Any]]:
        """Each preference as a dict, without its `outcomes`."""
        return [{key: value for key, value in asdict(one).items() if key != "outcomes"} for one in self]

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each preference."""
        return as_dataframe(self.records())

    def _repr_html_(self) -> str:
        return as_html(*self.table())


def count_preferences(contests: Sequence[Contest], rubric: Rubric, verdicts: Verdicts) -> Preferences:
    preferences = Preferences()
    for contest in contests:
        preferences += [_preference(contest, question, verdicts) for question in rubric.questions]
    has_no_verdict = bool(verdicts) and not any(verdicts.values())
    if has_no_verdict or not any(one.wins_a + one.wins_b + one.ties for one in preferences):
        raise InputError("Nothing was judged, as no pair has a verdict in both orders. A judge must answer A or B.")
    return preferences


def _preference(contest: Contest, question: str, verdicts: Verdicts) -> Preference:
    outcomes = {item.id: _outcome(item, question, verdicts) for item in contest.items}
    counts = Counter(outcomes.values())
    return Preference(
        a=str(contest.a.path),
        b=str(contest.b.path),
        question=question,
        wins_a=counts["a"],
        wins_b=counts["b"],
        ties=counts["tie"],
        unjudged=counts["unjudged"],
        p=_sign_test(contest.items, outcomes),
        outcomes=outcomes,
    )


def _outcome(item: Item, question: str, verdicts: Verdicts) -> Outcome:
    if item.pair is None:
        return "unjudged"
    if item.pair.story_a == item.pair.story_b:
        return "tie"
    in_both_orders = verdicts[item.pair.id, question], verdicts[item.pair.swapped().id, question]
    if in_both_orders == ("A", "B"):
        return "a"
    if in_both_orders == ("B", "A"):
        return "b"
    return "unjudged" if None in in_both_orders else "tie"


def _sign_test(items: Sequence[Item], outcomes: dict[str, Outcome]) -> float:
    """Pairs on one ending are not independent, so the ending counts once, for the run that won more of them."""
    from scipy.stats import binomtest

    margins: Counter[str] = Counter()
    for item in items:
        margins[item.ending] += {"a": 1, "b": -1}.get(outcomes[item.id], 0)
    won_by_a = [margin > 0 for margin in margins.values() if margin]
    return float(binomtest(sum(won_by_a), len(won_by_a)).pvalue) if won_by_a else 1.0
