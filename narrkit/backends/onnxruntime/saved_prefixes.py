"""Keeps the KV cache of few-shot examples on disk, so that a new process need not prefill them again."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy

from narrkit.core.storage import digest, replace_file
from narrkit.models.devices import cache_folder

MAX_BYTES = 1_000_000_000


@dataclass(frozen=True)
class SavedPrefixes:
    """One model's chunks of keys and values. All models share `MAX_BYTES`, and the least recently used go first."""

    model: str
    """Everything besides the tokens that the keys and values depend on."""

    def load(self, name: str) -> Any:
        """The chunk, or None if it is missing or damaged. An .npz file has a checksum."""
        file = self._file(name)
        with suppress(OSError, ValueError, EOFError, BadZipFile):
            with file.open("rb") as stream:
                chunk = numpy.load(stream)["chunk"]
            with suppress(OSError):
                file.touch()
            return chunk
        return None

    def save(self, name: str, chunk: Any) -> None:
        file, content = self._file(name), io.BytesIO()
        numpy.savez(content, chunk=chunk)
        with suppress(OSError):  # a cache that cannot be written costs only time
            file.parent.mkdir(parents=True, exist_ok=True)
            replace_file(file, content.getvalue())
            _evict(file.parent)

    def _file(self, name: str) -> Path:
        return cache_folder() / "prefixes" / f"{digest(f'{self.model}|{name}')}.npz"


def _evict(folder: Path) -> None:
    total = 0
    for file in sorted(folder.glob("*.npz"), key=lambda file: -file.stat().st_mtime_ns):
        total += file.stat().st_size
        if total > MAX_BYTES:
            file.unlink()
