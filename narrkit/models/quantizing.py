"""Chooses int8 for a T5 on a CPU, in the jobs that call it many times for one result."""

from copy import copy
from dataclasses import replace
from typing import Literal, TypeVar

from narrkit.core.interfaces import Component, wrapped_readers
from narrkit.models.model import Model

T5Precision = Literal["int8", "float32"]
C = TypeVar("C", bound=Component)


def with_t5_precision(component: C, precision: T5Precision) -> C:
    """The component, with each T5 in it that is on a CPU with `precision=auto` set to that precision."""
    changes: dict[str, object] = {}
    for name, wrapped in wrapped_readers(component).items():
        if (resolved := with_t5_precision(wrapped, precision)) is not wrapped:
            changes[name] = resolved
    model = getattr(component, "model", None)
    if isinstance(model, Model) and _may_quantize(model, precision):
        changes["model"] = replace(model, precision=precision)
    if changes:
        component = copy(component)  # `replace` would lose what it has set up, such as its few-shot examples
        vars(component).update(changes)
    return component


def _may_quantize(model: Model, precision: T5Precision) -> bool:
    if model.names_precision or model.backend.served:
        return False
    is_t5 = "t5" in model.info.family  # int8 can ruin other families
    return is_t5 and model.chosen_device == "cpu" and replace(model, precision=precision).can(())
