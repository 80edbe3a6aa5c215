"""Brings a config that an earlier release saved up to date. Each config folder's removed.yaml lists what is gone."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from narrkit.config.build import build, describe
from narrkit.config.compose import choose
from narrkit.config.schema import CHOICE, Config, class_of, settings_of
from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.registry.entries import installed


class _Slot(NamedTuple):
    """A place in a config that holds a component's settings."""

    parent: Config
    key: str
    kind: str

    @property
    def node(self) -> Config:
        return self.parent[self.key]

    @property
    def name(self) -> str:
        return f"{self.kind}/{self.node.get(CHOICE)}"


def migrate_config(saved: Config, resolved: bool = False) -> Config:
    """A saved config in today's settings. It still describes what ran, so it may name something that is removed.

    If `resolved`, each model names the precision that it runs in.
    """
    config = deepcopy(saved)
    _migrate_qa(config)
    for slot in _slots(config):
        if slot.name == "reader/parrot":
            _migrate_parrot_adapter(slot.node)
        if slot.name == "objective/ae-qg" and "request" in slot.node:
            _migrate_to_questioner(slot.node)
        for setting, equivalent in _removed("settings").get(slot.name, {}).items():
            if setting in slot.node and slot.node[setting] == equivalent:
                del slot.node[setting]
    for slot in _top_slots(config):
        with suppress(InputError):  # it is removed, or only the program that saved it could build it
            slot.parent[slot.key] = describe(build(slot.kind, slot.node, slot.key), resolved)
    return config


def replace_removed(migrated: Config) -> Config:
    """The nearest config that can run today, with a warning for each difference."""
    config = deepcopy(migrated)
    for slot in _slots(config):
        for setting in _removed("settings").get(slot.name, {}).keys() & slot.node.keys():
            log.warning("%s=%s has been removed, so it is left out.", setting, slot.node.pop(setting))
        if slot.kind == "model" and slot.node.get("adapter") in _removed("adapters"):
            successor = _removed("adapters")[slot.node["adapter"]]
            log.warning("adapter=%s has been removed, so %s takes its place.", slot.node["adapter"], successor)
            slot.node["adapter"] = successor
        if slot.kind == "doubt" and "nearness" in slot.node.get("weights", {}):
            log.warning("qa.doubt.weights were for features that have been removed, so the defaults take their place.")
            del slot.node["weights"]
        if slot.name in _removed("components"):
            successor = _removed("components")[slot.name]
            outcome = f"{successor} takes its place" if successor else "it is left out"
            log.warning("%s=%s has been removed, so %s.", slot.kind, slot.node[CHOICE], outcome)
            if successor:
                slot.parent[slot.key] = choose(slot.kind, successor)
            else:
                del slot.parent[slot.key]
    return config


def _migrate_qa(config: Config) -> None:
    reader = config.get("reader")
    if not isinstance(reader, dict) or reader.get(CHOICE) == "Imported":
        return
    qa = config.setdefault("qa", {CHOICE: "best-passage"})  # 0.1 had no other
    # In 0.2, `int8` overruled the saved precision on a long story. Now only `auto` gives way.
    if isinstance(qa, dict) and qa.pop("int8", False) and reader.get("model", {}).get("precision") == "float32":
        reader["model"]["precision"] = "auto"


def _migrate_parrot_adapter(reader: Config) -> None:
    """Before 0.3, a shipped adapter was named in the config but not applied if the model was a trained folder."""
    model = reader.get("model", {})
    is_from_0_1 = model.get("adapter") == "parrot-t5-base"
    is_from_0_2 = model.get("adapter") == "parrot-t5-base-2" and "pack" in reader
    folder = Path(model.get("id", "")).expanduser()
    is_trained = (folder / "training.json").is_file() or (folder / "adapter_config.json").is_file()
    if is_trained and (is_from_0_1 or is_from_0_2):
        model["adapter"] = "none"


def _migrate_to_questioner(objective: Config) -> None:
    """Before 0.3, ae-qg had a model and a prompt of its own."""
    template = objective.pop("request").replace("{sentence}", "{passage}")
    objective["questioner"] = {CHOICE: "prompt", "model": objective.pop("model"), "answer_template": template}


def _top_slots(config: Config) -> list[_Slot]:
    slots = [_Slot(config, key, key) for key in config if key not in ("data", "evaluator")]
    evaluators = config.get("evaluator")
    if isinstance(evaluators, dict):
        slots += [_Slot(evaluators, name, "evaluator") for name in evaluators]
    return slots


def _slots(config: Config) -> Iterator[_Slot]:
    """Every component and model of a config, from the top down. The caller may replace or delete each one."""
    pending: list[tuple[_Slot, type | None]] = [(slot, None) for slot in _top_slots(config)]
    while pending:
        slot, cls = pending.pop(0)
        if not isinstance(slot.parent.get(slot.key), dict):
            continue
        yield slot
        with suppress(InputError):  # an unknown component has no known slots
            cls = cls or class_of(slot.kind, slot.parent.get(slot.key), slot.key)
            for name, field in settings_of(cls).items():
                if "kind" in field.metadata:
                    pending.append((_Slot(slot.node, name, field.metadata["kind"]), field.metadata.get("inline")))


def _removed(section: str) -> dict[str, Any]:
    removed: dict[str, Any] = {}
    for folder in installed().config_dirs:
        removed |= _read(folder / "removed.yaml").get(section) or {}
    return removed


@cache
def _read(file: Path) -> dict[str, Any]:
    return yaml.safe_load(file.read_bytes()) if file.is_file() else {}
