"""Print the settings that a command would run with, and what each means."""

from argparse import ArgumentParser, Namespace

from narrkit.core.errors import InputError

_COMMANDS = ("ask", "generate", "eval", "prepare", "train")


def arguments(parser: ArgumentParser) -> None:
    parser.usage = "narrkit config COMMAND [key=value ...]"
    parser.add_argument("words", nargs="+", metavar="COMMAND", help=f"{', '.join(_COMMANDS)}; and any overrides")


def run(args: Namespace) -> None:
    from narrkit.config.help import explained
    from narrkit.config.job import Job

    commands = [word for word in args.words if "=" not in word]
    if len(commands) != 1 or commands[0] not in _COMMANDS:
        raise InputError(f"Name one command that has settings: {', '.join(_COMMANDS)}.")
    job = Job.compose(commands[0], [word for word in args.words if "=" in word], {})
    print(explained(job))
