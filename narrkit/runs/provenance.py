"""What a run depended on: in full for the record, and in one line to quote beside a score."""

import json
import os
import platform
import re
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from narrkit.config.build import name_of
from narrkit.config.job import Job
from narrkit.core.identity import identity_of
from narrkit.core.storage import digest
from narrkit.models.ready import models_of
from narrkit.registry.entries import FILE_VERSION, installed

_LIBRARIES = ("narrkit", "torch", "transformers", "ctranslate2", "peft", "spacy", "rouge-score", "numpy")


def provenance(job: Job, items: Sequence[Any]) -> dict[str, Any]:
    entries = filter(None, map(installed().entry_of, job.parts()))
    return {
        "versions": {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}},
        "plugins": {entry.plugin: entry.version for entry in entries},
        "models": [
            {"id": model.id, "precision": model.precision, **model.backend.provenance(model)}
            for model in models_of(job)
        ],
        "data_hash": digest("".join(digest(identity_of(item)) for item in items)),
        "protocols": {name: evaluator.protocol() for name, evaluator in job.evaluators.items()},
        "seed": job.seed,
        "hardware": _hardware(),
    }


def signature(job: Job, kind: str, split: str | None, count: int, facts: Mapping[str, Any]) -> str:
    """Two scores with the same signature were measured in the same way. `settings` is a hash of the config."""
    dataset = name_of(job.components["dataset"]) if "dataset" in job.components else "endings"
    fields = [
        ",".join(filter(None, [f"{dataset}:{split or 'all'}", _own(job, "dataset")])),
        f"n:{count}",
        *(f"{name}:{protocol}" for name, protocol in facts["protocols"].items()),
        f"data:{facts['data_hash'][:8]}",
        ",".join(filter(None, [f"{kind}:{name_of(job.components[kind])}", _own(job, kind)])),
        *dict.fromkeys(map(_model_field, facts["models"])),
        _settings_field(job.config()),
        *(f"{name}:{own}" for name, own in facts["plugins"].items() if own.startswith(FILE_VERSION)),
        f"seed:{job.seed}",
        f"narrkit:{facts['versions']['narrkit']}",
    ]
    return "|".join(fields)


def _own(job: Job, kind: str) -> str:
    # A component may have a setting that hides the method.
    return own() if callable(own := getattr(job.components.get(kind), "signature", None)) else ""


def with_settings(signature: str, config: Mapping[str, Any]) -> str:
    return re.sub(r"(?<=\|)settings:\w+", _settings_field(config), signature)


def _settings_field(config: Mapping[str, Any]) -> str:
    return f"settings:{digest(json.dumps(config, sort_keys=True))[:8]}"


def _model_field(model: Mapping[str, str]) -> str:
    revisions = "+".join(model[key][:7] for key in ("revision", "adapter_revision") if key in model)
    return f"model:{model['id']}{'@' if revisions else ''}{revisions},{model['precision']}"


def _hardware() -> dict[str, Any]:
    hardware: dict[str, Any] = {"platform": platform.platform(), "cores": os.cpu_count()}
    if torch := sys.modules.get("torch"):  # a job with no model should not wait for torch to import
        hardware["cpu_features"] = torch.backends.cpu.get_cpu_capability()
        hardware["gpus"] = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    return hardware
