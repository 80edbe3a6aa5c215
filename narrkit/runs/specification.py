"""What a run is to be, and whether a folder already holds that run or a part of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from narrkit.config.job import Job
from narrkit.config.migration import migrate_config
from narrkit.config.schema import Config
from narrkit.core.errors import OutputExistsError
from narrkit.core.identity import require_same_versions
from narrkit.core.storage import output_exists
from narrkit.models.preflight import ready
from narrkit.qa.pipeline import for_long_stories
from narrkit.registry.entries import FILE_VERSION
from narrkit.runs.comparability import can_check_scores, has_outdated_scores
from narrkit.runs.folder import Run
from narrkit.runs.provenance import Provenance, exact_name, models_named_in, provenance_of, signature
from narrkit.runs.tasks import Task


@dataclass(frozen=True)
class Specification:
    """A job on its items, with the config and provenance that its run is stored with."""

    job: Job
    task: Task
    items: Sequence[Any]
    config: Config
    provenance: Provenance

    @property
    def signature(self) -> str:
        split = self.config.get("data", {}).get("split")
        return signature(self.settings_in(self.config), self.task.kind, split, len(self.items), self.provenance)

    def settings_in(self, config: Config) -> Config:
        """The settings of a config that matter to these items. Where the data lies does not."""
        left_out = {"data", *self.task.unused_kinds(self.items)}
        return {key: node for key, node in config.items() if key not in left_out}


def specify(job: Job, task: Task, items: Sequence[Any], source: Mapping[str, Any] | None = None) -> Specification:
    """Check the components that the items need, and describe their run. `source` says where the items came from."""
    unused = task.unused_kinds(items)
    if "qa" in job.components and "qa" not in unused:
        job = for_long_stories(job)
    config = job.config()
    if source:
        config["data"] = dict(source)
    needed = {kind: component for kind, component in job.components.items() if kind not in unused}
    job = ready(replace(job, components=needed))
    return Specification(job, task, items, config, provenance_of(job, items))


def require_same_run(earlier: Run, wanted: Specification) -> None:
    """Refuse a folder whose run was made from other data, settings or weights, and name the difference.

    A stopped run must also have the same versions of narrkit and its plugins, but may change its evaluators.
    """
    # A run that was stopped in its first moment has no config yet.
    has_config = (earlier.path / "config.yaml").exists()
    config = migrate_config(earlier.config(), resolved=True) if has_config else wanted.config
    stored = earlier.results["provenance"]
    is_scored = earlier.results["status"] == "complete"
    for name, settings in wanted.config.get("evaluator", {}).items():
        if is_scored and name in config.get("evaluator", {}) and can_check_scores(earlier, settings):
            # A setting that its release lacked matters only if it changes the scores.
            config["evaluator"][name] = settings | earlier.config()["evaluator"][name]
    before = _identity(wanted, config, stored, is_scored)
    now = _identity(wanted, wanted.config, wanted.provenance, is_scored)
    if before != now:
        raise output_exists(earlier.path, _choice_of_items(config) | before, _choice_of_items(wanted.config) | now)
    if is_scored:
        _require_same_scores(earlier, wanted)
    else:
        # Saved scores are discarded if the evaluators differ, so their plugins do not count.
        versions = replace(wanted.job, evaluators={}).versions()
        require_same_versions(earlier.path, stored["plugins"] | stored["versions"], versions)


def _require_same_scores(earlier: Run, wanted: Specification) -> None:
    """An evaluator with the same settings may have been edited, or corrected by a later release."""
    for name, protocol in wanted.provenance["protocols"].items():
        stored = earlier.results["provenance"]["protocols"].get(name)
        may_be_edited = "code=" in protocol and protocol != stored
        if may_be_edited or has_outdated_scores(earlier, name, wanted.config["evaluator"][name]):
            raise OutputExistsError(
                f"{earlier.path} was scored by another version of the evaluator {name}. "
                f"Score it again with `narrkit score RUN evaluator={name}`, or give --out another folder."
            )


def _identity(wanted: Specification, config: Config, provenance: Provenance, is_scored: bool) -> dict[str, Any]:
    """All that a run's content depends on, under keys that read well in a message."""
    settings = wanted.settings_in(config)
    job = wanted.job
    if not is_scored:
        settings.pop("evaluator", None)
        job = replace(job, evaluators={})
    identity = without_speed_settings(settings, job.components)
    if "evaluator" in settings:
        identity["evaluator"] = without_speed_settings(settings["evaluator"], job.evaluators)
    identity["the data's hash"] = provenance["data_hash"]
    identity["the predictions' hash"] = provenance.get("predictions_hash")
    identity["the models' list"] = sorted(set(map(exact_name, models_named_in(settings, provenance))))
    for kind in ("dataset", wanted.task.kind, "choice"):
        identity[f"the {kind}'s signature"] = provenance["signatures"].get(kind, "")
    for name, version in job.versions().items():
        if version.startswith(FILE_VERSION):
            identity[f"the file {name}"] = provenance["plugins"].get(name)
    for name in wanted.provenance.get("code", {}):
        identity[f"the hash of {name}'s code"] = provenance.get("code", {}).get(name)
    return identity


def without_speed_settings(node: Config, parts: Mapping[str, Any]) -> Config:
    """A copy of a config's node. `parts` has the components and models that its keys stand for."""
    kept = dict(node)
    for key, part in parts.items():
        if isinstance(node.get(key), dict) and hasattr(part, "__dict__"):
            kept[key] = without_speed_settings(node[key], vars(part))
            for name in getattr(part, "speed_settings", ()):
                kept[key].pop(name, None)
    return kept


def _choice_of_items(config: Config) -> dict[str, Any]:
    source = config.get("data", {})
    return {f"--{flag}": source.get(flag) for flag in ("split", "limit", "sample")}
