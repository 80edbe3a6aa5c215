"""Composes a config with Hydra from a command's defaults, presets and the user's overrides.

Users write `generator.reader=parrot` and `model.id=...`. Whether such a key chooses a component or sets a value
depends on the components above it, so overrides are applied from the top down. The result is plain data: nothing
in it is ever interpolated.
"""

import re
from collections.abc import Sequence
from dataclasses import Field
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any, cast, get_type_hints

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from narrkit.config.schema import CHOICE, Config, node_for, settings_of
from narrkit.core.errors import InputError, first_line, unknown
from narrkit.core.progress import log
from narrkit.registry.entries import installed

MODEL_SHORTCUTS = {
    "model": "model",
    "backend": "model.backend",
    "precision": "model.precision",
    "adapter": "model.adapter",
}
"""Top-level keys that stand for a setting of the command's main model."""

_HYDRA_ONLY = re.compile(r"[+~]|[^=]*[@/][^=]*=")

_stored: dict[tuple[str, str], type] = {}


def compose(command: str, overrides: Sequence[str], main: str) -> Config:
    """The config of a command whose main component is under the key `main`."""
    choices, settings = [], []
    for override in overrides:
        if override.startswith(("hydra/launcher", "hydra.launcher")):
            raise InputError("A launcher runs the jobs of a sweep. Add -m, or leave the launcher out.")
        if _HYDRA_ONLY.match(override):
            choices.append(override)
            continue
        key, text = _split(override, main)
        if installed().names(key):
            choices.append(f"{key}={_checked_choice(key, key, text)}")
        else:
            settings.append((key, text))
    config = _hydra(command, choices)
    for key, text in sorted(settings, key=lambda pair: pair[0].count(".")):
        _apply(config, key, text)
    return config


def expand_sweep(overrides: Sequence[str]) -> list[list[str]]:
    """The overrides of each job of a sweep: every combination of `key=a,b` and `key=range(...)`."""
    axes = []
    for override in overrides:
        try:
            parsed = OverridesParser.create().parse_override(override)
        except HydraException:
            axes.append([override])
            continue
        options = parsed.sweep_string_iterator() if parsed.is_discrete_sweep() else ()
        axes.append([f"{parsed.get_key_element()}={option}" for option in options] or [override])
    return [list(job) for job in product(*axes)]


def class_of(kind: str, node: Config) -> type:
    """The class that a config node names."""
    source = installed().find(kind, str(node.get(CHOICE))).source
    if isinstance(source, Path):
        raise InputError(f"'{CHOICE}' must name a component, and '{node[CHOICE]}' is a preset.")
    return source


def _split(override: str, main: str) -> tuple[str, str]:
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"'{override}' is not an override. Write key=value, such as reader=tfidf.")
    head, dot, rest = key.partition(".")
    return (f"{main}.{MODEL_SHORTCUTS[head]}{dot}{rest}" if head in MODEL_SHORTCUTS else key), text


def _apply(config: Config, key: str, text: str) -> None:
    """Set a value, or put a component in a slot."""
    *parents, name = key.split(".")
    kind, annotation = _locate(config, key)
    parent = reduce(dict.__getitem__, parents, config)
    if kind is None:
        parent[name] = _parse(text, annotation)
    elif kind == "model" and text not in installed().names(kind) and ("/" in text or Path(text).is_dir()):
        parent[name]["id"] = _parse(text, str)
    else:
        chosen = _hydra("component", [f"+{kind}={_checked_choice(kind, key, text)}"])[kind]
        # A model's preset says only which checkpoint, so how the component runs it stays.
        parent[name] = parent[name] | chosen if kind == "model" else chosen


def _locate(config: Config, key: str) -> tuple[str | None, Any]:
    """The kind of component that `key` chooses, if it chooses one, and the type of its value."""
    top, *path = key.split(".")
    kind = top if installed().names(top) else None
    if top not in config:
        if kind:
            raise InputError(f"There is no {kind} here for {key} to change. Choose one first, with {kind}=NAME.")
        raise unknown("setting", top, [*config, *MODEL_SHORTCUTS])
    node, annotation, where = config[top], Any, top
    if top == "evaluator":
        if path[0] not in node or len(path) == 1:
            raise InputError(f"{key} is no setting. Write evaluator.NAME.SETTING, with NAME one of: {', '.join(node)}.")
        node, where = node[path[0]], f"{top}.{path.pop(0)}"
    field: Field[Any] | None = None
    for name in path:
        if not kind:
            raise InputError(f"{where} is a single value, so there is no {key}.")
        cls = field.metadata["inline"] if field and "inline" in field.metadata else class_of(kind, node)
        field = settings_of(cls).get(name)
        if field is None and name == "model":
            raise InputError(f"{where}={node[CHOICE]} uses no model. Choose a {kind} that does, or leave that out.")
        if field is None:
            raise unknown(f"{where} setting", name, settings_of(cls))
        kind, annotation = field.metadata.get("kind"), get_type_hints(cls)[name]
        node, where = node[name], f"{where}.{name}"
    return kind, annotation


def _checked_choice(kind: str, key: str, text: str) -> str:
    """The name of a component or preset, or a list of evaluators, once each is known to exist."""
    if "," in text and kind != "evaluator":
        raise InputError(f"{key}={text} names several. Choose one, or sweep over them with `narrkit eval -m`.")
    try:
        names = [installed().resolve(kind, name.strip()) for name in text.strip("[]").split(",")]
    except InputError as error:
        others = " Give any other model as its hub name (owner/name), its folder, or with model.id=."
        raise InputError(f"{error}{others if kind == 'model' else ''}") from None
    return f"[{','.join(names)}]" if kind == "evaluator" else names[0]


def _parse(text: str, annotation: Any) -> Any:
    """A value in Hydra's grammar. Text that is not quoted is taken as typed, with its commas, braces and accents."""
    if annotation in (str, str | None) and text != "null" and not re.fullmatch(r"""(['"]).*\1""", text, re.DOTALL):
        return text
    try:
        parsed = OverridesParser.create().parse_override(f"value={text}")
    except HydraException:
        return text
    return text if parsed.is_sweep_override() else parsed.value()


def config_loader() -> ConfigLoaderImpl:
    """A loader of our own, since hydra.compose fails inside a program that uses Hydra itself."""
    if not version.getbase():
        version.setbase("1.3")
    registry = installed()
    for entry in registry:
        if isinstance(entry.source, type) and _stored.get((entry.kind, entry.name)) is not entry.source:
            _store(entry.kind, entry.name, entry.source)
    search_path = create_config_search_path(None)
    for folder in registry.config_dirs:
        search_path.prepend("narrkit", f"file://{folder}")
    return ConfigLoaderImpl(search_path)


def _store(kind: str, name: str, cls: type) -> None:
    _stored[kind, name] = cls
    try:
        ConfigStore.instance().store(name, node_for(name, cls), kind, f"{kind}.{name}" if kind == "evaluator" else None)
    except Exception as error:  # one plugin's mistake must not stop the commands that do not use it
        log.warning("%s=%s has a default that YAML cannot hold: %s.", kind, name, first_line(error))


def _hydra(command: str, overrides: list[str]) -> Config:
    try:
        composed = config_loader().load_configuration(command, overrides, RunMode.RUN, from_shell=False)
    except (HydraException, OmegaConfBaseException) as error:
        if unused := re.match(r"Could not override '(\w+)'\. No match", str(error)):
            raise InputError(
                f"This command has no {unused[1]} to choose. `narrkit config` shows what it has."
            ) from None
        raise InputError(f"The settings cannot be composed: {first_line(error)}.") from error
    config = cast(Config, OmegaConf.to_container(composed, resolve=False))
    del config["hydra"]
    return config
