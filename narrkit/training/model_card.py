"""Makes a trained model's folder ready to share: a model card, and a list of what an upload leaves out."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import yaml

from narrkit.core.errors import OutputExistsError
from narrkit.core.storage import replace_file
from narrkit.export.output_file import OutputFile
from narrkit.export.tables import as_markdown, interval
from narrkit.models.preflight import used_by
from narrkit.training.model_folder import RECORD, Record, inherited_settings
from narrkit.training.settings import NEW_ADAPTER

CARD = "README.md"
_NOT_UPLOADED = "# These hold the training and evaluation text.\nexamples-*/\neval/\neval-*/\ntensorboard/\n.lock\n"


class Scores(NamedTuple):
    """The results of one evaluation of the model."""

    data: str
    metrics: dict[str, dict[str, float]]
    signature: str


_COMMANDS = {"reader": "ask STORY -q QUESTION", "generator": "generate --ending ENDING", "questioner": "quiz STORY"}


def write_card(folder: Path, evaluations: Sequence[Scores] = ()) -> None:
    """Write the card, unless the user has edited it."""
    if not (folder / ".gitignore").exists():
        replace_file(folder / ".gitignore", _NOT_UPLOADED)  # the hub applies it too
    with suppress(OutputExistsError):
        OutputFile(folder / CARD).save("\n".join(_sections(RECORD.read(folder), evaluations)).encode())


def _sections(record: Record, evaluations: Sequence[Scores]) -> Iterator[str]:
    model = record["config"]["trainer"]["model"]
    is_adapter = model["adapter"] == NEW_ADAPTER
    objective = record["objective"]["component"]
    is_base_on_hub = not Path(model["id"]).expanduser().is_dir()
    metadata = {"library_name": "peft" if is_adapter else "transformers", "language": "en", "tags": ["narrkit"]}
    yield f"---\n{yaml.safe_dump(metadata | ({'base_model': model['id']} if is_base_on_hub else {}))}---\n"

    yield f"# {Path(model['id']).name}, trained with `objective={objective}`\n"
    yield (
        f"{'A LoRA adapter for' if is_adapter else 'A fine-tuned copy of'} `{model['id']}` at revision "
        f"`{record['base_revision'][:7]}`. narrkit {record['versions']['narrkit']} trained it for {record['steps']:,} "
        f"steps on {record['examples']:,} examples. `training.json` has every setting, and `loss.csv` the loss.\n"
    )
    yield f"## Use\n\nMODEL is this folder, or its name on the hub.\n\n```sh\n{_command(record)}\n```\n"

    yield "## Training data\n"
    rows = []
    for source in record["data"]:
        dataset, examples = source["config"]["dataset"]["component"], f"{source['examples']['train']:,}"
        rows.append([Path(source["data"]).name, dataset, source["split"] or "all", examples, source["data_hash"]])
    yield as_markdown(["Data", "Dataset", "Split", "Examples prepared", "Hash"], rows)

    yield "## Scores\n"
    if not evaluations:
        yield "It has not been scored. Run the same `narrkit train` command with `--eval-data` to add scores.\n"
    for scores in evaluations:
        rows = []
        for name, metric in scores.metrics.items():
            rows.append([scores.data, name, f"{metric['value']:.2f}", interval(metric["low"], metric["high"])])
        yield as_markdown(["Data", "Metric", "Score", "95% interval"], rows)
        yield f"```\n{scores.signature}\n```\n"


def _command(record: Record) -> str:
    model = record["config"]["trainer"]["model"]
    user = used_by(record["objective"]["component"])
    if model["adapter"] == NEW_ADAPTER:
        weights = [f"model={model['id']}", "adapter=MODEL"]
    else:
        weights = ["model=MODEL", "adapter=none"]
    if user is None:
        return f"# Set these on the component that uses it:\n{shlex.join(weights)}"
    command = _COMMANDS.get(user.partition("=")[0], _COMMANDS["reader"])
    return f"narrkit {command} {shlex.join([user, *weights, *inherited_settings(model | {'device': None})])}"
