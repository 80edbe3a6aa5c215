"""Writes a story for each ending with EDGAR and its baselines, and prints what each costs.

    python benchmarks/write_stories.py ENDINGS BACKWARD_MODEL [SYSTEM ...]

Runs are kept under runs/stories, so the same command goes on from where it stopped. Beside EDGAR's run lies a log of
the time that each stage took, and of the answers that it chose among, for judge_stories.py.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import narrkit
from narrkit.models.memory import seconds_loading
from narrkit_edgar.additions.direct_question import ask_directly

RUNS = Path("runs/stories")
STAGE_LOG = RUNS / "edgar-stages.jsonl"
BASELINES = ("prompt", "backward-bart")
STAGE_METHODS = {"inferrer": "infer", "reader": "answer", "answerer": "answer", "screen": "keep", "ranker": "score"}


def logged(method: Callable[..., Any], stage: str) -> Callable[..., Any]:
    """The method, which now adds a line to the stage log at each call."""

    def call(*arguments: Any) -> Any:
        start, loading = time.process_time(), seconds_loading()
        result = method(*arguments)
        entry: dict[str, Any] = {"stage": stage}
        if seconds_loading() == loading:  # a call that loads a model says nothing of the others
            entry["seconds"] = time.process_time() - start
        if stage == "answerer":
            _, _, window, _ = arguments
            entry |= {"window": window, "answers": result}
        with STAGE_LOG.open("a", encoding="utf-8") as stream:
            print(json.dumps(entry), file=stream)
        return result

    return call


def read_stage_log() -> list[dict[str, Any]]:
    return [json.loads(line) for line in STAGE_LOG.read_text(encoding="utf-8").splitlines()]


def load_generator(system: str, backward_model: str) -> narrkit.Generator:
    if system == "backward-bart":
        return narrkit.load(narrkit.Generator, system, model=backward_model)
    generator = narrkit.load(narrkit.Generator, system)
    if system == "edgar":
        for stage, method in STAGE_METHODS.items():
            component = getattr(generator, stage)
            setattr(component, method, logged(getattr(component, method), stage))
    return generator


def print_stage_shares() -> None:
    seconds: Counter[str] = Counter()
    for entry in read_stage_log():
        seconds[entry["stage"]] += entry.get("seconds", 0)
    for stage, spent in seconds.items():
        print(f"  {stage}: {spent / seconds.total():.0%} of the stages' time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endings", type=Path)
    parser.add_argument("backward_model", help="the folder that `narrkit train objective=backward` wrote")
    parser.add_argument("systems", nargs="*", default=["edgar", *BASELINES], help=", ".join(["edgar", *BASELINES]))
    args = parser.parse_args()
    RUNS.mkdir(parents=True, exist_ok=True)
    for system in args.systems:
        generator = load_generator(system, args.backward_model)
        is_fresh = not (RUNS / system).exists()
        start = time.process_time()
        with patch("narrkit_edgar.generator.ask_directly", logged(ask_directly, "question")):
            run = narrkit.evaluate(args.endings, generator=generator, out=RUNS / system)
        print(system)
        if is_fresh:
            print(f"  {(time.process_time() - start) / run.results['n']:.0f} CPU seconds a story")
        if system == "edgar":
            print_stage_shares()
        for metric, score in run.metrics.items():
            print(f"  {metric}: {score['value']:.2f} ({score['low']:.2f} to {score['high']:.2f})", flush=True)


if __name__ == "__main__":
    main()
