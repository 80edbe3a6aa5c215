"""Has stories for ROCStories' endings judged blind, and counts the verdicts. story_files.py says where they are kept.

    python benchmarks/judge_stories.py DATA save RUN ...      keeps the stories of each run, under its folder's name
    python benchmarks/judge_stories.py DATA sheets FOLDER     writes the sheets to be judged
    python benchmarks/judge_stories.py DATA count             prints the tables, from the committed verdicts
    python benchmarks/judge_stories.py DATA lift              compares evaluator=ending-lift with those verdicts
    python benchmarks/judge_stories.py DATA agreement FOLDER model=NAME ...
                                                              compares a judge with them, and keeps its replies there

Give each sheet to a judge that sees nothing else but its instructions.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from scipy.stats import binomtest, bootstrap, mannwhitneyu

import narrkit
from narrkit.export.tables import as_csv
from narrkit.runs.statistics import estimate
from story_files import FORMS, RUBRIC, JudgedStories, story_id

SOUND_INSTRUCTIONS = """
Each row of stories.csv has the `added` text and its `ending`. In a column `sound`, write `yes` if every added sentence
is sound and none restates, or else `no`. Keep the column `id` as it is.
"""


def write_sheets(stories: JudgedStories, folder: Path) -> None:
    rows: dict[str, dict[str, str]] = {}
    for system in stories.systems:
        for key, lead_ups in stories.lead_ups(system).items():
            ending = stories.endings[key].text
            rows |= {story_id(lead_up, ending): {"added": lead_up, "ending": ending} for lead_up in lead_ups}
    folder.mkdir(parents=True)
    shuffled = [{"id": key, **rows[key]} for key in sorted(rows)]  # an id is a hash
    (folder / "stories.csv").write_text(as_csv(shuffled), encoding="utf-8")
    (folder / "instructions.md").write_text(RUBRIC.read_text(encoding="utf-8") + SOUND_INSTRUCTIONS, encoding="utf-8")
    with TemporaryDirectory() as scratch:
        runs = {system: stories.run(system, scratch) for system in stories.systems}
        edgar = runs.pop("edgar")
        for system, run in runs.items():
            for form, rubric in FORMS.items():
                narrkit.export_pairs(edgar, run, rubric=rubric, out=folder / f"edgar_{system}" / form)


def percent(shares: Sequence[float], lowest: int = 0) -> str:
    """The mean of one share for each ending, with its interval."""
    mean = estimate([100.0 * share for share in shares], list(map(str, range(len(shares)))), bounds=(lowest, 100))
    return f"{mean.value:.0f} ({mean.low:.0f} to {mean.high:.0f})"


def share(count: int, total: int) -> str:
    interval = binomtest(count, total).proportion_ci()
    return f"{100 * count / total:.0f} ({100 * interval.low:.0f} to {100 * interval.high:.0f})"


def print_soundness(stories: JudgedStories) -> None:
    drafts = stories.soundness("edgar")
    rows = {system: [own[0] for own in stories.soundness(system)] for system in stories.systems}
    rows |= {"a random draft": list(map(fmean, drafts)), "the best draft": list(map(max, drafts))}
    print("| Story | Words | Sound, % | edgar's lead, points |")
    for name, shares in rows.items():
        words = ""
        if name in stories.systems:
            words = f"{fmean(len(own[0].split()) for own in stories.lead_ups(name).values()):.0f}"
        lead = [ours - theirs for ours, theirs in zip(rows["edgar"], shares, strict=True)]
        print(f"| {name} | {words} | {percent(shares)} | {percent(lead, -100) if any(lead) else ''} |")

    # The drafts of one ending share its difficulty, so only they are compared.
    in_order = []
    for own in drafts:
        pairs = [(one, other) for place, one in enumerate(own) for other in own[place + 1 :] if abs(one - other) == 1]
        if pairs:
            in_order.append(fmean(higher > lower for higher, lower in pairs))
    print(f"A sound draft ranks above an unsound one: {percent(in_order)}%, on {len(in_order)} endings with both.")


def print_preferences(stories: JudgedStories) -> None:
    print("| A and B | Question | A wins | B wins | Ties | A's share of the untied, % | p |")
    for pair in sorted(folder.name for folder in stories.folder.iterdir() if folder.is_dir()):
        for form in FORMS:
            for found in stories.preferences(pair, form):
                counts = f"{found.wins_a} | {found.wins_b} | {found.ties}"
                untied = share(found.wins_a, found.wins_a + found.wins_b)
                print(f"| {pair} | {found.question} | {counts} | {untied} | {found.p:.2g} |")


def print_agreement(stories: JudgedStories, pair: str, folder: Path, overrides: list[str]) -> None:
    """Among the pairs that the committed verdicts decide, those that a judge decides the same way."""
    (judged,) = stories.judge(pair, *overrides, rubric=RUBRIC, out=folder)
    (committed,) = stories.preferences(pair, "rubric")
    counts: Counter[str] = Counter()
    for key, winner in committed.outcomes.items():
        if winner in ("a", "b"):
            counts["same" if judged.outcomes[key] == winner else judged.outcomes[key]] += 1
    decided = counts["same"] + counts["a"] + counts["b"]
    print(f"Of {counts.total()} pairs with a winner, {counts['tie']} tie and {counts['unjudged']} are unjudged.")
    if decided:
        print(
            f"The winner is the same in {counts['same']} of the other {decided}, or {share(counts['same'], decided)}%."
        )


def auroc(positives: Any, negatives: Any) -> float:
    return mannwhitneyu(positives, negatives).statistic / (len(positives) * len(negatives))


def print_lifts(stories: JudgedStories) -> None:
    """On the stories of `edgar` and `prompt` that the judges agree about."""
    evaluator = narrkit.load(narrkit.Evaluator, "ending-lift")

    def lift(lead_up: str, ending: str) -> float:
        story = narrkit.Story(ending, f"{lead_up} {ending}")
        return evaluator.score([narrkit.Prediction(story.text, story=story)])[0]["proxy_ending_lift"]

    lifts: dict[float, list[float]] = {1: [], 0: []}
    for system in ("edgar", "prompt"):
        for (key, lead_ups), shares in zip(stories.lead_ups(system).items(), stories.soundness(system), strict=True):
            if shares[0] in lifts:
                lifts[shares[0]].append(lift(lead_ups[0], stories.endings[key].text))
    sound, unsound = lifts.values()
    low, high = bootstrap((sound, unsound), auroc, n_resamples=2000, method="percentile", rng=0).confidence_interval
    print(f"{len(sound)} stories are sound, and {len(unsound)} unsound.")
    print(f"AUROC for sound against unsound: {auroc(sound, unsound):.2f} ({low:.2f} to {high:.2f})")
    repeated = [lift(ending.text, ending.text) for ending in stories.endings.values()]
    print(f"Mean lift: {fmean(sound):.2f} sound, {fmean(unsound):.2f} unsound, {fmean(repeated):.2f} the ending twice")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("save").add_argument("runs", nargs="+", type=Path)
    commands.add_parser("sheets").add_argument("folder", type=Path)
    commands.add_parser("count")
    commands.add_parser("lift")
    agreement = commands.add_parser("agreement")
    agreement.add_argument("folder", type=Path)
    agreement.add_argument("overrides", nargs="+", metavar="key=value")
    agreement.add_argument("--pair", default="edgar_prompt")
    args = parser.parse_args()
    stories = JudgedStories(args.data, args.split)
    if args.command == "save":
        for folder in args.runs:
            stories.save(folder.name, narrkit.Run(folder))
    elif args.command == "sheets":
        write_sheets(stories, args.folder)
    elif args.command == "count":
        print_soundness(stories)
        print_preferences(stories)
    elif args.command == "agreement":
        print_agreement(stories, args.pair, args.folder, args.overrides)
    else:
        print_lifts(stories)


if __name__ == "__main__":
    main()
