"""Trains a model on prepared examples, or on a corpus that it prepares first."""

import gc
import json
import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from narrkit.config.job import Job, with_later_settings
from narrkit.core.errors import InputError, require_data
from narrkit.core.progress import log
from narrkit.core.storage import Manifest, digest, occupied, replace_file
from narrkit.documents.sheets import as_csv
from narrkit.models import memory
from narrkit.models.checkpoint import TRAINING_RECORD
from narrkit.training.prepare import prepare_job
from narrkit.training.prepared import MANIFEST, Prepared
from narrkit.training.processes import is_main_process, main_process_first

RECORD = Manifest(TRAINING_RECORD, version=1, command="train")


def train(
    data: str | Path | Sequence[str | Path],
    *overrides: str,
    out: str | Path,
    split: str | None = None,
    **settings: object,
) -> Path:
    """Train into `out`, which is then a model's folder. The same call again goes on from the last checkpoint.

    `data` is one or more folders that `prepare` wrote or, with an `objective`, one or more corpora.
    """
    return train_job(Job.compose("train", overrides, settings), as_paths(data), split, Path(out))


def as_paths(data: str | Path | Sequence[str | Path]) -> list[Path]:
    return [Path(data)] if isinstance(data, str | Path) else list(map(Path, data))


def train_job(job: Job, paths: Sequence[Path], split: str | None, folder: Path, shared: Path | None = None) -> Path:
    """`shared` is where a sweep's jobs keep the examples that several of them train on."""
    check_sources(job, paths)
    job.components["trainer"].check()
    memory.release()
    with RECORD.holding(folder) if is_main_process() else nullcontext():
        with main_process_first():
            sources, record = _begin(job, paths, split, folder, shared)
        if record is None:
            log.info("%s already holds this model.", folder)
            return folder
        training, held_out = (
            [one for source in sources for one in source.examples(part)] for part in ("train", "validation")
        )
        if not training and not held_out:
            raise InputError("There are no examples to train on. See why with `narrkit prepare`.")

        from narrkit.training.loop import fit

        # A corpus of a few stories can fall wholly in the validation split.
        outcome = fit(job.components["trainer"], training or held_out, held_out if training else [], folder, job.seed)
        gc.collect()  # the trainer holds its model in a cycle
        if is_main_process():
            replace_file(folder / "loss.csv", as_csv(outcome.pop("losses")))
            versions = {name: version(name) for name in ("narrkit", "torch", "transformers", "peft")}
            RECORD.write(folder, record | outcome | {"status": "complete", "versions": versions})
            shutil.rmtree(folder / "checkpoints", ignore_errors=True)
    return folder


def _begin(
    job: Job, paths: Sequence[Path], split: str | None, folder: Path, shared: Path | None
) -> tuple[list[Prepared], dict[str, Any] | None]:
    """The examples, prepared if need be, and the record of this training unless it is complete already."""
    record: dict[str, Any] = {
        "config": job.config(),
        "base_revision": job.components["trainer"].base.checkpoint.revision,
    }
    earlier = RECORD.read(folder) if RECORD.is_in(folder) else {}
    if earlier:
        earlier["config"] = with_later_settings(earlier["config"])
        _require_same(folder, earlier, record)
    else:
        RECORD.write(folder, record | {"status": "preparing"})
    sources = [_examples(job, path, split, folder, shared, number) for number, path in enumerate(paths, start=1)]
    record |= {"objective": _objective(sources), "data": [_origin(source) for source in sources]}
    _require_same(folder, earlier, record)
    if earlier.get("status") == "complete":
        return sources, None
    if is_main_process():
        RECORD.write(folder, record | {"status": "running"})
    return sources, record


def check_sources(job: Job, paths: Sequence[Path]) -> None:
    objective = job.config().get("objective")
    for path in paths:
        require_data(path)
        if not objective and not MANIFEST.is_in(path):
            raise InputError(f"{path} holds no prepared examples. Add an objective, such as objective=supervised.")
        if (
            objective
            and MANIFEST.is_in(path)
            and with_later_settings(MANIFEST.read(path)["config"])["objective"] != objective
        ):
            raise InputError(f"{path} was prepared with other objective settings. Leave them out, or give the corpus.")


def _examples(job: Job, path: Path, split: str | None, folder: Path, shared: Path | None, number: int) -> Prepared:
    if MANIFEST.is_in(path):
        return Prepared(path)
    preparing = replace(job, components={kind: job.components[kind] for kind in ("objective", "dataset")})
    if shared is None:
        out = folder / f"examples-{number}"
        return prepare_job(preparing, path, split, None, out, None) if is_main_process() else Prepared(out)
    name = f"{digest(json.dumps(preparing.config(), sort_keys=True))[:8]}-{number}"
    with FileLock(shared / f".{name}.lock"):  # the first job to need them prepares them, and the others wait
        return prepare_job(preparing, path, split, None, shared / name, None)


def _objective(sources: Sequence[Prepared]) -> dict[str, Any]:
    """The first source's objective, whose input format a reader will then use."""
    first, *others = (source.manifest["config"]["objective"] for source in sources)
    if any(other.get(key) != first.get(key) for other in others for key in ("template", "mask")):
        raise InputError(
            "The folders of examples have different templates, and a model is read with one. Prepare them alike."
        )
    return first


def _origin(source: Prepared) -> dict[str, Any]:
    return {key: source.manifest[key] for key in ("data", "split", "data_hash", "items", "examples", "config")}


def _require_same(folder: Path, earlier: dict[str, Any], record: dict[str, Any]) -> None:
    before, now = map(_identity, (earlier, record))
    if any(before.get(key, value) != value for key, value in now.items()):
        raise occupied(folder, before, now)


def _identity(record: dict[str, Any]) -> dict[str, Any]:
    identity = record.get("config", {}) | {key: record[key] for key in ["base_revision"] if key in record}
    for number, source in enumerate(record.get("data", []), start=1):
        identity[f"data {number}"] = {"data_hash": source["data_hash"], **with_later_settings(source["config"])}
    return identity | ({"the number of --data": len(record["data"])} if "data" in record else {})
