"""Decides whether stored work can be resumed: the hash of its items, and the versions that began it."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from narrkit.core.errors import OutputExistsError
from narrkit.core.records import Ending, Narrative, Question

# Never change these: every stored run and folder of examples has a hash of them.
_ALWAYS_HASHED: dict[type, tuple[str, ...]] = {
    Question: ("text", "passage", "id", "story_id", "references", "slices"),
    Ending: ("text", "seed", "id"),
    Narrative: ("text", "parallel", "id", "story_id"),
}
# A later field goes here if it can change a prediction or a score. Items that leave it empty keep their hash.
_HASHED_WHEN_SET: dict[type, tuple[str, ...]] = {Question: ("choices",), Ending: ("references",)}


def identity_of(record: Any) -> str:
    """The text that stands for a record in a data hash."""
    kind = next((kind for kind in _ALWAYS_HASHED if isinstance(record, kind)), None)
    if kind is None:  # a plugin's own kind of record
        return json.dumps(asdict(record), sort_keys=True)
    fields = {name: getattr(record, name) for name in _ALWAYS_HASHED[kind]}
    for name in _HASHED_WHEN_SET.get(kind, ()):
        if getattr(record, name):
            fields[name] = getattr(record, name)
    return json.dumps(fields, sort_keys=True)


def require_same_versions(folder: Path, stored: Mapping[str, str], now: Mapping[str, str]) -> None:
    """Refuse to resume work that another version of narrkit or of a plugin began, since its method may differ."""
    for name, version in now.items():
        if stored.get(name) != version:
            raise OutputExistsError(
                f"{folder} was begun with {name} {stored.get(name, 'of another version')}, and {version} is installed. "
                "Only the same version can resume it. Install that one, or give --out another folder."
            )
