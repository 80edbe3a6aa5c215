"""The files of a run, and the only code that reads or writes them."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from narrkit.errors import InputError, OccupiedError, first_line
from narrkit.files.text import read_text
from narrkit.records import Candidate, Step, Story

FORMAT_VERSION = 1

Line = dict[str, Any]
"""One line of predictions.jsonl."""

_LOCK = ".lock"


@dataclass(frozen=True)
class Run:
    """A run folder, read on demand."""

    path: Path

    @cached_property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        file = self.path / "results.json"
        if not file.is_file():
            raise InputError(
                f"{self.path} is not a run: it has no results.json. Give the --out folder of `narrkit eval`."
            )
        try:
            results = json.loads(file.read_bytes())
            version = int(results["format_version"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{file} is damaged or was not written by narrkit. Give another folder.") from error
        if version > FORMAT_VERSION:
            raise InputError(f"{self.path} is in run format {version}, which is newer than this narrkit. Upgrade it.")
        return results

    @property
    def metrics(self) -> dict[str, dict[str, float]]:
        """Each metric's `value`, and the `low` and `high` of its 95% interval."""
        return self.results["metrics"]

    def config(self) -> dict[str, Any]:
        return read_config(self.path / "config.yaml")

    def predictions(self) -> list[Line]:
        return _read_lines(self.path / "predictions.jsonl")

    def passages(self) -> dict[str, str]:
        return {line["id"]: line["text"] for line in _read_lines(self.path / "passages.jsonl")}

    def stories(self) -> list[Story]:
        """The stories of a generator's run."""
        return [Story(line["ending"], line["text"], tuple(map(_step, line["steps"]))) for line in self.predictions()]

    def require_complete(self) -> None:
        if (status := self.results["status"]) != "complete":
            raise InputError(f"{self.path} is not complete (it is {status}). Run its command again to finish it.")
        if len(self.predictions()) != self.results["n"]:
            raise InputError(
                f"{self.path}/predictions.jsonl lacks some of its {self.results['n']} lines. Run it again."
            )


def read_config(file: Path) -> dict[str, Any]:
    """A saved config as plain data, so that someone else's cannot run code or read the environment."""
    try:
        config = yaml.safe_load(read_text(file))
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not plain YAML ({first_line(error)}). Give a run's config.yaml.") from error
    if not isinstance(config, dict):
        raise InputError(f"{file} holds no settings. Give a run's config.yaml.")
    return config


class RunWriter:
    """Writes a run so that, whenever it is stopped, what is on disk can be continued."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def start(self, config: Mapping[str, Any], passages: Mapping[str, str]) -> None:
        self._replace("config.yaml", yaml.safe_dump(dict(config), sort_keys=False, allow_unicode=True))
        self._replace("passages.jsonl", _as_lines({"id": key, "text": text} for key, text in passages.items()))
        # Rewriting drops a last line that was half written.
        self._replace("predictions.jsonl", _as_lines(Run(self.path).predictions()))

    def append(self, lines: Iterable[Line]) -> None:
        with (self.path / "predictions.jsonl").open("a", encoding="utf-8") as stream:
            stream.write(_as_lines(lines))

    def report(self, results: Mapping[str, Any]) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION, **results}, indent=2, ensure_ascii=False)
        self._replace("results.json", text + "\n")

    def _replace(self, name: str, text: str) -> None:
        partial = self.path / f".{name}.partial"
        with partial.open("w", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(self.path / name)


@contextmanager
def writing_to(path: Path) -> Iterator[RunWriter]:
    """Hold a folder that is new, empty or a run already, against any other process."""
    if path.is_file():
        raise OccupiedError(f"{path} is a file. Give --out a folder.")
    if not (path / "results.json").exists() and any(not file.name.startswith(".") for file in path.glob("*")):
        raise OccupiedError(f"{path} holds other files. Give --out a new or empty folder.")
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / _LOCK).acquire(blocking=False)
    except Timeout:
        raise OccupiedError(f"Another process is writing {path}. Wait for it, or give --out another folder.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. Give --out another folder.") from error
    with lock:
        yield RunWriter(path)


def _as_lines(records: Iterable[Mapping[str, Any]]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def _read_lines(file: Path) -> list[Line]:
    if not file.exists():
        return []
    *whole, _unfinished = file.read_bytes().split(b"\n")
    try:
        return [json.loads(line) for line in whole]
    except ValueError as error:
        raise InputError(f"{file} is damaged ({error}). Run it again with another --out.") from error


def _step(saved: Mapping[str, Any]) -> Step:
    return Step(saved["text"], saved["question"], tuple(Candidate(**candidate) for candidate in saved["candidates"]))
