"""EDGAR with a beam over whole stories, for write_stories.py. It can show no step until the story is done."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from narrkit import Ending, Model, OnStep, Step, Story
from narrkit_edgar.chain import Chain
from narrkit_edgar.direct import ask_directly
from narrkit_edgar.generator import Edgar
from narrkit_edgar.story import lines_of

WIDTH = 3
SCORER = Model("HuggingFaceTB/SmolLM2-360M-Instruct")


@dataclass
class BeamEdgar(Edgar):
    """Extends each of three stories by its likeliest answers, and keeps those that make the ending likeliest."""

    steerable = False

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        return [self._search(ending) for ending in endings]

    def _search(self, ending: Ending) -> Story:
        beam, seeds = [Story.backward(ending.text, [])], random.Random(ending.seed)
        for _ in range(self.steps):
            seed = seeds.getrandbits(32)
            if not (longer := [one for story in beam for one in self._extended(story, seed)]):
                break
            found = SCORER.score([(one.text.removesuffix(one.ending).strip(), f" {one.ending}") for one in longer])
            beam = [
                longer[place] for place in sorted(range(len(longer)), key=lambda place: -found[place].total)[:WIDTH]
            ]
        return beam[0]

    def _extended(self, story: Story, seed: int) -> list[Story]:
        lines, chain = lines_of(story.text), Chain(story.ending, tuple((one.question, one.text) for one in story.steps))
        question = replace(ask_directly(self.model, chain, lines, self.reader), chain=chain)
        (answers,) = self.answerer.answer(self.model, [question], lines, seed)
        events = self.screen.keep(list(dict.fromkeys(answers)), lines)[:WIDTH]
        return [Story.backward(story.ending, [*story.steps, Step(event, question.text)]) for event in events]
