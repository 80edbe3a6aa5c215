"""Answer questions on a bundled story with PARROT, and write a new story with EDGAR."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import narrkit
from narrkit.cli.ask import print_answers
from narrkit.cli.generate import show_step
from narrkit.core.errors import MissingPipelineError

_STORY = Path(__file__).with_name("demo_story.txt")
_QUESTIONS = [
    "Who lay in bed with a fever?",
    "Why was Ilse frightened?",
    "What did the fishermen give Ilse in the spring?",
]
_ENDING = "Tomas apologised to his sister and handed back the violin."
_DOWNLOADS = """\
The demo downloads these from Hugging Face, unless they are on this machine already:

  google-t5/t5-base                   0.9 GB   PARROT reads with it
  HuggingFaceTB/SmolLM3-3B            6.2 GB   EDGAR writes with it
  cross-encoder/nli-deberta-v3-base   0.7 GB   EDGAR ranks its drafts with it

The first two are then converted once, into 3.5 GB more. Press Ctrl-C to stop.
"""


def arguments(parser: ArgumentParser) -> None:
    """The demo takes none."""


def run(args: Namespace) -> None:
    from narrkit.core.progress import log

    print(_DOWNLOADS, flush=True)
    print(f"A story\n\n{_STORY.read_text(encoding='utf-8')}", flush=True)
    try:
        reader, answers = "PARROT", narrkit.ask(_STORY, _QUESTIONS, reader="parrot")
    except MissingPipelineError as error:
        log.warning("%s PARROT needs it, so the demo uses the default reader.", error)
        reader, answers = "The default reader", narrkit.ask(_STORY, _QUESTIONS)
    print(f"{reader} answers questions on it\n")
    print_answers(_QUESTIONS, answers)
    print(f"\nEDGAR writes backward from an ending: {_ENDING}\n", flush=True)
    story = narrkit.generate(_ENDING, on_step=show_step)
    print(f"\n{story.text}")
