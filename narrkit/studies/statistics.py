"""The statistics that only the studies use."""

from collections.abc import Sequence

import numpy as np

from narrkit.runs.statistics import Estimate

FEWEST_FOR_MEDIAN = 6
"""With fewer values, even their whole range misses the true median more than 5% of the time."""


def binary_entropy(answers: Sequence[bool]) -> float:
    """In bits: 0 when all agree, and 1 when they are evenly split."""
    from scipy.stats import entropy

    return float(entropy([sum(answers), len(answers) - sum(answers)], base=2))


def median_estimate(values: Sequence[float]) -> Estimate:
    """The median, with Hettmansperger and Sheather's 95% interval, which interpolates between order statistics."""
    from scipy.stats import binom

    ordered, n = sorted(values), len(values)
    median = float(np.median(ordered))
    if n < FEWEST_FOR_MEDIAN:
        return Estimate(median, ordered[0], ordered[-1])
    coverage = 1 - 2 * binom.cdf(np.arange(n), n, 0.5)  # of the interval that leaves out so many values at each end
    k = int((coverage >= 0.95).sum())
    share = (coverage[k - 1] - 0.95) / (coverage[k - 1] - coverage[k])
    inward = float((n - k) * share / (k + (n - 2 * k) * share))
    low, high = (
        outer + inward * (inner - outer)
        for outer, inner in ((ordered[k - 1], ordered[k]), (ordered[-k], ordered[-k - 1]))
    )
    return Estimate(median, low, high)


def gwet_agreement(ratings: Sequence[Sequence[int]], categories: int, weighted: bool) -> float | None:
    """Gwet's AC1, or AC2 with ordinal weights, of each subject's ratings from 1 up. None if none was rated twice."""
    counts = np.array([np.bincount(own, minlength=categories + 1)[1:] for own in ratings])
    raters = counts.sum(1)
    if raters.max() < 2:
        return None
    steps = np.abs(np.subtract.outer(np.arange(categories), np.arange(categories)))
    weights = 1 - steps * (steps + 1) / (categories * (categories - 1)) if weighted else np.eye(categories)
    agreeing = (counts * (counts @ weights - 1)).sum(1)
    observed = np.mean(agreeing[raters > 1] / (raters * (raters - 1))[raters > 1])
    shares = (counts / raters[:, None]).mean(0)
    by_chance = weights.sum() / (categories * (categories - 1)) * (shares * (1 - shares)).sum()
    return float((observed - by_chance) / (1 - by_chance))
