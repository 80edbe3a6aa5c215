"""For plugin authors: the contract that every component keeps, as tests, and a stand-in for a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from narrkit.core.errors import InputError, first_line
from narrkit.core.interfaces import Component
from narrkit.models.ready import check_parts
from narrkit.testing.contracts import Breach, Fixtures, Skipped, clauses_for
from narrkit.testing.stand_ins import stand_in_model

__all__ = ["Finding", "check", "examine", "stand_in_model"]

_SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@dataclass(frozen=True)
class Finding:
    """How a component did on one clause of its contract. `advice` says what to change, or why it was skipped."""

    clause: str
    status: Literal["passed", "failed", "skipped"]

    advice: str = ""


def check(component: Component, *, data: str | Path | None = None, model: str = _SMALL_MODEL) -> None:
    """Raise AssertionError, saying what to change, unless the component keeps its contract.

    A dataset is tried on `data`, and a backend on `model`.
    """
    __tracebackhide__ = True
    if failed := [one for one in examine(component, data=data, model=model) if one.status == "failed"]:
        lines = (f"- {one.clause}: {one.advice}" for one in failed)
        raise AssertionError("\n".join([f"{type(component).__name__} breaks its contract.", *lines]))


def examine(component: Component, *, data: str | Path | None = None, model: str = _SMALL_MODEL) -> list[Finding]:
    """Like `check`, with a finding for every clause."""
    if not isinstance(component, Component):
        raise InputError(f"{component!r} is no component. Give an instance of a subclass of a kind, such as Reader.")
    check_parts(component)
    findings = []
    for name, clause, if_it_raises in clauses_for(component, Fixtures(Path(data) if data else None, model)):
        try:
            clause()
            findings.append(Finding(name, "passed"))
        except Skipped as reason:
            findings.append(Finding(name, "skipped", str(reason)))
        except Breach as breach:
            findings.append(Finding(name, "failed", str(breach)))
        except Exception as error:
            raised = f"It raised {type(error).__name__}: {first_line(error)}. {if_it_raises}"
            findings.append(Finding(name, "failed", raised.strip()))
    return findings
