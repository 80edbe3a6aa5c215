"""Simulates scores with story effects, and prints how often the intervals cover and the paired test errs.

python benchmarks/calibration.py [--bleu] [--trials N]
"""

import argparse
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import binomtest

from narrkit.evaluators.bleu import Bleu
from narrkit.runs.statistics import Estimate, corpus_randomization_test, estimate, pseudo_values, randomization_test
from narrkit.studies.statistics import median_estimate

LEVEL = 0.05
Floats = NDArray[np.float64]


def two_systems(rng: np.random.Generator, story_count: int) -> tuple[list[str], Floats, Floats]:
    """Each question's story, and how well two equally good systems do on it, from 0 to 1 with a mean of a half."""
    stories = np.repeat(np.arange(story_count), rng.integers(5, 80, story_count))
    difficulty = rng.normal(0, 0.5, story_count)[stories]

    def system() -> Floats:
        luck_on_story = rng.normal(0, 0.4, story_count)[stories]
        return expit(difficulty + luck_on_story + rng.normal(0, 3, len(stories)))

    return stories.astype(str).tolist(), system(), system()


def covers(found: Estimate, truth: float) -> bool:
    return found.low is not None and found.high is not None and found.low <= truth <= found.high


def mean_trial(rng: np.random.Generator, story_count: int) -> dict[str, bool]:
    stories, a, b = two_systems(rng, story_count)
    differences = (100 * a - 100 * b).tolist()
    numbers = np.array(stories, dtype=int)
    story_means = np.bincount(numbers, 100 * a) / np.bincount(numbers)
    return {
        "mean's interval covers": covers(estimate((100 * a).tolist(), stories), 50),
        "difference's interval covers": covers(estimate(differences, stories), 0),
        "median's interval covers": covers(median_estimate(story_means.tolist()), 50),
        "test rejects a true null": randomization_test(differences, stories) < LEVEL,
    }


def bleu_statistics(rng: np.random.Generator, quality: Floats) -> list[list[float]]:
    """BLEU-4's counts for answers of 1 to 10 words, whose n-grams match with the probability `quality ** n`."""
    lengths = rng.integers(1, 11, len(quality))
    orders = np.arange(1, 5)
    ngrams = np.maximum(lengths[:, None] - orders + 1, 0)
    matches = rng.binomial(ngrams, quality[:, None] ** orders)
    return np.column_stack([lengths, rng.integers(1, 11, len(quality)), matches, ngrams]).tolist()


def bleu_trial(rng: np.random.Generator, story_count: int, truth: float) -> dict[str, bool]:
    total = partial(Bleu().total, "bleu4")
    stories, a, b = two_systems(rng, story_count)
    counts_a, counts_b = bleu_statistics(rng, a), bleu_statistics(rng, b)
    values_a, values_b = pseudo_values(counts_a, total), pseudo_values(counts_b, total)
    return {
        "BLEU-4's interval covers": covers(estimate(values_a, stories), truth),
        "difference's interval covers": covers(estimate(np.subtract(values_a, values_b).tolist(), stories), 0),
        "test rejects a true null": corpus_randomization_test(counts_a, counts_b, total, stories) < LEVEL,
    }


def true_bleu() -> float:
    """The score on so many stories that chance no longer counts."""
    rng = np.random.default_rng(1)
    _, quality, _ = two_systems(rng, 10_000)
    return Bleu().total("bleu4", np.sum(bleu_statistics(rng, quality), axis=0).tolist())


def rate(events: list[bool]) -> str:
    found = binomtest(sum(events), len(events))
    low, high = found.proportion_ci()
    return f"{found.statistic:.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bleu", action="store_true", help="a corpus metric, on ten stories")
    parser.add_argument("--trials", type=int, default=2000)
    args = parser.parse_args()
    trial = partial(bleu_trial, truth=true_bleu()) if args.bleu else mean_trial
    rng = np.random.default_rng(0)
    for story_count in [10] if args.bleu else [10, 23, 51]:
        trials = [trial(rng, story_count) for _ in range(args.trials)]
        print(f"{story_count} stories")
        for event in trials[0]:
            print(f"  {event}: {rate([bool(one[event]) for one in trials])}", flush=True)


if __name__ == "__main__":
    main()
