"""Has the stories of write_stories.py judged blind, by story_rubric.md, and counts the verdicts.

    python benchmarks/judge_stories.py sheets          writes runs/stories/sheets/{stories,pairs,steps}.json
    python benchmarks/judge_stories.py count RANKER    reads the judge's runs/stories/verdicts/ of the same names

RANKER is the folder that `narrkit train objective=plot-lm` wrote.

The `steps` sheet has every answer that EDGAR chose among for its first eight stories. Each way of choosing is then
tried on those same answers.
"""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scipy.stats import binomtest

import narrkit
from narrkit.core.storage import digest
from narrkit.runs.statistics import estimate
from narrkit_edgar import Ranker, Screen
from story_runs import ABLATED, RUNS, SCORER, SYSTEMS, before

RIVALS = [system for system in SYSTEMS if system != "edgar" and (RUNS / system).exists()]

Pool = dict[str, Any]
"""A step's `window`, its `question`, and the `events` that answered it."""


def stories_of(system: str) -> list[narrkit.Story]:
    return narrkit.Run(RUNS / system).stories()


def pairs_with(rival: str) -> list[tuple[narrkit.Story, narrkit.Story]]:
    """EDGAR's story and the rival's for each ending that both have, unless they are the same."""
    ours = {story.ending: story for story in stories_of("edgar")}
    return [(ours[story.ending], story) for story in stories_of(rival) if story.text != ours[story.ending].text]


def edgar_is_a(rival: str, story: narrkit.Story) -> bool:
    return random.Random(rival + story.ending).random() < 0.5


def pools() -> list[Pool]:
    endings, found = [story.ending for story in stories_of("edgar")[:ABLATED]], {}
    for record in map(json.loads, (RUNS / "edgar-stages.jsonl").read_text(encoding="utf-8").splitlines()):
        story = " ".join(record.get("window", []))
        if (ending := next((one for one in endings if story.endswith(one)), None)) and story not in found:
            events = list(dict.fromkeys(record["answers"][0]))
            found[story] = {
                "ending": ending,
                "window": record["window"],
                "question": record["questions"][0],
                "events": events,
            }
    return [{"id": digest(story), **pool} for story, pool in found.items()]


def sheets() -> None:
    stories = {digest(story.text): story for system in ("edgar", *RIVALS) for story in stories_of(system)}
    items: dict[str, list[dict[str, Any]]] = {"pairs": []}
    items["stories"] = [{"id": key, "ending": one.ending, "before": before(one)} for key, one in stories.items()]
    for rival in RIVALS:
        for ours, theirs in pairs_with(rival):
            a, b = map(before, (ours, theirs) if edgar_is_a(rival, ours) else (theirs, ours))
            items["pairs"].append({"id": digest(rival + ours.ending), "ending": ours.ending, "a": a, "b": b})
    items["steps"] = [{"id": one["id"], "story": " ".join(one["window"]), "events": one["events"]} for one in pools()]
    (RUNS / "sheets").mkdir(exist_ok=True)
    for name, own in items.items():
        own.sort(key=lambda item: item["id"])  # a hash, so this shuffles them
        (RUNS / "sheets" / f"{name}.json").write_text(json.dumps(own, indent=1, ensure_ascii=False), encoding="utf-8")


def verdicts(sheet: str) -> dict[str, Any]:
    return json.loads(Path(RUNS, "verdicts", f"{sheet}.json").read_bytes())


def tally(flags: list[bool]) -> str:
    interval = binomtest(sum(flags), len(flags)).proportion_ci()
    return f"{sum(flags)} of {len(flags)} ({interval.low:.0%} to {interval.high:.0%})"


def lift(events: list[str], window: list[str]) -> list[float]:
    """The likelihood of what follows each event."""
    return [found.mean for found in SCORER.score([(event, f" {' '.join(window)}") for event in events])]


def answerable(pool: Pool, events: list[str]) -> list[str]:
    """The events in which a Reader finds the answer to their question."""
    asked = [narrkit.Question(pool["question"], " ".join([event, *pool["window"]])) for event in events]
    answers = narrkit.read(narrkit.load(narrkit.Reader, "extractive"), asked)
    return [event for event, answer in zip(events, answers, strict=True) if answer.evidence[0].start < len(event)]


def in_cast(pool: Pool, events: list[str]) -> list[str]:
    """The events that bring in no new name."""
    return [event for event in events if set(narrkit.names(event)) <= set(narrkit.names(" ".join(pool["window"])))]


def ablation(ranker: str) -> None:
    screens = {name: narrkit.load(Screen, name) for name in ("none", "words", "sensible")}
    perplexity, likeliest, fresh = (narrkit.load(Ranker, name).score for name in ("perplexity", "likeliest", "fresh"))
    of_plots = narrkit.load(Ranker, "perplexity", model=ranker).score
    ways: dict[str, tuple[str, Callable[[list[str], list[str]], list[float]], Any]] = {
        "perplexity, by stock GPT-2": ("none", perplexity, None),
        "perplexity, after training on plots, as in the paper": ("none", of_plots, None),
        "+ the screen by words": ("words", of_plots, None),
        "+ the likeliest ranker: the default": ("words", likeliest, None),
        "the default without its screen": ("none", likeliest, None),
        "the default + the screen by NLI": ("sensible", likeliest, None),
        "the default + a Reader's check": ("words", likeliest, answerable),
        "the default + no new names": ("words", likeliest, in_cast),
        "the default, with the fresh ranker": ("words", fresh, None),
        "the default, ranking by lift": ("words", lift, None),
    }
    steps, judged = pools(), verdicts("steps")
    is_sound = [dict(zip(pool["events"], judged[pool["id"]], strict=True)) for pool in steps]
    kept = {name: [screen.keep(pool["events"], pool["window"]) for pool in steps] for name, screen in screens.items()}
    rows = {"an answer at random": [sum(own.values()) / len(own) for own in is_sound]}
    for name, (screen, rank, check) in ways.items():
        rows[name] = []
        for pool, events, own in zip(steps, kept[screen], is_sound, strict=True):
            left = (check(pool, events) if check else []) or events
            scores = rank(left, pool["window"])
            rows[name].append(bool(left) and own[left[scores.index(max(scores))]])
    for name, values in rows.items():
        found = estimate([100.0 * value for value in values], [pool["ending"] for pool in steps], seed=0)
        print(f"| {name} | {found.value:.0f}% ({found.low:.0f} to {found.high:.0f}) of {len(steps)} |")


def count(ranker: str) -> None:
    judged, preferred = verdicts("stories"), verdicts("pairs")
    rows = {system: stories_of(system) for system in ("edgar", *RIVALS)}
    rows[f"edgar, its first {ABLATED}"] = rows["edgar"][:ABLATED]
    for system, stories in rows.items():
        cells = [tally([judged[digest(one.text)][quality] for one in stories]) for quality in ("clean", "sound")]
        if system in RIVALS:
            picks = [(ours, preferred[digest(system + ours.ending)]) for ours, _ in pairs_with(system)]
            cells.append(tally([(pick == "a") == edgar_is_a(system, ours) for ours, pick in picks]))
        print(f"| {system} | {' | '.join(cells)} |")
    ablation(ranker)


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"sheets": sheets, "count": count}
    commands[sys.argv[1]](*sys.argv[2:])
