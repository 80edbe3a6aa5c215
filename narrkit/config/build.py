"""Builds components from plain config data, and describes them as such."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from narrkit.config.compose import MODEL_SHORTCUTS, class_of, compose
from narrkit.config.schema import CHOICE, Config, settings_of
from narrkit.core.errors import InputError, unknown
from narrkit.core.interfaces import Component
from narrkit.registry.entries import installed

C = TypeVar("C", bound=Component)


def load(kind: type[C], name: str, /, *overrides: str, **settings: object) -> C:
    """Build a component or preset by name: `load(Reader, "prompt", model="flan-t5-small", max_tokens=20)`."""
    return load_kind(kind.KIND, name, [*overrides, *as_overrides(settings)])


def load_kind(key: str, name: str, given: Sequence[str]) -> Any:
    name = installed().resolve(key, name)
    prefix = f"{key}.{name}" if key == "evaluator" else key
    given = [text if text.partition("=")[0] in MODEL_SHORTCUTS else f"{prefix}.{text}" for text in given]
    node = compose("component", [f"+{key}={name}", *given], main=prefix)[key]
    # An evaluator stands under its class's name, also when a preset chose it.
    return build(key, next(iter(node.values())) if key == "evaluator" else node, key)


def slot(kind: type[C], name: str) -> C:
    """A field that holds another component, `name` unless an override chooses otherwise."""
    return dataclasses.field(default_factory=lambda: load(kind, name), metadata={"kind": kind.KIND, "choice": name})


def as_overrides(settings: dict[str, object]) -> list[str]:
    """Keyword arguments as the overrides that they stand for."""
    return [f"{key}={'null' if value is None else value}" for key, value in settings.items()]


def build(kind: str, node: Config, where: str) -> Any:
    """The component that `node` describes. `where` is its path in the config, for messages."""
    if not isinstance(node, dict):
        raise InputError(f"{where} must be a {kind}'s settings, not {node!r}.")
    return construct(class_of(kind, node), {key: value for key, value in node.items() if key != CHOICE}, where)


def construct(cls: type, node: Config, where: str, /, **arguments: Any) -> Any:
    """An instance with the node's settings, and any `arguments` that are built already."""
    known, annotations = settings_of(cls), get_type_hints(cls, include_extras=True)
    for name, value in node.items():
        if name not in known:
            raise unknown(f"{where} setting", name, known)
        metadata, path = known[name].metadata, f"{where}.{name}"
        if "inline" in metadata:
            arguments[name] = construct(metadata["inline"], validate(Config, value, path), path)
        elif "kind" in metadata:
            arguments[name] = build(metadata["kind"], value, path)
        else:
            arguments[name] = validate(annotations[name], value, path)
    return cls(**arguments)


def validate(annotation: Any, value: object, where: str) -> Any:
    """The value as the annotated type, within any bounds that the annotation sets."""
    if value == "???":
        raise InputError(f"{where} has no default. Set it with {where}=VALUE.")
    try:
        return TypeAdapter(annotation).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input should", "It should")
        raise InputError(f"{where}={value} is not allowed. {reason}.") from None


def name_of(component: object) -> str:
    """The name that a component is registered under, or else its class's."""
    entry = installed().entry_of(component)
    return entry.name if entry else type(component).__qualname__


def describe(component: object) -> Config:
    """The config that builds this component again."""
    node: Config = {CHOICE: name_of(component)} if isinstance(component, Component) else {}
    for name, value in _settings(component).items():
        node[name] = describe(value) if _has_settings(value) else to_jsonable_python(value, fallback=repr)
    return node


def parts(component: object) -> Iterator[Any]:
    """Everything nested in a component, innermost first, and then the component."""
    for value in _settings(component).values():
        if _has_settings(value):
            yield from parts(value)
    yield component


def _settings(component: object) -> dict[str, Any]:
    names = settings_of(component) if dataclasses.is_dataclass(component) else ()
    return {name: getattr(component, name) for name in names}


def _has_settings(value: object) -> bool:
    return isinstance(value, Component) or dataclasses.is_dataclass(value)
