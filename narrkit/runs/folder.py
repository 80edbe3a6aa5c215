"""The files of a run, and the only code that reads or writes them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from narrkit.core.errors import InputError, first_line, unknown
from narrkit.core.records import Candidate, Step, Story
from narrkit.core.storage import Manifest, as_lines, replace_file
from narrkit.documents.text import read_text

RESULTS = Manifest("results.json", version=1, command="eval")

Line = dict[str, Any]
"""One line of predictions.jsonl."""


@dataclass(frozen=True, init=False)
class Run:
    """A run folder, read on demand."""

    path: Path

    def __init__(self, path: str | Path) -> None:
        object.__setattr__(self, "path", Path(path))

    @cached_property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        return RESULTS.read(self.path)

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

    def require_metric(self, metric: str) -> str:
        if metric not in self.metrics:
            raise unknown(f"metric of {self.path}:", metric, self.metrics)
        return metric

    @property
    def main_metric(self) -> str | None:
        return "rougeL" if "rougeL" in self.metrics else next(iter(self.metrics), None)

    def require_complete(self) -> None:
        if (status := self.results["status"]) != "complete":
            raise InputError(f"{self.path} is not complete (it is {status}). Run its command again to finish it.")
        if len(self.predictions()) != self.results["n"]:
            raise InputError(
                f"{self.path}/predictions.jsonl lacks some of its {self.results['n']} lines. Run it again."
            )


def open_runs(runs: Iterable[Run | str | Path]) -> list[Run]:
    """The runs, once each is known to be complete."""
    opened = [run if isinstance(run, Run) else Run(run) for run in runs]
    for run in opened:
        run.require_complete()
    return opened


def labels_of(runs: Sequence[Run]) -> list[str]:
    """What to call each run in a table: as much of the end of its path as tells it from the others."""
    paths = [run.path.resolve().parts for run in runs]
    if len(set(paths)) < len(paths):
        raise InputError("A run is given twice. Name each once.")
    depth = next(depth for depth in count(1) if len({parts[-depth:] for parts in paths}) == len(paths))
    return ["/".join(parts[-depth:]) for parts in paths]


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
        replace_file(self.path / "config.yaml", yaml.safe_dump(dict(config), sort_keys=False, allow_unicode=True))
        replace_file(
            self.path / "passages.jsonl", as_lines({"id": key, "text": text} for key, text in passages.items())
        )
        # Rewriting drops a last line that was half written.
        replace_file(self.path / "predictions.jsonl", as_lines(Run(self.path).predictions()))

    def append(self, lines: Iterable[Line]) -> None:
        with (self.path / "predictions.jsonl").open("a", encoding="utf-8") as stream:
            stream.write(as_lines(lines))

    def report(self, results: Mapping[str, Any]) -> None:
        RESULTS.write(self.path, results)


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
