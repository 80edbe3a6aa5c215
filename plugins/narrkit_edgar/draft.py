"""A story while it is being written backward, by EDGAR or by its baseline."""

import logging
import random
from collections.abc import Sequence

from narrkit import Candidate, Ending, OnStep, Step, Story
from narrkit_edgar.text import lines_of

log = logging.getLogger("narrkit.edgar")


class Draft:
    """The story so far. `lines` are its sentences, from the earliest to the last of the ending."""

    def __init__(self, ending: Ending, on_step: OnStep | None) -> None:
        self.ending = ending
        self.lines = lines_of(ending.text)
        self.steps: list[Step] = []
        self._on_step = on_step
        self._rng = random.Random(ending.seed)

    @property
    def horizon(self) -> str:
        """What earlier steps wrote, which a later one is penalised for repeating (Appendix A.1)."""
        return " ".join(step.text for step in self.steps)

    def next_seed(self) -> int:
        return self._rng.getrandbits(32)

    def prepend_first(self, candidates: Sequence[Candidate]) -> None:
        """Open the story with the first candidate."""
        best = candidates[0]
        self.prepend(Step(best.text, best.question, tuple(candidates)))

    def prepend(self, step: Step) -> Step:
        """Open the story with the step, or with the one that `on_step` returns for it. Returns the one that it took."""
        if self._on_step:
            chosen = self._on_step(self.ending, step)
            if isinstance(chosen, Step):
                step = chosen
        self.steps.append(step)
        self.lines = lines_of(step.text) + self.lines
        return step

    def story(self) -> Story:
        return Story.backward(self.ending.text, self.steps)

    def warn_of_shortfall(self, wanted_steps: int) -> None:
        log.warning(
            "No answer was a new event, so the story has %d of %d steps. Try another seed.",
            len(self.steps),
            wanted_steps,
        )
