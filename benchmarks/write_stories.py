"""Writes a story for each ending with EDGAR and its baselines, and prints what each costs.

    python benchmarks/write_stories.py ENDINGS BACKWARD_MODEL [SYSTEM ...]

Runs are kept under runs/stories, so the same command goes on from where it stopped. Beside each EDGAR run lie the
answers that it chose among and the time that each stage took, for judge_stories.py.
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
from narrkit_edgar.direct import ask_directly
from story_beam import BeamEdgar
from story_runs import ABLATED, ABLATIONS, RUNS, SYSTEMS

STAGES = {"inferrer": "infer", "reader": "answer", "answerer": "answer", "screen": "keep", "ranker": "score"}


def generator_of(system: str, backward_model: str) -> narrkit.Generator:
    match system:
        case "backward-bart":
            return narrkit.load(narrkit.Generator, system, model=backward_model)
        case "edgar-inferences":  # two questions, so as many answers in all as the default has
            return narrkit.load(narrkit.Generator, "edgar", "answerer.answers=3", ask_directly=False)
        case "edgar-beam":
            return BeamEdgar(**vars(narrkit.load(narrkit.Generator, "edgar")))
    return narrkit.load(narrkit.Generator, system)


def watched(method: Callable[..., Any], stage: str, log: Path) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        start, loading = time.process_time(), seconds_loading()
        result = method(*arguments)
        record: dict[str, Any] = {"stage": stage}
        if seconds_loading() == loading:  # a call that loads a model says nothing of the others
            record["seconds"] = time.process_time() - start
        if stage == "answerer":
            record |= {"window": arguments[2], "questions": [one.text for one in arguments[1]], "answers": result}
        with log.open("a", encoding="utf-8") as stream:
            print(json.dumps(record), file=stream)
        return result

    return call


def stage_shares(log: Path) -> str:
    seconds: Counter[str] = Counter()
    for record in map(json.loads, log.read_text(encoding="utf-8").splitlines()):
        seconds[record["stage"]] += record.get("seconds", 0)
    return ", ".join(f"{stage} {spent / seconds.total():.0%}" for stage, spent in seconds.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endings", type=Path)
    parser.add_argument("backward_model", help="the folder that `narrkit train objective=backward` wrote")
    parser.add_argument("systems", nargs="*", default=SYSTEMS, help=", ".join(SYSTEMS))
    args = parser.parse_args()
    RUNS.mkdir(parents=True, exist_ok=True)
    for name in args.systems:
        generator, log = generator_of(name, args.backward_model), RUNS / f"{name}-stages.jsonl"
        for stage, method in STAGES.items() if name.startswith("edgar") else ():
            part = getattr(generator, stage)
            setattr(part, method, watched(getattr(part, method), stage, log))
        start, was_done = time.process_time(), (RUNS / name).exists()
        limit = ABLATED if name in ABLATIONS else None
        with patch("narrkit_edgar.generator.ask_directly", watched(ask_directly, "question", log)):
            run = narrkit.evaluate(args.endings, generator=generator, limit=limit, out=RUNS / name)
        cost = "" if was_done else f"{(time.process_time() - start) / run.results['n']:.0f} CPU seconds a story"
        print(name, cost, stage_shares(log) if log.exists() else "", sep="; ")
        for metric, found in run.metrics.items():
            print(f"  {metric}: " + "{value:.2f} ({low:.2f} to {high:.2f})".format(**found), flush=True)


if __name__ == "__main__":
    main()
