"""Intervals and tests for scores that come in groups, as the questions on one story do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FEWEST_STORIES = 5
"""With fewer stories than this, single items are resampled instead."""

_RESAMPLES = 9_999
_CELLS_AT_ONCE = 2_000_000
_CONFIDENCE = 0.95

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, which a single item does not have."""

    value: float
    low: float | None
    high: float | None


def resamples_stories(stories: Sequence[str]) -> bool:
    return len(set(stories)) >= FEWEST_STORIES


def estimate(values: Sequence[float], stories: Sequence[str], seed: int = 0) -> Estimate:
    """The mean, with a symmetric studentized bootstrap interval over whole stories."""
    sums, sizes = _by_story(values, stories)
    mean, error = map(float, _mean_and_error(sums, sizes))
    if len(sums) < 2:
        return Estimate(mean, None, None)
    if error < 1e-12:
        return Estimate(mean, mean, mean)
    random = np.random.default_rng(seed)
    pivots = []
    for block in np.array_split(np.arange(_RESAMPLES), 1 + _RESAMPLES * len(sums) // _CELLS_AT_ONCE):
        drawn = random.integers(len(sums), size=(len(block), len(sums)))
        means, errors = _mean_and_error(sums[drawn], sizes[drawn])
        # A resample with no spread, as when nearly every score is 0, would make the interval endless.
        pivots.append(np.abs(means - mean) / np.where(errors < 1e-12, error, errors))
    margin = error * float(np.quantile(np.concatenate(pivots), _CONFIDENCE))
    return Estimate(mean, max(mean - margin, min(values)), min(mean + margin, max(values)))


def randomization_test(differences: Sequence[float], stories: Sequence[str], seed: int = 0) -> float:
    """The two-sided p-value of approximate randomization that swaps the two systems on whole stories."""
    from scipy.stats import permutation_test

    sums, _ = _by_story(differences, stories)
    if len(sums) < 2:
        return 1.0
    result = permutation_test(
        (sums,),
        lambda signed, axis: np.abs(signed.sum(axis)),
        permutation_type="samples",
        alternative="greater",
        n_resamples=_RESAMPLES,
        batch=1 + _CELLS_AT_ONCE // len(sums),
        rng=seed,
    )
    return float(result.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected by Holm's method for their number, in the order given."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1.0)[np.argsort(order)].tolist()


def _by_story(values: Sequence[float], stories: Sequence[str]) -> tuple[Floats, Floats]:
    groups = np.unique(stories, return_inverse=True)[1] if resamples_stories(stories) else np.arange(len(values))
    return np.bincount(groups, weights=values).astype(float), np.bincount(groups).astype(float)


def _mean_and_error(sums: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """The mean over items and its cluster-robust standard error, along the last axis."""
    items = sizes.sum(-1)
    mean = sums.sum(-1) / items
    residuals = sums - np.expand_dims(mean, -1) * sizes
    return mean, np.sqrt((residuals**2).sum(-1)) / items
