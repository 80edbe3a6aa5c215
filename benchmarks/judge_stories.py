"""Has the stories of write_stories.py judged blind, by story_rubric.md, and counts the verdicts.

    python benchmarks/judge_stories.py sheets          writes runs/stories/sheets/{stories,pairs,steps}.json
    python benchmarks/judge_stories.py count RANKER    reads the judge's runs/stories/verdicts/ of the same names

RANKER is the folder that `narrkit train objective=plot-lm` wrote.

The `steps` sheet has every answer that EDGAR chose among for its first eight stories. Each screen and ranker is then
tried on those same answers.
"""

import argparse
import json
import random
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from scipy.stats import binomtest

import narrkit
from narrkit import Story
from narrkit.core.storage import digest
from narrkit.runs.statistics import estimate
from narrkit_edgar import Ranker, Screen
from write_stories import BASELINES, RUNS, read_stage_log

STORIES_JUDGED_BY_STEP = 8

Verdicts = dict[str, Any]
"""The judge's answer to each item of a sheet, by the item's id."""


@dataclass(frozen=True)
class Pairing:
    """EDGAR's story and a baseline's for one ending, as the judge's "a" and "b"."""

    id: str
    a: Story
    b: Story
    edgars_side: str


@dataclass(frozen=True)
class Choice:
    """The events that EDGAR could have put before the sentences of `window`."""

    id: str
    ending: str
    window: list[str]
    events: list[str]


def stories_of(system: str) -> list[Story]:
    return narrkit.Run(RUNS / system).stories()


def baselines() -> list[str]:
    return [system for system in BASELINES if (RUNS / system).exists()]


def added_text(story: Story) -> str:
    return story.text.removesuffix(story.ending).strip()


def pairings(baseline: str) -> list[Pairing]:
    """One for each ending on which the two systems differ, with the sides drawn at random."""
    edgars = {story.ending: story for story in stories_of("edgar")}
    found = []
    for theirs in stories_of(baseline):
        ours = edgars[theirs.ending]
        if ours.text == theirs.text:
            continue
        key = baseline + ours.ending
        if random.Random(key).random() < 0.5:
            found.append(Pairing(digest(key), ours, theirs, edgars_side="a"))
        else:
            found.append(Pairing(digest(key), theirs, ours, edgars_side="b"))
    return found


def choices() -> list[Choice]:
    """The answers to the first question of each step."""
    endings = [story.ending for story in stories_of("edgar")[:STORIES_JUDGED_BY_STEP]]
    by_story: dict[str, Choice] = {}
    for entry in read_stage_log():
        if entry["stage"] != "answerer":
            continue
        story = " ".join(entry["window"])
        for ending in endings:
            if story.endswith(ending) and story not in by_story:
                distinct_events = list(dict.fromkeys(entry["answers"][0]))
                by_story[story] = Choice(digest(story), ending, entry["window"], distinct_events)
    return list(by_story.values())


def write_sheets() -> None:
    stories, pairs, steps = [], [], []
    for system in ("edgar", *baselines()):
        for story in stories_of(system):
            stories.append({"id": digest(story.text), "ending": story.ending, "before": added_text(story)})
    for baseline in baselines():
        for pair in pairings(baseline):
            pairs.append({"id": pair.id, "ending": pair.a.ending, "a": added_text(pair.a), "b": added_text(pair.b)})
    for choice in choices():
        steps.append({"id": choice.id, "story": " ".join(choice.window), "events": choice.events})
    write_sheet("stories", stories)
    write_sheet("pairs", pairs)
    write_sheet("steps", steps)


def write_sheet(name: str, items: list[dict[str, Any]]) -> None:
    by_id = {item["id"]: item for item in items}
    shuffled = [by_id[key] for key in sorted(by_id)]  # an id is a hash
    file = RUNS / "sheets" / f"{name}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(shuffled, indent=1, ensure_ascii=False), encoding="utf-8")


def read_verdicts(sheet: str) -> Verdicts:
    return json.loads((RUNS / "verdicts" / f"{sheet}.json").read_bytes())


def tally(flags: list[bool]) -> str:
    interval = binomtest(sum(flags), len(flags)).proportion_ci()
    return f"{sum(flags)} of {len(flags)} ({interval.low:.0%} to {interval.high:.0%})"


def print_systems() -> None:
    judged, preferred = read_verdicts("stories"), read_verdicts("pairs")
    print("| System | Clean | Sound | EDGAR is preferred |\n|---|---|---|---|")
    for system in ("edgar", *baselines()):
        verdicts = [judged[digest(story.text)] for story in stories_of(system)]
        clean = tally([verdict["clean"] for verdict in verdicts])
        sound = tally([verdict["sound"] for verdict in verdicts])
        wins = ""
        if system != "edgar":
            wins = tally([preferred[pair.id] == pair.edgars_side for pair in pairings(system)])
        print(f"| {system} | {clean} | {sound} | {wins} |")


def picks_sound_event(screen: Screen, ranker: Ranker, choice: Choice, verdicts: Verdicts) -> bool:
    events = screen.keep(choice.events, choice.window)
    if not events:
        return False
    scores = ranker.score(events, choice.window)
    best = events[scores.index(max(scores))]
    return verdicts[choice.id][choice.events.index(best)]


def print_ways_of_choosing(trained_ranker: str) -> None:
    steps, verdicts = choices(), read_verdicts("steps")
    rankers = {name: narrkit.load(Ranker, name) for name in ("perplexity", "likeliest", "fresh")}
    rankers["trained perplexity"] = narrkit.load(Ranker, "perplexity", model=trained_ranker)

    def print_row(screen: str, ranker: str, shares: list[float]) -> None:
        found = estimate([100.0 * share for share in shares], [step.ending for step in steps], seed=0)
        print(f"| {screen} | {ranker} | {found.value:.0f}% ({found.low:.0f} to {found.high:.0f}) |")

    print(f"\n| Screen | Ranker | Sound steps, of {len(steps)} |\n|---|---|---|")
    print_row("none", "an answer at random", [fmean(verdicts[step.id]) for step in steps])
    for screen_name, ranker_name in (
        ("none", "perplexity"),
        ("none", "trained perplexity"),
        ("words", "trained perplexity"),
        ("none", "likeliest"),
        ("words", "likeliest"),
        ("sensible", "likeliest"),
        ("words", "fresh"),
    ):
        screen, ranker = narrkit.load(Screen, screen_name), rankers[ranker_name]
        print_row(screen_name, ranker_name, [picks_sound_event(screen, ranker, step, verdicts) for step in steps])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("sheets")
    commands.add_parser("count").add_argument("ranker")
    args = parser.parse_args()
    if args.command == "sheets":
        write_sheets()
    else:
        print_systems()
        print_ways_of_choosing(args.ranker)


if __name__ == "__main__":
    main()
