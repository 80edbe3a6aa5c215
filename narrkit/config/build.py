"""Builds components from plain config data, and describes them as such."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from narrkit.config.compose import apply_all, choose
from narrkit.config.overrides import SHORTCUTS, Override
from narrkit.config.schema import CHOICE, NO_DEFAULT, Config, class_of, default_of, settings_of
from narrkit.config.schema import name_of as name_of
from narrkit.core.errors import InputError, unknown
from narrkit.core.interfaces import Component

C = TypeVar("C", bound=Component)


def load(kind: type[C], name: str, /, *overrides: str, **settings: object) -> C:
    """Build a component or preset by name: `load(Reader, "prompt", model="flan-t5-small", max_tokens=20)`."""
    return load_kind(kind.KIND, name, overrides, settings)


def load_kind(kind: str, name: str, overrides: Sequence[str], settings: Mapping[str, object] | None = None) -> Any:
    """Like `load`, with the kind by its name."""
    node = choose(kind, name)
    where = f"evaluator.{node[CHOICE]}" if kind == "evaluator" else kind
    config = {kind: {node[CHOICE]: node} if kind == "evaluator" else node}

    given = [Override.parse(override) for override in overrides]
    given += [Override(key, value) for key, value in (settings or {}).items()]
    apply_all(config, [_below(where, node, override) for override in given])
    return build(kind, node, where)


def _below(where: str, node: Config, override: Override) -> Override:
    """An override of one component, with its full path. The component's own settings come before the shortcuts."""
    first = override.path[0]
    if first not in node and SHORTCUTS.get(first, "").startswith("{main}"):
        return override.in_full(where)
    return replace(override, key=f"{where}.{override.key}")


def slot(kind: type[C], name: str) -> C:
    """A field that holds another component, `name` unless an override chooses otherwise."""
    return dataclasses.field(default_factory=lambda: load(kind, name), metadata={"kind": kind.KIND, "choice": name})


def build(kind: str, node: Any, where: str) -> Any:
    """The component that `node` describes, or is already. `where` is its path in the config, for messages."""
    if isinstance(node, Component):
        return node
    cls = class_of(kind, node, where)
    return construct(cls, {key: value for key, value in node.items() if key != CHOICE}, where)


def construct(cls: type, node: Config, where: str, /, **arguments: Any) -> Any:
    """An instance with the node's settings, and any `arguments` that are built already."""
    fields = settings_of(cls)
    annotations = get_type_hints(cls, include_extras=True)
    for name, field in fields.items():
        if "if_absent" in field.metadata and name not in node:  # the config was saved before the setting existed
            arguments.setdefault(name, field.metadata["if_absent"])
    for name, value in node.items():
        if name not in fields:
            raise unknown(f"{where} setting", name, fields)
        metadata, path = fields[name].metadata, f"{where}.{name}"
        if "inline" in metadata and isinstance(value, metadata["inline"]):
            arguments[name] = value
        elif "inline" in metadata:
            arguments[name] = construct(metadata["inline"], validate(Config, value, path), path)
        elif "kind" in metadata:
            arguments[name] = build(metadata["kind"], value, path)
        elif isinstance(value, str) and value == NO_DEFAULT and default_of(fields[name]) == NO_DEFAULT:
            raise InputError(f"{path} has no default. Set it with {path}=VALUE.")
        else:
            arguments[name] = validate(annotations[name], value, path)
    return cls(**arguments)


def validate(annotation: Any, value: object, where: str) -> Any:
    """The value as the annotated type, within any bounds that the annotation sets."""
    try:
        return TypeAdapter(annotation).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input should", "It should")
        raise InputError(f"{where}={value} is not allowed. {reason}.") from None


def describe(component: object, resolved: bool = False) -> Config:
    """The config that builds this component again. If `resolved`, each model names the precision that it runs in."""
    if resolved and hasattr(component, "resolved"):
        component = component.resolved()
    node: Config = {CHOICE: name_of(component)} if isinstance(component, Component) else {}
    for name, value in _settings(component).items():
        if _has_settings(value):
            node[name] = describe(value, resolved and _is_used(component, name))
        else:
            node[name] = to_jsonable_python(value, fallback=repr)
    return node


def parts(component: object) -> Iterator[Any]:
    """Everything in use inside a component, innermost first, and then the component."""
    for name, value in _settings(component).items():
        if _has_settings(value) and _is_used(component, name):
            yield from parts(value)
    yield component


def _settings(component: object) -> dict[str, Any]:
    names = settings_of(component) if dataclasses.is_dataclass(component) else ()
    return {name: getattr(component, name) for name in names}


def _is_used(component: object, setting: str) -> bool:
    return not isinstance(component, Component) or setting not in component.unused_settings


def _has_settings(value: object) -> bool:
    return isinstance(value, Component) or dataclasses.is_dataclass(value)
