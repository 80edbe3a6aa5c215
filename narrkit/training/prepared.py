"""A folder of prepared examples."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.records import Example
from narrkit.core.storage import Manifest

MANIFEST = Manifest("prepared.json", version=1, command="prepare")
SPLITS = ("train", "validation")


@dataclass(frozen=True)
class Prepared:
    """Training examples on disk, split by story."""

    path: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """What prepared.json holds: the settings, the data's hash, and the counts of what was kept and dropped."""
        return MANIFEST.read(self.path)

    def examples(self, split: str) -> Iterator[Example]:
        if self.manifest["status"] != "complete":
            raise InputError(f"{self.path} is not complete. Run its `narrkit prepare` command again to finish it.")
        with (self.path / f"{split}.jsonl").open(encoding="utf-8") as stream:
            yield from (Example(**json.loads(line)) for line in stream)
