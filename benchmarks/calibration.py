"""Simulates scores with story effects, and prints how often the intervals cover and the paired test errs.

python benchmarks/calibration.py
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.stats import binomtest

from narrkit.runs.statistics import estimate, randomization_test
from narrkit.studies.statistics import median_estimate

TRIALS = 2000


def trial(random: np.random.Generator, stories: int) -> Iterator[tuple[str, Any]]:
    """Two equally good systems, with scores from 0 to 100 that average 50, on stories of 5 to 79 questions."""
    groups = np.repeat(np.arange(stories), random.integers(5, 80, stories))
    difficulty = random.normal(0, 0.5, stories)[groups]
    one, other = (
        100 / (1 + np.exp(-difficulty - random.normal(0, 0.4, stories)[groups] - random.normal(0, 3, len(groups))))
        for _ in range(2)
    )
    names = groups.astype(str).tolist()
    for name, found, truth in (
        ("mean's interval covers", estimate(one.tolist(), names), 50),
        ("difference's interval covers", estimate((one - other).tolist(), names), 0),
        ("median's interval covers", median_estimate((np.bincount(groups, one) / np.bincount(groups)).tolist()), 50),
    ):
        yield name, found.low is not None and found.high is not None and found.low <= truth <= found.high
    yield "test rejects a true null", randomization_test((one - other).tolist(), names) < 0.05


def main() -> None:
    random = np.random.default_rng(0)
    for row, stories in enumerate((10, 23, 51)):
        trials = [dict(trial(random, stories)) for _ in range(TRIALS)]
        if row == 0:
            print(f"| Stories | {' | '.join(trials[0])} |\n|---|{'---|' * len(trials[0])}")
        rates = [binomtest(int(sum(one[name] for one in trials)), TRIALS) for name in trials[0]]
        cells = ["{:.1%} ({:.1%} to {:.1%})".format(rate.statistic, *rate.proportion_ci()) for rate in rates]
        print(f"| {stories} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
