"""EDGAR with a beam over whole stories, for write_stories.py. It can show no step until the story is done."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import Ending, OnStep, Step, Story
from narrkit_edgar.generator import Edgar
from narrkit_edgar.story import Draft, lines_of
from story_runs import SCORER, before

WIDTH = 2


@dataclass
class BeamEdgar(Edgar):
    """Extends each story of the beam by its best answers, and keeps those that make the ending likeliest."""

    steerable = False

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        return [self._search(ending) for ending in endings]

    def _search(self, ending: Ending) -> Story:
        beam, seeds = [Story.backward(ending.text, [])], random.Random(ending.seed)
        for _ in range(self.steps):
            seed = seeds.getrandbits(32)
            if not (longer := [one for story in beam for one in self._extended(story, seed)]):
                break
            found = SCORER.score([(before(one), f" {one.ending}") for one in longer])
            ranked = sorted(zip(longer, found, strict=True), key=lambda pair: -pair[1].total)
            beam = [story for story, _ in ranked[:WIDTH]]
        return beam[0]

    def _extended(self, story: Story, seed: int) -> list[Story]:
        best = self._candidates(Draft(lines_of(story.text), story.ending, story.steps, seed))[:WIDTH]
        return [Story.backward(story.ending, [*story.steps, Step(one.text, one.question)]) for one in best]
