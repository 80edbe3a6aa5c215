"""What the paper trains: the ranker's language model (Section 3.3) and the backward baseline (Section 4.1)."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import PositiveInt

from narrkit import Example, Harvest, Narrative, Objective
from narrkit_edgar.story import lines_of


@dataclass
class PlotObjective(Objective):
    """Plot summaries as plain text, to fine-tune the ranker's language model on."""

    default_dataset = "texts"
    used_by = None

    sentences: PositiveInt = 6
    """In one example: about as many as the ranker is shown."""

    def prepare(self, items: Sequence[Narrative], seed: int) -> Harvest:
        harvest = Harvest()
        for story_id, lines in _tellings(items):
            harvest.counts["tellings", "kept"] += 1
            for start in range(0, len(lines), self.sentences):
                harvest.examples.append(Example("", " ".join(lines[start : start + self.sentences]), story_id))
        return harvest


@dataclass
class BackwardObjective(Objective):
    """From two sentences of a story, the 2k sentences before them: the training of generator=backward-bart."""

    default_dataset = "texts"
    used_by = "generator=backward-bart"

    most_k: PositiveInt = 4
    """k is drawn from 1 to this."""

    def prepare(self, items: Sequence[Narrative], seed: int) -> Harvest:
        harvest, chance = Harvest(), random.Random(seed)
        for story_id, lines in _tellings(items):
            harvest.counts["tellings", "kept" if len(lines) >= 4 else "dropped: under four sentences"] += 1
            while len(lines) >= 4:
                before = 2 * chance.randint(1, min(self.most_k, len(lines) // 2 - 1))
                source, target = lines[before : before + 2], lines[:before]
                harvest.examples.append(Example(" ".join(source), " ".join(target), story_id))
                lines = lines[before + 2 :]
        return harvest


def _tellings(items: Sequence[Narrative]) -> Iterator[tuple[str, list[str]]]:
    """Each telling once, though it may stand in several of the batch's pairs."""
    stories = {text: item.story_id for item in items for text in (item.text, item.parallel) if text}
    return ((story_id, lines_of(text)) for text, story_id in stories.items())
