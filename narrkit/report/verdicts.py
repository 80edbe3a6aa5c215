"""Says which system is best on each metric, and whether the paired test finds its lead real."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from narrkit.core.errors import InputError
from narrkit.report.systems import Metric, Score, System
from narrkit.runs.compare import compare_pair
from narrkit.runs.statistics import holm

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Lead:
    """How far the best system is ahead of another, with a p-value that is corrected for all its leads."""

    over: System
    margin: Score
    p: float

    @property
    def is_real(self) -> bool:
        return self.p < SIGNIFICANCE and self.margin.value > 0


@dataclass(frozen=True)
class Verdict:
    """The systems that have a finite score on a metric, best first, and the first one's lead over each other."""

    metric: Metric
    ranking: list[System]
    leads: list[Lead] = field(default_factory=list)
    untested: str = ""
    """Why the systems could not be tested against each other."""

    @property
    def best(self) -> list[System]:
        """The winner, or all that share the best score. Nothing if there was no contest."""
        if len(self.ranking) < 2:
            return []
        top = _value(self.ranking[0], self.metric)
        return [system for system in self.ranking if math.isclose(_value(system, self.metric), top)]

    @property
    def close_behind(self) -> list[Lead]:
        """The leads that could be chance."""
        return [lead for lead in self.leads if not lead.is_real]

    @property
    def p(self) -> float:
        """That of the weakest lead, since a winner has to beat every other system."""
        return max(lead.p for lead in self.leads)


def verdict_on(metric: Metric, systems: Sequence[System]) -> Verdict:
    if metric.higher_is_better is None:
        return Verdict(metric, [])
    contenders = [system for system in systems if math.isfinite(_value(system, metric))]
    ranking = sorted(contenders, key=lambda system: _value(system, metric), reverse=metric.higher_is_better)
    if len(ranking) < 2:
        return Verdict(metric, ranking)
    try:
        return Verdict(metric, ranking, _leads(ranking[0], ranking[1:], metric))
    except InputError as error:
        return Verdict(metric, ranking, untested=str(error))


def _value(system: System, metric: Metric) -> float:
    score = system.score(metric)
    return math.nan if score is None else score.value


def _leads(best: System, others: Sequence[System], metric: Metric) -> list[Lead]:
    comparisons = []
    for other in others:
        higher, lower = (best, other) if metric.higher_is_better else (other, best)
        comparisons += compare_pair(higher.run, lower.run, metric.name, seed=0)
    corrected = holm([comparison.p for comparison in comparisons])
    leads = []
    for other, comparison, p in zip(others, comparisons, corrected, strict=True):
        leads.append(Lead(other, Score(comparison.difference, comparison.low, comparison.high), p))
    return leads
