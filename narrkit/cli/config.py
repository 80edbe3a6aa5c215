"""Print the settings that a command would run with, and what each means."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from narrkit.core.errors import InputError

_COMMANDS = ("ask", "quiz", "generate", "eval", "score", "judge", "prepare", "train")


def arguments(parser: ArgumentParser) -> None:
    parser.usage = "narrkit config COMMAND [-m] [--config-dir DIR] [key=value ...]"
    parser.add_argument("words", nargs="+", metavar="COMMAND", help=f"{', '.join(_COMMANDS)}; and any overrides")
    parser.add_argument("-m", "--multirun", action="store_true", help="print a YAML document for each job of a sweep")
    add_config_dir(parser)


def add_config_dir(parser: ArgumentParser) -> None:
    own = "a folder of your own presets and experiments; may be repeated"
    parser.add_argument("--config-dir", type=Path, action="append", default=[], metavar="DIR", help=own)


def run(args: Namespace) -> None:
    commands = [word for word in args.words if "=" not in word]
    print_config(commands[0] if len(commands) == 1 else "", args)


def print_config(command: str, args: Namespace) -> None:
    """What `narrkit config COMMAND` and `narrkit COMMAND --cfg job` print."""
    from narrkit.config.experiments import NO_CELL
    from narrkit.sweeps.eval_plans import eval_plans
    from narrkit.sweeps.plans import plans_of

    if command not in _COMMANDS:
        raise InputError(f"Name one command that has settings: {', '.join(_COMMANDS)}.")
    if getattr(args, "config", None):
        raise InputError(f"The settings of --config are those in {args.config}. Open it, or leave out --cfg.")
    overrides = args.overrides if "overrides" in args else [word for word in args.words if "=" in word]
    data = getattr(args, "data", None) if command == "eval" else None
    if (getattr(args, "multirun", False) and command != "score") or len(data or ()) > 1:
        for plan in eval_plans(data, overrides, {}) if command == "eval" else plans_of(command, overrides):
            print(f"--- # {' '.join(plan.label.split())}\n{_explained(command, plan.overrides)}")
    else:
        print(_explained(command, [NO_CELL, *overrides], data[0] if data else None))


def _explained(command: str, overrides: Sequence[str], data: Path | None = None) -> str:
    from narrkit.config.help import explained
    from narrkit.config.job import Job
    from narrkit.datasets.recognition import compose_for
    from narrkit.sweeps.train_sweep import training_job

    if command == "train":
        return explained(training_job(overrides))
    if command == "score":  # it has the dataset and the evaluators of `eval`, and runs no reader
        job = Job.compose("eval", overrides, {})
        return explained(replace(job, components={"dataset": job.components["dataset"]}))
    return explained(compose_for(data, overrides, {}) if data else Job.compose(command, overrides, {}))
