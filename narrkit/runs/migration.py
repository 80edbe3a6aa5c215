"""Brings a run that an earlier release stored up to date, as it is loaded. Its files are not changed.

The format's version is still 1, because keys have only been added. Each gets the value that it would have had.
"""

from typing import Any

from narrkit.config.schema import CHOICE, Config
from narrkit.core.interfaces import Evaluator, direction_of
from narrkit.registry.entries import installed


def migrate_results(results: dict[str, Any]) -> dict[str, Any]:
    """What results.json holds, with the keys that earlier releases did not write."""
    provenance = results.get("provenance")
    if provenance is None or "ranges" in results:
        return results
    if "signatures" not in provenance:  # narrkit 0.1
        provenance["signatures"] = _own_signatures(results)
        results["scored_by"] = {}
        results["directions"] = {}
    results["ranges"] = {}
    for entry in installed():
        is_evaluator = isinstance(entry.source, type) and issubclass(entry.source, Evaluator)
        if is_evaluator and entry.name in provenance["protocols"]:
            _describe_metrics(results, entry.source)
    return results


def _own_signatures(results: dict[str, Any]) -> dict[str, str]:
    """What the dataset and the reader or generator added to the signature: all after their field's first comma."""
    kind = results["kind"]
    dataset_field, *others = results["signature"].split("|")
    signatures = {"dataset": dataset_field.partition(",")[2]}
    for field in others:
        if field.startswith(f"{kind}:"):
            signatures[kind] = field.partition(",")[2]
    return signatures


def _describe_metrics(results: dict[str, Any], evaluator: Any) -> None:
    for metric in results["metrics"]:
        direction = direction_of(evaluator, metric)
        if direction:
            results["directions"].setdefault(metric, direction)
        if direction and evaluator.score_range:
            results["ranges"][metric] = evaluator.score_range


def is_imported(config: Config) -> bool:
    """Whether it is the config of another system's answers or stories, which no component of narrkit's made."""
    system = config.get("reader") or config.get("generator")
    return isinstance(system, dict) and system.get(CHOICE) in ("Imported", "ImportedStories")
