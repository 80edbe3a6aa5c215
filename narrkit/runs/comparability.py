"""Checks that runs can be compared: they must be on the same items, and scored in the same way."""

from collections.abc import Collection, Sequence
from math import isclose
from typing import Any

from narrkit.config.build import build
from narrkit.config.migration import migrate_config
from narrkit.config.schema import CHOICE, Config
from narrkit.core.errors import InputError
from narrkit.runs.folder import Line, Run, item_in
from narrkit.runs.tasks import task_of

_ADVICE = "Score both again in one way, with `narrkit score RUN evaluator=NAME`."

# These score some texts differently since 0.3, and are cheap enough to run again.
_CHANGED_IN_0_3 = ("rouge", "exact-match", "f1", "bleu", "meteor")

_ITEM_PARTS = {"question": "question", "ending": "ending", "references": "references", "passage_id": "passage"}


def require_same_items(runs: Sequence[Run]) -> None:
    first_by_context: dict[str, Run] = {}
    for run in runs:
        # A benchmark may give its questions with the book in one run, and with the summary in another.
        context = run.results["provenance"]["signatures"].get("dataset", "")
        if context in first_by_context:
            _require_same_items(first_by_context[context], run, with_passages=True)
        elif first_by_context:
            _require_same_items(runs[0], run, with_passages=False)
        first_by_context.setdefault(context, run)


def _require_same_items(a: Run, b: Run, with_passages: bool) -> None:
    lines_a, lines_b = ({line["id"]: line for line in run.predictions()} for run in (a, b))
    items_a = {key: item_in(line, with_passages) for key, line in lines_a.items()}
    items_b = {key: item_in(line, with_passages) for key, line in lines_b.items()}
    unpaired = sorted(key for key in items_a | items_b if items_a.get(key) != items_b.get(key))
    if unpaired:
        key = unpaired[0]
        raise InputError(
            f"{a.path} ({len(items_a)} items) and {b.path} ({len(items_b)}) are not on the same items: {len(unpaired)} "
            f"differ, such as '{key}', {_difference(lines_a.get(key), lines_b.get(key), with_passages)}. "
            "Make both with the same --data, --split, --sample and --limit."
        )


def _difference(a: Line | None, b: Line | None, with_passages: bool) -> str:
    if a is None or b is None:
        return "which only one has"
    for key, name in _ITEM_PARTS.items():
        if a.get(key) != b.get(key) and (with_passages or key != "passage_id"):
            return f"in its {name}"
    if sorted(a.get("choices", [])) != sorted(b.get("choices", [])):
        return "in its options"
    return "in its story's id"


def why_not_compared(a: Sequence[Run], b: Sequence[Run], are_on_same_items: bool) -> str:
    """What keeps two groups of runs apart, and what to do about it."""
    if are_on_same_items:
        return scoring_difference([*a, *b]) or f"Some of their runs were scored differently. {_ADVICE}"
    one, other = (max(runs, key=lambda run: run.has_predictions) for runs in (a, b))
    if not (one.has_predictions and other.has_predictions):
        return (
            f"{one.path} ({one.results['n']} items) and {other.path} ({other.results['n']}) have different data "
            "hashes. Their items can be matched only if both have their predictions.jsonl."
        )
    try:
        require_same_items([one, other])
    except InputError as error:
        return str(error)
    return f"{one.path} and {other.path} have the same questions on other passages. `narrkit compare` can test them."


def scoring_difference(runs: Sequence[Run], metrics: Collection[str] = ()) -> str:
    """How the runs were scored differently, on these metrics or on any. Empty if they were not."""
    try:
        for metric in dict.fromkeys(name for run in runs for name in run.metrics if not metrics or name in metrics):
            require_same_scoring([run for run in runs if metric in run.metrics], metric)
    except InputError as error:
        return str(error)
    return ""


def require_same_scoring(runs: Sequence[Run], metric: str) -> None:
    """Refuse runs whose scores on this metric do not mean the same."""
    *others, newest = sorted(runs, key=_predates_0_3, reverse=True)
    for run in others:
        names = [one.results["scored_by"][metric] for one in (run, newest) if metric in one.results["scored_by"]]
        if len(set(names)) > 1:
            raise InputError(f"{metric} is {names[0]}'s in {run.path} and {names[1]}'s in {newest.path}. {_ADVICE}")
        # A run of narrkit 0.1 does not say which evaluator gave a metric.
        for name in set(names or _protocols(run)) & _protocols(run).keys() & _protocols(newest).keys():
            if not _scored_alike(run, newest, name):
                protocols = [f"{_protocols(one)[name]} in narrkit {_scoring_release(one)}" for one in (run, newest)]
                raise InputError(
                    f"{run.path} and {newest.path} were scored differently by {name}: "
                    f"{' and '.join(protocols)}. {_ADVICE}"
                )


def can_check_scores(run: Run, settings: Config) -> bool:
    """Whether the run has old scores from an evaluator that has changed, so that computing them again settles it."""
    return _predates_0_3(run) and settings[CHOICE] in _CHANGED_IN_0_3


def has_outdated_scores(run: Run, name: str, settings: Config) -> bool:
    """Whether an evaluator with these settings would now give other scores than an earlier release saved."""
    if not can_check_scores(run, settings):
        return False
    task = task_of(run.config())
    lines, passages = run.predictions(), run.passages()
    predictions = [task.prediction(task.item(line, passages), line) for line in lines]
    evaluator = build("evaluator", settings, f"evaluator.{name}")
    for line, scores in zip(lines, evaluator.score(predictions), strict=True):
        for metric, score in scores.items():
            saved = line["scores"].get(f"{name}.{metric}", line["scores"].get(metric, score))
            if not isclose(saved, score):
                return True
    return False


def _scored_alike(older: Run, newer: Run, name: str) -> bool:
    """Since 0.3, the protocols decide. Before that, a default protocol left out lists, and in 0.1 models too."""
    old_protocol, new_protocol = _protocols(older)[name], _protocols(newer)[name]
    if not _predates_0_3(older):
        return old_protocol == new_protocol
    old, new = older.config()["evaluator"][name], newer.config()["evaluator"][name]
    if any(old[key] != new[key] for key in old.keys() & new.keys() if not _is_model(old[key])):
        return False
    if can_check_scores(older, new) and not _predates_0_3(newer):
        return not has_outdated_scores(older, name, new)
    only_gained_settings = set(old_protocol.split(",")) - {""} < set(new_protocol.split(","))
    return old_protocol == new_protocol or (only_gained_settings and _migrated(old) == _migrated(new))


def _is_model(setting: Any) -> bool:
    return isinstance(setting, dict) and "precision" in setting


def _migrated(settings: Config) -> Config:
    return migrate_config({"evaluator": {"any": settings}})


def _protocols(run: Run) -> dict[str, str]:
    return run.results["provenance"]["protocols"]


def _scoring_release(run: Run) -> str:
    provenance = run.results["provenance"]
    return provenance.get("scoring_versions", provenance["versions"])["narrkit"]


def _predates_0_3(run: Run) -> bool:
    return _scoring_release(run).startswith(("0.1.", "0.2."))
