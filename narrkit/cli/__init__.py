"""The `narrkit` command. Each subcommand is a module here with `arguments(parser)` and `run(args)`."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from narrkit.core.errors import InputError, NarrkitError, first_line, unknown
from narrkit.core.terminal import printable

COMMANDS = {
    "demo": "answer questions on a bundled story, and write a new one",
    "ask": "answer questions about a story",
    "quiz": "write questions about a story",
    "chapters": "list a story's chapters as --until counts them",
    "generate": "write a story that leads to an ending",
    "serve": "open a local page to read, write and make quizzes with",
    "eval": "score a reader, generator or questioner on a dataset",
    "score": "score saved answers or stories, a run's or another system's",
    "prepare": "turn a corpus into training examples",
    "train": "train a model, in full or with LoRA",
    "table": "print a table of systems by benchmarks",
    "compare": "test the differences between runs",
    "judge": "have a model choose between two runs' stories",
    "slices": "break runs' scores down by kind of question",
    "report": "write an HTML report on runs",
    "study": "create a study with people, or score its responses",
    "config": "print a command's settings",
    "plugins": "list the installed components, or start or check a plugin",
}

_HELP = """\
usage: narrkit COMMAND [flags] [overrides]

Answer questions about stories, and write stories by asking questions.

{commands}

Text and paths are flags. Settings are key=value overrides, in any position:
  narrkit ask story.txt -q "Why did she leave?" model=flan-t5-large
  narrkit generate --ending "Zoë burned the letters." generator.steps=5 seed=7

`narrkit COMMAND --help` lists a command's flags."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 done, 2 wrong input or setting, 130 interrupted, 1 otherwise."""
    given = list(sys.argv[1:] if argv is None else argv)
    debug = "--debug" in given
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe's own encoding may lack a story's letters
    try:
        return _dispatch([word for word in given if word != "--debug"], debug)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # whatever was reading, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if debug:
            raise
        print(f"error: {printable(_explained(error))}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1


def _explained(error: Exception) -> str:
    if isinstance(error, NarrkitError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"Cannot save: {error.strerror}. Make room and run the same command again to resume."
    return f"{type(error).__name__}: {first_line(error)}. Add --debug to see where."


def _dispatch(given: list[str], debug: bool) -> int:
    name, *rest = given or ["--help"]
    if name in ("-h", "--help", "help"):
        print(_HELP.format(commands="\n".join(f"  {command:<10}{summary}" for command, summary in COMMANDS.items())))
        return 0
    if name == "--version":
        from importlib.metadata import version

        print(f"narrkit {version('narrkit')}")
        return 0
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    command = import_module(f"narrkit.cli.{name}")
    parser = argparse.ArgumentParser(f"narrkit {name}", description=command.__doc__, allow_abbrev=False)
    parser.add_argument("--debug", action="store_true", help="show tracebacks and libraries' warnings")
    command.arguments(parser)
    args = parser.parse_intermixed_args(rest)
    from narrkit.cli.common import run_with_config
    from narrkit.core.progress import set_up_messages

    set_up_messages(debug)
    return run_with_config(name, command.run, args)
