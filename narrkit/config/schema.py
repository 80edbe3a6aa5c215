"""Derives a component's Hydra schema from its dataclass, so that each default is written once."""

import dataclasses
from collections.abc import Mapping
from dataclasses import MISSING, Field, fields
from typing import Any

from pydantic_core import to_jsonable_python

Config = dict[str, Any]

CHOICE = "component"
"""The config key that says which component a node builds."""


def settings_of(cls: Any) -> dict[str, Field[Any]]:
    """The fields of a dataclass that a config may set."""
    return {field.name: field for field in fields(cls) if field.init}


def node_for(name: str, cls: type) -> Config:
    """The config of a component at its defaults, with a defaults list that fills its slots."""
    slots: list[Config] = []
    settings = _defaults(cls, {}, "", slots)
    return {"defaults": ["_self_", *slots], CHOICE: name, **settings}


def _defaults(cls: type, given: Mapping[str, Any], prefix: str, slots: list[Config]) -> Config:
    node = {}
    for name, field in settings_of(cls).items():
        path = prefix + name
        if "inline" in field.metadata:
            node[name] = _defaults(field.metadata["inline"], field.metadata["values"], f"{path}.", slots)
        if "kind" in field.metadata:
            slots.append({f"/{field.metadata['kind']}@{path}": field.metadata["choice"]})
        else:
            node[name] = to_jsonable_python(given[name] if name in given else _default(field))
    return node


def _default(field: Field[Any]) -> Any:
    if field.default_factory is not MISSING:
        return field.default_factory()
    return "???" if field.default is MISSING else field.default


def inline(cls: type, kind: str, **values: Any) -> Any:
    """A field for a nested dataclass of settings, which a preset of `kind` may be merged into."""
    metadata = {"kind": kind, "choice": None, "inline": cls, "values": values}
    return dataclasses.field(default_factory=lambda: cls(**values), metadata=metadata)
