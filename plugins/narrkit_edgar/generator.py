"""Section 3: the loop that writes a story backward."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import PositiveInt

from narrkit import Candidate, Ending, Generator, Model, OnStep, Reader, Step, Story, sentences, slot
from narrkit_edgar.answering import Answerer
from narrkit_edgar.inference import Inferrer
from narrkit_edgar.questions import ask_why
from narrkit_edgar.ranking import Ranker
from narrkit_edgar.screening import is_new_event

log = logging.getLogger("narrkit.edgar")


@dataclass
class Edgar(Generator):
    """EDGAR: writes backward from the ending, by asking why the earliest event so far happened."""

    model: Model = Model.default("HuggingFaceTB/SmolLM2-1.7B-Instruct")
    """The one that answers the questions."""
    inferrer: Inferrer = slot(Inferrer, "prompted")
    reader: Reader = slot(Reader, "extractive")
    answerer: Answerer = slot(Answerer, "instructed")
    ranker: Ranker = slot(Ranker, "perplexity")
    steps: PositiveInt = 3
    inferences: PositiveInt = 4
    """Of each relation. Each becomes a question."""
    window: PositiveInt = 5
    """How many of the story's earliest sentences the stages see."""

    def check(self) -> None:
        self.model.require({"sampling"})

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        return [self._write(ending, on_step) for ending in endings]

    def _write(self, ending: Ending, on_step: OnStep | None) -> Story:
        story = [" ".join(span.text.split()) for span in sentences(ending.text)]
        steps: list[Step] = []
        seeds = random.Random(ending.seed)
        while len(steps) < self.steps:
            candidates = self._candidates(story, seeds.getrandbits(32))
            if not candidates:
                log.warning(
                    "No answer was a new event, so the story has %d of %d steps. Try another seed.",
                    len(steps),
                    self.steps,
                )
                break
            steps.append(Step(candidates[0].text, candidates[0].question, tuple(candidates)))
            story.insert(0, steps[-1].text)
            if on_step:
                on_step(ending, steps[-1])
        return Story.backward(ending.text, steps)

    def _candidates(self, story: Sequence[str], seed: int) -> list[Candidate]:
        """The events that could come before the story, best first."""
        window = story[: self.window]
        inferences = self.inferrer.infer(window, self.inferences, seed)
        questions = ask_why(inferences, window, self.reader)
        answers = self.answerer.answer(self.model, questions, window, seed)
        asked = {
            event: question.text
            for question, events in zip(questions, answers, strict=True)
            for event in events
            if is_new_event(event, story)
        }
        scores = self.ranker.score(list(asked), window)
        candidates = [Candidate(event, asked[event], score) for event, score in zip(asked, scores, strict=True)]
        return sorted(candidates, key=lambda candidate: -candidate.score)
