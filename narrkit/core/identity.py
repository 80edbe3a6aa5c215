"""Says which fields of a record make it the same item, so that a stored data hash outlives a new field."""

import json
from dataclasses import asdict
from typing import Any

from narrkit.core.records import Ending, Narrative, Question

# Never change these: every stored run and folder of examples has a hash of them.
_ALWAYS_HASHED: dict[type, tuple[str, ...]] = {
    Question: ("text", "passage", "id", "story_id", "references", "slices"),
    Ending: ("text", "seed", "id"),
    Narrative: ("text", "parallel", "id", "story_id"),
}
# A later field goes here if it can change a prediction. Items that leave it empty keep their hash.
_HASHED_WHEN_SET: dict[type, tuple[str, ...]] = {Question: ("choices",)}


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
