"""The files of a run, and the only code that reads or writes them."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from narrkit.core.errors import InputError, first_line, unknown
from narrkit.core.progress import log
from narrkit.core.records import Candidate, Step, Story
from narrkit.core.storage import Manifest, as_lines, digest, replace_file
from narrkit.documents.text import read_text
from narrkit.export.tables import as_dataframe, as_html, as_typed, interval
from narrkit.runs.migration import migrate_results

RESULTS = Manifest("results.json", version=1, command="eval", migrate=migrate_results)

Line = dict[str, Any]
"""One line of predictions.jsonl."""

UNFINISHED = "it has not finished"
_MAIN_METRICS = ("accuracy", "rougeL")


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

    @property
    def main_metric(self) -> str | None:
        """Accuracy or ROUGE-L if it has them, and otherwise its first metric."""
        for metric in (*_MAIN_METRICS, *self.metrics):
            if metric in self.metrics:
                return metric
        return None

    @property
    def failed(self) -> int:
        """How many of its items failed, and were scored as empty."""
        return self.results.get("failed", 0)

    def higher_is_better(self, metric: str) -> bool | None:
        """None for a metric that has no direction, such as a length."""
        direction = self.results["directions"].get(metric)
        return None if direction is None else direction == "higher"

    def config(self) -> dict[str, Any]:
        """What config.yaml holds."""
        return read_config(self.path / "config.yaml")

    @property
    def settings(self) -> dict[str, Any]:
        """The part of its config that its scores depend on. Before 0.3, results.json did not hold it."""
        return self.results.get("settings") or {key: node for key, node in self.config().items() if key != "data"}

    @property
    def data_hash(self) -> str:
        """A hash of its items. Runs on the same items have the same one."""
        return self.results["provenance"]["data_hash"]

    @property
    def has_predictions(self) -> bool:
        """A run may be shared as its results.json alone, since the other files hold the dataset's text."""
        return (self.path / "predictions.jsonl").is_file()

    def predictions(self) -> list[Line]:
        """The lines of predictions.jsonl, one for each item."""
        return read_lines(self.path / "predictions.jsonl")

    def passages(self) -> dict[str, str]:
        """The text of each passage, by the `passage_id` that the predictions name."""
        return {line["id"]: line["text"] for line in read_lines(self.path / "passages.jsonl")}

    def stories(self) -> list[Story]:
        """The stories of a generator's run."""
        return [story_in(line) for line in self.predictions()]

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each item, and a column for each slice and each score."""
        return as_dataframe([_flat_record(line) for line in self.predictions()])

    def _repr_html_(self) -> str:
        rows = []
        for metric, found in self.metrics.items():
            rows.append([metric, f"{found['value']:.2f}", interval(found["low"], found["high"]), str(self.failed)])
        return as_html([str(self.path), "value", "95% interval", "failed items"], rows)

    def require_metric(self, metric: str) -> str:
        if metric not in self.metrics:
            raise unknown(f"metric of {self.path}:", metric, self.metrics)
        return metric

    def require_complete(self) -> None:
        status = self.results["status"]
        if status != "complete":
            raise InputError(f"{self.path} is not complete (it is {status}). Run its command again to finish it.")
        if len(self.predictions()) != self.results["n"]:
            raise InputError(
                f"{self.path}/predictions.jsonl lacks some of its {self.results['n']} lines. Run it again."
            )


def story_in(line: Line) -> Story:
    steps, plan = _steps_in(line["steps"]), _steps_in(line.get("plan", []))
    runners_up = tuple(map(story_in, line.get("runners_up", ())))
    return Story(line["ending"], line["text"], steps, plan, line.get("finished", True), line.get("score"), runners_up)


def _steps_in(stored: list[Line]) -> tuple[Step, ...]:
    steps = []
    for step in stored:
        candidates = tuple(Candidate(**candidate) for candidate in step["candidates"])
        steps.append(Step(step["text"], step["question"], candidates))
    return tuple(steps)


def _flat_record(line: Line) -> dict[str, Any]:
    record = {key: value for key, value in line.items() if key not in ("slices", "scores", "statistics")}
    record |= line["scores"]
    for name, group in line["slices"].items():
        record[f"slice.{name}" if name in record else name] = group
    return record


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
        self._predictions = path / "predictions.jsonl"
        self._item_scores = path / ".scores.jsonl"  # a checkpoint, deleted once every item is scored

    def start(self, config: Mapping[str, Any], passages: Mapping[str, str]) -> None:
        replace_file(self.path / "config.yaml", yaml.safe_dump(dict(config), sort_keys=False, allow_unicode=True))
        records = [{"id": key, "text": text} for key, text in passages.items()]
        replace_file(self.path / "passages.jsonl", as_lines(records))
        for file in (self._predictions, self._item_scores):  # rewriting drops a half-written last line
            replace_file(file, as_lines(read_lines(file)))

    def report(self, results: Mapping[str, Any]) -> None:
        RESULTS.write(self.path, results)

    def append_predictions(self, lines: Iterable[Line]) -> None:
        append_lines(self._predictions, [line | {"scores": {}} for line in lines])

    def replace_predictions(self, lines: Iterable[Line]) -> None:
        replace_file(self._predictions, as_lines(lines))

    def item_scores(self) -> list[dict[str, Any]]:
        return read_lines(self._item_scores)

    def append_item_scores(self, scores: Iterable[Mapping[str, Any]]) -> None:
        append_lines(self._item_scores, scores)

    def discard_item_scores(self) -> None:
        self._item_scores.unlink(missing_ok=True)


def append_lines(file: Path, records: Iterable[Mapping[str, Any]]) -> None:
    with file.open("a", encoding="utf-8") as stream:
        stream.write(as_lines(records))


def read_lines(file: Path) -> list[Line]:
    """The records of a file that is appended to, without a last line that was only half written."""
    if not file.exists():
        return []
    *whole, _unfinished = file.read_bytes().split(b"\n")
    try:
        return [json.loads(line) for line in whole]
    except ValueError as error:
        raise InputError(f"{file} is damaged ({error}). Run it again with another --out.") from error


# Several runs


@dataclass(frozen=True)
class FailedJob:
    """A job of a sweep that left no complete run."""

    label: str
    error: str


def open_runs(runs: Iterable[Run | str | Path]) -> list[Run]:
    """The runs, once each is known to be complete. A sweep's folder stands for its complete runs."""
    opened = []
    for given in runs:
        if is_sweep(given):
            opened += _complete_runs_in(Path(str(given)))
        else:
            opened.append(given if isinstance(given, Run) else Run(given))
    for run in opened:
        run.require_complete()
    return opened


def is_sweep(given: Run | str | Path) -> bool:
    """Whether it is a folder of runs, and no run itself."""
    if isinstance(given, Run) or RESULTS.is_in(Path(given)):
        return False
    return (Path(given) / "summary.csv").is_file() or bool(runs_below(Path(given)))


def runs_below(folder: Path) -> list[Run]:
    # An evaluation's job is a run, and a training's job holds its runs.
    files = [*folder.glob(f"[!.]*/{RESULTS.name}"), *folder.glob(f"[!.]*/[!.]*/{RESULTS.name}")]
    return [Run(file.parent) for file in sorted(files)]


def _complete_runs_in(folder: Path) -> list[Run]:
    for job in failed_jobs(folder):
        log.warning("%s is not complete, so it is left out: %s.", folder / job.label, job.error)
    complete = [run for run in runs_below(folder) if run.results["status"] == "complete"]
    if not complete:
        raise InputError(
            f"{folder} holds no complete run. Run its command again to finish it; a training needs --eval-data."
        )
    return complete


def failed_jobs(folder: Path) -> list[FailedJob]:
    """The jobs of a sweep that failed or have not finished, also those that never began a run."""
    errors = {}
    summary = folder / "summary.csv"
    if summary.is_file():
        for row in csv.DictReader(io.StringIO(summary.read_text(encoding="utf-8-sig"))):
            if row.get("run") and row.get("status") != "complete":
                errors[as_typed(row["run"])] = as_typed(row.get("error") or UNFINISHED)
    for run in runs_below(folder):
        label = run.path.relative_to(folder).as_posix()
        if run.results["status"] == "complete":
            errors.pop(label, None)
        else:
            errors.setdefault(label, run.results.get("error", UNFINISHED))
    return [FailedJob(label, error) for label, error in errors.items()]


def labels_of(runs: Sequence[Run]) -> list[str]:
    """What to call each run in a table: as much of the end of its path as tells it from the others."""
    paths = [run.path.resolve() for run in runs]
    if len(set(paths)) < len(paths):
        raise InputError("A run is given twice. Name each once.")
    names = [_naming_parts(path) for path in paths]
    for depth in range(1, max(map(len, names), default=0) + 1):
        labels = ["/".join(parts[-depth:]) for parts in names]
        if len(set(labels)) == len(labels):
            return labels
    return [str(path) for path in paths]


def _naming_parts(path: Path) -> tuple[str, ...]:
    """The parts of a run's path. A trained model's run goes by the model's name."""
    if not (path.parent / "training.json").is_file():
        return path.parts
    name = path.parent.name if path.name == "eval" else f"{path.parent.name}/{path.name}"
    return (*path.parent.parent.parts, name)


def group_by_items(runs: Iterable[Run]) -> list[list[Run]]:
    """The runs in groups that were made on the same items, and can therefore be compared."""
    runs = list(runs)
    items_by_hash = {}  # the hash also covers slices and the order of options, so two may be of the same items
    for run in runs:
        if run.has_predictions and run.data_hash not in items_by_hash:
            items_by_hash[run.data_hash] = digest("".join(sorted(map(item_in, run.predictions()))))
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(items_by_hash.get(run.data_hash, run.data_hash), []).append(run)
    return list(groups.values())


def item_in(line: Line, with_passage: bool = True) -> str:
    """All that two lines share if they are about the same item. The order of its options is left free."""
    fields = [line.get(key) for key in ("id", "story_id", "question", "references", "ending")]
    passage = line.get("passage_id") if with_passage else None
    return json.dumps([*fields, passage, sorted(line.get("choices", []))])
