"""Section 3: one step of EDGAR asks about the earliest event, answers, and ranks the answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pydantic import PositiveInt

from narrkit import Candidate, Ending, Generator, Model, OnStep, Reader, Story, slot
from narrkit_edgar.answering import Answerer
from narrkit_edgar.chain import Chain
from narrkit_edgar.direct import ask_directly
from narrkit_edgar.inference import Inferrer
from narrkit_edgar.questions import WhyQuestion, Wording, ask_why
from narrkit_edgar.ranking import Ranker
from narrkit_edgar.screening import Screen
from narrkit_edgar.story import Draft, lines_of, write_backward


@dataclass
class Edgar(Generator):
    """EDGAR: writes backward from the ending, by asking why the earliest event so far happened."""

    steerable = True

    model: Model = Model.default("HuggingFaceTB/SmolLM3-3B")
    """The one that answers the questions."""
    inferrer: Inferrer = slot(Inferrer, "prompted")
    reader: Reader = slot(Reader, "extractive")
    answerer: Answerer = slot(Answerer, "instructed")
    ranker: Ranker = slot(Ranker, "likeliest")
    steps: PositiveInt = 3
    """How many times to add to the story."""
    inferences: PositiveInt = 1
    """Of each relation. Each becomes a question."""
    window: PositiveInt = 5
    """How many of the story's earliest sentences the stages see."""
    screen: Screen = slot(Screen, "words")
    ask_directly: bool = True
    """First ask why the earliest event itself happened, and turn to inferences only if no answer is kept."""
    wording: Wording = "repaired"
    """Of the questions that inferences become."""
    tries: PositiveInt = 2
    """At a step, while no answer passes the screen."""

    def check(self) -> None:
        self.model.require(self.answerer.needs())

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        return [write_backward(ending, self.steps, self._candidates, on_step, self.tries) for ending in endings]

    def _candidates(self, draft: Draft) -> list[Candidate]:
        """The events that could come before the story, best first."""
        window = draft.lines[: self.window]
        links = tuple((step.question, step.text) for step in draft.steps[-self.window :])
        chain = Chain(" ".join(lines_of(draft.ending)[: self.window]), links)
        for round_ in self._questions(chain, window, draft.seed):
            questions = [replace(question, horizon=draft.horizon, chain=chain) for question in round_]
            answers = self.answerer.answer(self.model, questions, window, draft.seed)
            asked = {event: one.text for one, events in zip(questions, answers, strict=True) for event in events}
            if events := self.screen.keep(list(asked), draft.lines):
                scores = self.ranker.score(events, window)
                candidates = [
                    Candidate(event, asked[event], score) for event, score in zip(events, scores, strict=True)
                ]
                return sorted(candidates, key=lambda candidate: -candidate.score)
        return []

    def _questions(self, chain: Chain, window: Sequence[str], seed: int) -> Iterator[list[WhyQuestion]]:
        """In rounds. The paper's is reached only if the direct question gets no answer that can be kept."""
        if self.ask_directly:
            yield [ask_directly(self.model, chain, window, self.reader)]
        yield ask_why(self.inferrer.infer(window, self.inferences, seed), window, self.reader, self.wording)
