"""Trains a model on prepared examples, or on a corpus that it prepares first."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from narrkit.config.job import Job
from narrkit.errors import InputError
from narrkit.files.output import Manifest, occupied, replace_file
from narrkit.files.sheets import as_csv
from narrkit.models.checkpoint import TRAINING_RECORD
from narrkit.progress import log
from narrkit.training.prepare import prepare_job
from narrkit.training.prepared import MANIFEST, Prepared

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
    job, folder = Job.compose("train", overrides, settings), Path(out)
    paths = [Path(data)] if isinstance(data, str | Path) else list(map(Path, data))
    _check_sources(job, paths)
    trainer = job.components["trainer"]
    trainer.check()
    record: dict[str, Any] = {"config": job.config(), "base_revision": trainer.base.checkpoint.revision}
    with RECORD.holding(folder):
        earlier = RECORD.read(folder) if RECORD.is_in(folder) else {}
        _require_same(folder, earlier, record)
        if not earlier:
            RECORD.write(folder, record | {"status": "preparing"})
        sources = [_examples(job, path, split, folder / f"examples-{number}") for number, path in enumerate(paths, 1)]
        record |= {"objective": _objective(sources), "data": [_origin(source) for source in sources]}
        _require_same(folder, earlier, record)
        if earlier.get("status") == "complete":
            log.info("%s already holds this model.", folder)
            return folder
        training, held_out = (
            [one for source in sources for one in source.examples(part)] for part in ("train", "validation")
        )
        if not training and not held_out:
            raise InputError("There are no examples to train on. See why with `narrkit prepare`.")
        RECORD.write(folder, record | {"status": "running"})

        from narrkit.training.loop import fit

        # A corpus of a few stories can fall wholly in the validation split.
        outcome = fit(trainer, training or held_out, held_out if training else [], folder, job.seed)
        replace_file(folder / "loss.csv", as_csv(outcome.pop("losses")))
        versions = {name: version(name) for name in ("narrkit", "torch", "transformers", "peft")}
        RECORD.write(folder, record | outcome | {"status": "complete", "versions": versions})
        shutil.rmtree(folder / "checkpoints", ignore_errors=True)
    return folder


def _check_sources(job: Job, paths: Sequence[Path]) -> None:
    objective = job.config().get("objective")
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check --data.")
        if not objective and not MANIFEST.is_in(path):
            raise InputError(f"{path} holds no prepared examples. Add an objective, such as objective=supervised.")
        if objective and MANIFEST.is_in(path) and MANIFEST.read(path)["config"]["objective"] != objective:
            raise InputError(f"{path} was prepared with other objective settings. Leave them out, or give the corpus.")


def _examples(job: Job, path: Path, split: str | None, out: Path) -> Prepared:
    if MANIFEST.is_in(path):
        return Prepared(path)
    preparing = replace(job, components={kind: job.components[kind] for kind in ("objective", "dataset")})
    return prepare_job(preparing, path, split, None, out, None)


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
    if any(earlier.get(key, value) != value for key, value in record.items()):
        before, now = (
            one["config"] | {"base_revision": one["base_revision"], "data": _hashes(one)} for one in (earlier, record)
        )
        raise occupied(folder, before, now)


def _hashes(record: dict[str, Any]) -> list[str]:
    return [source["data_hash"] for source in record.get("data", [])]
