"""Measures answers about whole novels, on LiteraryQA.

python benchmarks/novels.py steps DATA         what each step of the vote adds, on validation
python benchmarks/novels.py fit DATA           the weights of doubt=fitted, from validation
python benchmarks/novels.py doubt DATA RUN     how well `found` tells right from wrong in a run on test, with a plot

The last two need a verdict on each answer, which novel_verdicts.py collects.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import narrkit
from narrkit.qa.confidence import features
from narrkit.qa.voting import Voting
from narrkit.runs.folder import Line
from narrkit.runs.statistics import estimate
from novel_questions import CachingReader, answerable, unanswerable
from novel_verdicts import judged_lines, key_of, verdicts

_STEPS = {
    "the best passage alone": ["passages=1", "last_word=0"],
    "a vote of 6": ["passages=6", "last_word=0"],
    "a vote of 12": ["last_word=0"],
    "the final reading, which completes the default": [],
}


def mean_with_interval(values: Sequence[float], books: Sequence[str], bounds: Sequence[float] = (0, 100)) -> str:
    mean = estimate([float(value) for value in values], books, bounds=bounds)
    return f"{mean.value:.1f} ({mean.low:.1f} to {mean.high:.1f})"


def steps(args: argparse.Namespace) -> None:
    questions = answerable(args.data, "validation")
    books = [question.story_id for question in questions]
    rouge = narrkit.load(narrkit.Evaluator, "rouge")
    hybrid = narrkit.load(narrkit.Retriever, "hybrid")
    votes = {step: narrkit.load(narrkit.Strategy, "vote", *own, retriever=hybrid) for step, own in _STEPS.items()}
    scores: dict[str, list[float]] = {step: [] for step in votes}
    for question in questions:  # the outer loop, so that each book is indexed once
        for step, vote in votes.items():
            (answer,) = narrkit.read(CachingReader(), [question], vote)
            scores[step].append(rouge.score([narrkit.Prediction(answer.text, question.references)])[0]["rougeL"])
    print("| Step | ROUGE-L | Change |\n|---|---|---|")
    before = None
    for step, own in scores.items():
        change = mean_with_interval(list(np.subtract(own, before)), books, (-100, 100)) if before else ""
        print(f"| {step} | {mean_with_interval(own, books)} | {change} |")
        before = own


def fit(args: argparse.Namespace) -> None:
    judged = verdicts("validation")
    vote, reader = Voting().resolve(CachingReader())
    rows, is_right, books = [], [], []
    for question in answerable(args.data, "validation") + unanswerable(args.data, "validation"):
        result = vote.collect_votes(reader, question)
        if not result.clusters:
            continue
        verdict = judged.get(key_of(question.id, result.clusters[0].text)) if question.references else False
        if verdict is not None:
            rows.append(features(result.clusters[0]))
            is_right.append(verdict)
            books.append(question.story_id)
    values = np.array([list(row.values()) for row in rows])
    model = LogisticRegression(C=30, fit_intercept=False, max_iter=500)
    held_out = cross_val_predict(model, values, is_right, groups=books, cv=LeaveOneGroupOut(), method="predict_proba")
    print(f"{len(rows)} answers. Each book held out in turn: AUC {roc_auc_score(is_right, held_out[:, 1]):.2f}")
    print(dict(zip(rows[0], model.fit(values, is_right).coef_[0].round(1).tolist(), strict=True)))


def doubt(args: argparse.Namespace) -> None:
    lines = judged_lines(args.run)
    _print_share("right", lines, "all answers")
    _print_share("found", lines, "all answers")
    _print_share("right", [line for line in lines if line["found"]], "found answers")
    for threshold in (0.4, 0.5):
        surer = [line for line in lines if line["found"] and line["score"] >= threshold]
        _print_share("right", surer, f"found answers with a score of {threshold}")
    _plot(lines, args.plot)

    questions = unanswerable(args.data, "test")
    of_kind = defaultdict(list)
    for question, answer in zip(questions, narrkit.read(CachingReader(), questions, Voting()), strict=True):
        of_kind[question.slices["kind"]].append({"story_id": question.story_id, "flagged": not answer.found})
    for kind, outcomes in of_kind.items():
        _print_share("flagged", outcomes, f"unanswerable questions ({kind})")


def _print_share(key: str, lines: Sequence[Line], name: str) -> None:
    share = mean_with_interval([100.0 * line[key] for line in lines], [line["story_id"] for line in lines])
    print(f"Of {len(lines)} {name}, {key}: {share}")


def _plot(lines: Sequence[Line], file: Path) -> None:
    surest_first = sorted(lines, key=lambda line: -line["score"])
    answered = np.arange(1, len(lines) + 1)
    accuracy = 100 * np.cumsum([line["right"] for line in surest_first]) / answered
    coverage = 100 * answered / len(lines)
    found = [line["right"] for line in lines if line["found"]]
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(coverage, accuracy, label="answers taken by score, the highest first")
    axes.axhline(accuracy[-1], color="grey", linestyle="--", label="in any order")
    axes.plot(100 * len(found) / len(lines), 100 * np.mean(found), "ko", label="all that are found")
    axes.set(xlabel="Coverage, % of questions", ylabel="Right, % (model-labelled)", xlim=(0, 100), ylim=(0, 102))
    axes.legend(frameon=False)
    figure.savefig(file, dpi=110)


def main() -> None:
    trials = {"steps": steps, "fit": fit, "doubt": doubt}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("data", type=Path, help="the folder with validation.jsonl and test.jsonl")
    parser.add_argument("run", type=Path, nargs="?")
    parser.add_argument("--plot", type=Path, default=Path("coverage.png"))
    args = parser.parse_args()
    trials[args.trial](args)


if __name__ == "__main__":
    main()
