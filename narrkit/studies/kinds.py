"""The kinds of study. Each is a module with `check`, `lay_out`, `decode`, `vet` and `score`."""

from typing import Any

from narrkit.core.errors import unknown
from narrkit.studies import entropy, likert, pairwise

_KINDS = {"entropy": entropy, "pairwise": pairwise, "likert": likert}


def study_kind(name: str) -> Any:
    if name not in _KINDS:
        raise unknown("kind of study", name, _KINDS)
    return _KINDS[name]
