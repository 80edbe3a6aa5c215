"""Has the stories in stories/SYSTEM.jsonl judged blind, by stories/rubric.md, and counts the verdicts.

    python benchmarks/judge_stories.py sheets FOLDER    writes stories.json, and each baseline's pairs, there
    python benchmarks/judge_stories.py count            reads the judges' stories/verdicts/ of the same names
    python benchmarks/judge_stories.py lift             compares evaluator=ending-lift with those verdicts
    python benchmarks/judge_stories.py agreement FOLDER model=NAME ...
                                                        compares a judge with them, and keeps its replies there

Give each sheet to a judge that sees nothing else but its instructions.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any

from scipy.stats import binomtest, bootstrap, mannwhitneyu

import narrkit
from narrkit.core.storage import digest
from narrkit.judging.preferences import Preference

FILES = Path(__file__).with_name("stories")
BASELINES = ("prompt", "best-prompt")
RUBRIC = FILES / "rubric.md"
STORY_INSTRUCTIONS = """
Each item has `before`, the added text, and the `ending`. Write one JSON object that maps each item's `id` to
`{"sound": true or false, "clean": true or false}`: whether every added sentence is sound; and whether all are whole
sentences and none restates.
"""

Line = dict[str, Any]


def written_by(system: str) -> dict[str, Line]:
    """The system's stories, by the ending's id."""
    lines = map(json.loads, (FILES / f"{system}.jsonl").read_text(encoding="utf-8").splitlines())
    return {line["id"]: line for line in lines}


def story_item(story: Line) -> Line:
    return {"id": digest(story["before"] + story["ending"]), "before": story["before"], "ending": story["ending"]}


def runs_against(baseline: str, scratch: str) -> list[narrkit.Run]:
    """EDGAR's run and the baseline's, on the endings that the baseline has."""
    runs = []
    for system in ("edgar", baseline):
        own = written_by(system)
        stories = [{"ending": own[key]["ending"], "prediction": own[key]["before"]} for key in written_by(baseline)]
        runs.append(narrkit.score(predictions=stories, evaluator="length", out=Path(scratch, baseline, system)))
    return runs


def write_sheets(folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        for baseline in BASELINES:
            narrkit.export_pairs(*runs_against(baseline, scratch), rubric=RUBRIC, out=folder / baseline)
    stories = [story_item(story) for system in ("edgar", *BASELINES) for story in written_by(system).values()]
    shuffled = sorted(stories, key=lambda item: item["id"])  # an id is a hash
    (folder / "stories.json").write_text(json.dumps(shuffled, indent=1, ensure_ascii=False), encoding="utf-8")
    (folder / "instructions.md").write_text(RUBRIC.read_text(encoding="utf-8") + STORY_INSTRUCTIONS, encoding="utf-8")


def story_verdicts() -> Line:
    return json.loads((FILES / "verdicts/stories.json").read_bytes())


def preference(baseline: str, *overrides: str, **options: Any) -> Preference:
    """EDGAR is its `a`."""
    with TemporaryDirectory() as scratch:
        (found,) = narrkit.judge(*runs_against(baseline, scratch), *overrides, rubric=RUBRIC, **options)
    return found


def committed_preference(baseline: str) -> Preference:
    return preference(baseline, verdicts=sorted((FILES / "verdicts" / baseline).glob("pairs-*.csv")))


def share(count: int, total: int) -> str:
    interval = binomtest(count, total).proportion_ci()
    return f"{count} of {total} ({interval.low:.0%} to {interval.high:.0%})"


def preferences(baseline: str) -> str:
    """For how many endings EDGAR's story is preferred in both orders, in one, and in neither."""
    found = committed_preference(baseline)
    return f"{share(found.wins_a, len(found.outcomes))} | {found.ties} | {found.wins_b}"


def print_agreement(folder: Path, overrides: list[str]) -> None:
    """Among the pairs that the committed verdicts decide, those that a judge decides the same way."""
    counts: Counter[str] = Counter()
    for baseline in BASELINES:
        judged = preference(baseline, *overrides, out=folder / baseline).outcomes
        for key, winner in committed_preference(baseline).outcomes.items():
            if winner in ("a", "b"):
                counts["same" if judged[key] == winner else judged[key]] += 1
    decided = counts["same"] + counts["a"] + counts["b"]
    print(
        f"Of {counts.total()} pairs with a committed winner, {counts['tie']} tie and {counts['unjudged']} are unjudged."
    )
    if decided:
        print(f"The winner is the same in {share(counts['same'], decided)} of the others. Chance is 50%.")


def print_counts() -> None:
    judged = story_verdicts()
    print("| System | Words | CPU seconds | Clean | Sound | EDGAR wins both | Split | EDGAR loses both |")
    for system in ("edgar", *BASELINES):
        stories = list(written_by(system).values())
        own = [judged[story_item(story)["id"]] for story in stories]
        words = fmean(len(story["before"].split()) for story in stories)
        seconds = median(story["cpu_seconds"] for story in stories)
        clean, sound = (share(sum(verdict[key] for verdict in own), len(own)) for key in ("clean", "sound"))
        preferred = preferences(system) if system in BASELINES else "| |"
        print(f"| {system} | {words:.0f} | {seconds:.0f} | {clean} | {sound} | {preferred} |")


def auroc(positives: Any, negatives: Any) -> float:
    return mannwhitneyu(positives, negatives).statistic / (len(positives) * len(negatives))


def print_lifts() -> None:
    evaluator = narrkit.load(narrkit.Evaluator, "ending-lift")

    def lift(before: str, ending: str) -> float:
        story = narrkit.Story(ending, f"{before} {ending}")
        return evaluator.score([narrkit.Prediction(story.text, story=story)])[0]["proxy_ending_lift"]

    judged = story_verdicts()
    sound: list[float] = []
    unsound: list[float] = []
    for system in ("edgar", *BASELINES):
        for story in written_by(system).values():
            group = sound if judged[story_item(story)["id"]]["sound"] else unsound
            group.append(lift(story["before"], story["ending"]))
    low, high = bootstrap((sound, unsound), auroc, n_resamples=2000, method="percentile", rng=0).confidence_interval
    print(f"AUROC for sound against unsound: {auroc(sound, unsound):.2f} ({low:.2f} to {high:.2f})")
    repeated = [lift(story["ending"], story["ending"]) for story in written_by("edgar").values()]
    print(f"Mean lift: {fmean(sound):.2f} sound, {fmean(unsound):.2f} unsound, {fmean(repeated):.2f} the ending twice")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("sheets").add_argument("folder", type=Path)
    commands.add_parser("count")
    commands.add_parser("lift")
    agreement = commands.add_parser("agreement")
    agreement.add_argument("folder", type=Path)
    agreement.add_argument("overrides", nargs="+", metavar="key=value")
    args = parser.parse_args()
    if args.command == "sheets":
        write_sheets(args.folder)
    elif args.command == "count":
        print_counts()
    elif args.command == "agreement":
        print_agreement(args.folder, args.overrides)
    else:
        print_lifts()


if __name__ == "__main__":
    main()
