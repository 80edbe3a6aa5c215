"""Open a local page on which to ask about a story, write one, or make a quiz."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from narrkit.cli.common import story_among
from narrkit.cli.config import add_config_dir
from narrkit.core.errors import InputError, missing_extra

_SAMPLE = Path(__file__).with_name("demo_story.txt")
_OTHER_READERS = ("extractive", "tfidf")
_MAX_PORT = 65_535

# The commands that a setting is for. Any other, such as `model` or `seed`, is for all.
_COMMANDS_WITH = {
    "reader": ("ask", "quiz"),
    "qa": ("ask",),
    "retriever": ("ask",),
    "generator": ("generate",),
    "questioner": ("quiz",),
}


def arguments(parser: ArgumentParser) -> None:
    parser.usage = "narrkit serve [STORY] [--port N] [flags] [key=value ...]"
    parser.add_argument("words", nargs="*", metavar="STORY", help="the story to open first; and any overrides")
    parser.add_argument("--port", type=int, metavar="N", help="by default the first free one from 7860")
    others = "a reader that can be set beside the main one; may be repeated. By default extractive and tfidf"
    parser.add_argument("--compare", action="append", metavar="READER", help=others)
    add_config_dir(parser)


def run(args: Namespace) -> None:
    from narrkit.config.build import name_of
    from narrkit.config.job import Job
    from narrkit.web.work import Setup

    if args.port is not None and not 0 < args.port <= _MAX_PORT:
        raise InputError(f"--port {args.port} is out of range. Give one from 1 to {_MAX_PORT}.")
    has_story = any("=" not in word for word in args.words)
    story = story_among(args.words, example="serve story.txt") if has_story else ""
    overrides = [word for word in args.words if word != story]
    setups = {
        command: Setup(_for_command(command, overrides), tuple(args.config_dir))
        for command in ("ask", "generate", "quiz")
    }
    # Composing the jobs now finds a wrong setting before the page opens.
    jobs = {command: Job.compose(command, setup.overrides, {}) for command, setup in setups.items()}
    main_reader = name_of(jobs["ask"].components["reader"])
    readers = {main_reader: setups["ask"]}
    for name in args.compare or [other for other in _OTHER_READERS if other != main_reader]:
        Job.compose("ask", [f"reader={name}"], {})
        label = f"{name}, with its defaults" if name in readers else name
        readers[label] = Setup((f"reader={name}",), tuple(args.config_dir))

    if find_spec("gradio") is None:
        raise missing_extra("narrkit serve", "serve")
    from narrkit.web.page import Settings
    from narrkit.web.server import serve

    is_steerable = jobs["generate"].components["generator"].steerable
    settings = Settings(Path(story or _SAMPLE), not story, readers, setups["generate"], is_steerable, setups["quiz"])
    serve(settings, args.port, on_ready=lambda url: print(f"Open {url} in a browser. Ctrl-C stops it.", flush=True))


def _for_command(command: str, overrides: Sequence[str]) -> tuple[str, ...]:
    from narrkit.config.overrides import key_of

    own = []
    for override in overrides:
        if command in _COMMANDS_WITH.get(key_of(override).partition(".")[0], (command,)):
            own.append(override)
    return tuple(own)
