"""Counts the model-labelled verdicts on ways of writing, on the first 60 endings of ROCStories' validation split.

python benchmarks/story_drafts.py rocstories

Each line of stories/validation/SYSTEM.jsonl has an ending's id and its drafts, the chosen one first.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import narrkit
from judge_stories import FILES, RUBRIC, written_by
from narrkit.runs.statistics import estimate

Drafts = dict[str, list[dict[str, Any]]]


def drafts_of(system: str) -> Drafts:
    return {key: line["drafts"] for key, line in written_by(f"validation/{system}").items()}


def as_run(drafts: Drafts, endings: dict[str, str], out: Path) -> narrkit.Run:
    stories = [{"ending": endings[key], "prediction": own[0]["lead_up"]} for key, own in drafts.items()]
    return narrkit.score(predictions=stories, evaluator="length", out=out)


def print_share(name: str, shares: Sequence[float]) -> None:
    endings = [str(number) for number in range(len(shares))]
    mean = estimate([100.0 * share for share in shares], endings, bounds=(0, 100))
    print(f"{name}: {mean.value:.0f} ({mean.low:.0f} to {mean.high:.0f})% sound")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    loaded = narrkit.load(narrkit.Dataset, "rocstories").load(parser.parse_args().data, "validation")
    endings = {ending.id: ending.text for ending in loaded}
    edgar = drafts_of("edgar")

    soundness = [[draft["sound"] for draft in own] for own in edgar.values()]
    print_share("The chosen draft", [own[0] for own in soundness])
    print_share("A random draft", [fmean(own) for own in soundness])
    print_share("The best draft", [any(own) for own in soundness])

    for name in ("planner", "edgar-chain"):
        other = drafts_of(name)
        print_share(name, [own[0]["sound"] for own in other.values()])
        with TemporaryDirectory() as scratch:
            runs = as_run(edgar, endings, Path(scratch, "edgar")), as_run(other, endings, Path(scratch, name))
            sheets = sorted(FILES.glob(f"validation/{name}-pairs-*.csv"))
            (found,) = narrkit.judge(*runs, rubric=RUBRIC, verdicts=sheets)
        print(f"edgar wins {found.wins_a}, {name} {found.wins_b}, and {found.ties} tie (p = {found.p:.2f})")


if __name__ == "__main__":
    main()
