"""Writes a job's settings as YAML, with the help for each in a comment."""

import ast
import dataclasses
import inspect
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin, get_type_hints

import yaml

from narrkit.config.build import describe
from narrkit.config.job import Job
from narrkit.config.schema import CHOICE
from narrkit.registry.entries import summary_of


def explained(job: Job) -> str:
    lines = [line for kind, component in job.components.items() for line in _nested(kind, component)]
    if job.evaluators:
        lines += ["evaluator:", *(f"  {line}" for name, one in job.evaluators.items() for line in _nested(name, one))]
    return "\n".join([*lines, f"seed: {job.seed}"])


def _nested(key: str, component: Any) -> Iterator[str]:
    yield f"{key}:"
    notes = _help(type(component)) | {CHOICE: summary_of(type(component))}
    for name, value in describe(component).items():
        if note := notes.get(name):
            yield from textwrap.wrap(note, 100, initial_indent="  # ", subsequent_indent="  # ")
        if dataclasses.is_dataclass(part := getattr(component, name, None)):
            yield from (f"  {line}" for line in _nested(name, part))
        else:
            yield textwrap.indent(yaml.safe_dump({name: value}, sort_keys=False, allow_unicode=True), "  ").rstrip("\n")


def _help(cls: type) -> dict[str, str]:
    """The docstring under each field, and its choices if it has a few."""
    notes = {name: note for base in reversed(cls.__mro__) for name, note in _field_docstrings(base)}
    for name, annotation in get_type_hints(cls).items():
        if get_origin(annotation) is Literal:
            notes[name] = f"{notes.get(name, '')} One of: {', '.join(map(str, get_args(annotation)))}.".strip()
    return notes


def _field_docstrings(cls: type) -> Iterator[tuple[str, str]]:
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    except (OSError, TypeError, SyntaxError):  # a class that was typed into a notebook has no source
        return
    for statement, following in pairwise(getattr(definition, "body", [])):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(note))):
                yield name, " ".join(note.split())
