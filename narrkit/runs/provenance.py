"""What a run depended on: in full for the record, and in one line to quote beside a score."""

import json
import platform
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from narrkit.config.build import name_of, parts
from narrkit.config.job import Job
from narrkit.config.schema import CHOICE, Config
from narrkit.core.code_hash import code_hash, is_installed
from narrkit.core.identity import identity_of
from narrkit.core.interfaces import Component, Evaluator, Reader
from narrkit.core.storage import digest
from narrkit.models.devices import cores
from narrkit.models.preflight import models_of
from narrkit.qa.pipeline import WHOLE, is_long, reading_plan
from narrkit.registry.entries import FILE_VERSION, installed

Provenance = dict[str, Any]

_LIBRARIES = (
    "narrkit",
    "torch",
    "transformers",
    "ctranslate2",
    "onnxruntime",
    "peft",
    "spacy",
    "rouge-score",
    "sacrebleu",
    "nltk",
    "numpy",
)


def provenance_of(job: Job, items: Sequence[Any]) -> Provenance:
    methods = _reading_methods(job, items)
    if methods == [WHOLE]:  # then no retriever runs
        job = replace(job, components={kind: part for kind, part in job.components.items() if kind != "qa"})
    return {
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        "plugins": job.versions(),
        "models": [_model_record(model) for model in models_of(job)],
        "data_hash": digest("".join(digest(identity_of(item)) for item in items)),
        "protocols": {name: _protocol(evaluator) for name, evaluator in job.evaluators.items()},
        "code": _code_hashes(job.components.values()),
        "signatures": _own_signatures(job, items) | ({"reading": "+".join(methods)} if methods else {}),
        "seed": job.seed,
        "hardware": _hardware(),
    }


def _reading_methods(job: Job, items: Sequence[Any]) -> list[str]:
    """Each way in which a long story of the job is read."""
    if "qa" not in job.components:
        return []
    reader, qa = job.components["reader"], job.components["qa"]
    return sorted({reading_plan(reader, question, qa).method for question in items if is_long(question)})


def _protocol(evaluator: Evaluator) -> str:
    fields = [evaluator.protocol(), *(f"code={found}" for found in _code_hashes([evaluator]).values())]
    return ",".join(filter(None, fields))


def _code_hashes(components: Iterable[object]) -> dict[str, str]:
    """By class name, a hash of the code of each part that the user may have edited, as in a notebook."""
    hashes = {}
    for component in components:
        for part in parts(component):
            entry = installed().entry_of(part)
            ships_with_narrkit = entry is not None and entry.package == "narrkit"
            if not ships_with_narrkit and not is_installed(type(part)):
                hashes[type(part).__name__] = code_hash(part)
    return hashes


def _model_record(model: Any) -> dict[str, Any]:
    precision = {} if model.backend.served else {"precision": model.chosen_precision}  # only the server knows
    return {"id": model.id, **precision, **model.backend.provenance(model)}


def _own_signatures(job: Job, items: Sequence[Any]) -> dict[str, str]:
    """What each component adds to the signature, and under `choice`, how the reader picks an option."""
    signatures = {kind: _signature_of(component) for kind, component in job.components.items()}
    if "reader" in job.components and any(question.choices for question in items):
        signatures["choice"] = job.components["reader"].choosing()
    return signatures


def _signature_of(component: Component) -> str:
    """A component's own part of the signature, and that of each component in its slots, as `slot=name(signature)`."""
    fields = [component.signature()] if callable(component.signature) else []  # a plugin may have such a setting
    for slot, held in vars(component).items():
        if isinstance(held, Component):
            inner = _signature_of(held)
            if inner:
                fields.append(f"{slot}={name_of(held)}({inner})")
            elif isinstance(held, Reader) and isinstance(component, Reader):
                fields.append(f"{slot}={name_of(held)}")
    return ",".join(filter(None, fields))


def _hardware() -> dict[str, Any]:
    hardware: dict[str, Any] = {"platform": platform.platform(), "cores": cores()}
    torch = sys.modules.get("torch")  # a job with no model should not wait for torch to import
    if torch:
        hardware["cpu_features"] = torch.backends.cpu.get_cpu_capability()
        hardware["gpus"] = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    return hardware


def signature(settings: Config, kind: str, split: str | None, count: int, provenance: Provenance) -> str:
    """Two scores with the same signature were measured in the same way. The settings stand in it as a hash."""
    own = provenance["signatures"]
    dataset = settings["dataset"][CHOICE] if "dataset" in settings else "endings"
    fields = [_field(dataset, split or "all", own.get("dataset")), f"n:{count}"]
    for name, protocol in provenance["protocols"].items():
        fields.append(f"{name}:{protocol}")
    fields.append(f"data:{provenance['data_hash'][:8]}")
    if kind in settings:
        fields.append(_field(kind, settings[kind][CHOICE], own.get(kind)))
    if "reading" in own:
        fields.append(f"qa:{own['reading']}")
    elif "qa" in settings:  # a run of an earlier release that is scored again
        fields.append(_field("qa", settings["qa"][CHOICE], own.get("qa")))
    if "choice" in own:
        fields.append(f"choice:{own['choice']}")
    fields += dict.fromkeys(f"model:{exact_name(model)}" for model in provenance["models"])
    fields.append(f"settings:{digest(json.dumps(settings, sort_keys=True))[:8]}")
    for name, plugin_version in provenance["plugins"].items():
        if plugin_version.startswith(FILE_VERSION):
            fields.append(f"{name}:{plugin_version}")
    fields += [f"{name}:code-{found}" for name, found in provenance.get("code", {}).items()]
    fields.append(f"seed:{provenance['seed']}")
    fields.append(f"narrkit:{provenance['versions']['narrkit']}")
    return "|".join(fields)


def _field(key: str, value: str, details: str | None) -> str:
    return f"{key}:{value},{details}" if details else f"{key}:{value}"


def exact_name(model: Mapping[str, str]) -> str:
    """A model of a run's provenance, by its id, its revisions and precision, and what its server says of it."""
    revisions = "+".join(model[key][:7] for key in ("revision", "adapter_revision") if key in model)
    name = f"{model['id']}@{revisions}" if revisions else model["id"]
    details = [model.get("precision")]
    if model.get("served_as", model["id"]) != model["id"]:
        details.append(f"served-as={model['served_as']}")
    if "context_length" in model:
        details.append(f"context={model['context_length']}")
    return ",".join([name, *filter(None, details)])


def models_named_in(settings: Config, provenance: Provenance) -> list[dict[str, Any]]:
    """The models of a run's provenance that some part of its config names."""
    ids = _ids_in(settings)
    return [model for model in provenance["models"] if model["id"] in ids]


def _ids_in(node: Config) -> list[object]:
    ids = [node.get("id")]
    for value in node.values():
        if isinstance(value, dict):
            ids += _ids_in(value)
    return ids
