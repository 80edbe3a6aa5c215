"""The loop that EDGAR and its baseline share: find what could come first, put the best there, and go again."""

import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from narrkit import Candidate, Ending, OnStep, Step, Story, content_words, is_whole_sentence, names, sentences

log = logging.getLogger("narrkit.edgar")


@dataclass(frozen=True)
class Draft:
    """The story so far."""

    lines: list[str]
    """Its sentences, from the earliest to the end of the ending."""
    ending: str
    steps: tuple[Step, ...]
    seed: int

    @property
    def horizon(self) -> str:
        """What earlier steps wrote, which a later one is penalised for repeating (Appendix A.1)."""
        return " ".join(step.text for step in self.steps)


def write_backward(
    ending: Ending, count: int, propose: Callable[[Draft], list[Candidate]], on_step: OnStep | None, tries: int = 1
) -> Story:
    """A story of `count` steps. `propose` gives the events that could come before a draft, best first."""
    lines, seeds = lines_of(ending.text), random.Random(ending.seed)
    steps: list[Step] = []
    while len(steps) < count:
        attempts = (propose(Draft(lines, ending.text, tuple(steps), seeds.getrandbits(32))) for _ in range(tries))
        if not (candidates := next(filter(None, attempts), None)):
            log.warning(
                "No answer was a new event, so the story has %d of %d steps. Try another seed.", len(steps), count
            )
            break
        step = Step(candidates[0].text, candidates[0].question, tuple(candidates))
        chosen = on_step(ending, step) if on_step else None
        steps.append(chosen if isinstance(chosen, Step) else step)
        lines = lines_of(steps[-1].text) + lines
    return Story.backward(ending.text, steps)


def lines_of(text: str) -> list[str]:
    """The text's sentences, each on one line."""
    return [" ".join(span.text.split()) for span in sentences(text)]


def cast_of(story: Sequence[str]) -> set[str]:
    """The content words that are the story's names, which an event may repeat without restating anything."""
    return content_words(" ".join(names(" ".join(story))))


def whole_sentences(text: str) -> str:
    """The text without a last sentence that a token limit cut short."""
    lines = lines_of(text)
    return " ".join(lines if not lines or is_whole_sentence(lines[-1]) else lines[:-1])
