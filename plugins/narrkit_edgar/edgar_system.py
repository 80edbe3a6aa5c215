"""Section 3, the EDGAR system: ask about the earliest event, answer, rank the answers, and repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from pydantic import PositiveInt

from narrkit import Candidate, Ending, Generator, Model, OnStep, Reader, Story, slot
from narrkit_edgar.draft import Draft
from narrkit_edgar.question_answering import Answerer
from narrkit_edgar.question_generation import Inferrer, WhyQuestion, Wording, ask_why
from narrkit_edgar.ranking import Ranker


class Attempt(NamedTuple):
    """Some questions to try at a step, and the seed for their answers."""

    questions: Sequence[WhyQuestion]
    seed: int


@dataclass
class Edgar(Generator):
    """EDGAR: writes backward from the ending, by asking why the earliest event so far happened."""

    steerable = True

    model: Model = Model.default("HuggingFaceTB/SmolLM3-3B")
    """The model that answers the questions."""
    inferrer: Inferrer = slot(Inferrer, "prompted")
    """Infers what the characters intended and needed."""
    reader: Reader = slot(Reader, "extractive")
    """Finds the character that a question is about."""
    answerer: Answerer = slot(Answerer, "instructed")
    """Prompts the model with each question, and takes events from its replies."""
    ranker: Ranker = slot(Ranker, "likeliest")
    """Scores the events."""
    steps: PositiveInt = 3
    """The number of events to add to the story."""
    inferences: PositiveInt = 1
    """The number of intents to infer at a step, and of needs. Each becomes a question."""
    window: PositiveInt = 5
    """The number of the story's earliest sentences that the stages see."""
    wording: Wording = "repaired"
    """The templates that turn inferences into questions: the paper's, or grammatical ones."""
    tries: PositiveInt = 6
    """The maximum number of tries at a step that gets no usable answer, each with a new seed."""

    def check(self) -> None:
        self.model.require(self.answerer.needs())

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        return [self._write(ending, on_step) for ending in endings]

    def _write(self, ending: Ending, on_step: OnStep | None) -> Story:
        draft = Draft(ending, on_step)
        self._extend(draft)
        return draft.story(self.steps)

    def _extend(self, draft: Draft) -> None:
        """The loop of the paper's Figure 1."""
        while len(draft.steps) < self.steps:
            window = draft.sentences[: self.window]

            for attempt in self._ask(draft, window):  # Section 3.1
                question_of = self._answer(attempt, draft, window)  # Section 3.2
                if question_of:
                    break
            else:
                return

            draft.prepend_best(self._rank(question_of, window))  # Section 3.3

    def _ask(self, draft: Draft, window: Sequence[str]) -> Iterator[Attempt]:
        """A later attempt is made only if the one before gave no event."""
        for _ in range(self.tries):
            seed = draft.next_seed()
            for questions in self._question_sets(draft, window, seed):
                yield Attempt([replace(question, horizon=draft.horizon) for question in questions], seed)

    def _question_sets(self, draft: Draft, window: Sequence[str], seed: int) -> Iterator[Sequence[WhyQuestion]]:
        """The paper has one set: a question for each inference about the earliest event."""
        inferences = self.inferrer.infer(window, self.inferences, seed)
        yield ask_why(inferences, window, self.reader, self.wording)

    def _answer(self, attempt: Attempt, draft: Draft, window: Sequence[str]) -> dict[str, str]:
        """Each event that the answerer gives, with the question that it answers."""
        if not attempt.questions:
            return {}
        answers = self.answerer.answer(self.model, attempt.questions, window, attempt.seed)
        question_of: dict[str, str] = {}
        for question, events in zip(attempt.questions, answers, strict=True):
            for event in events:
                question_of.setdefault(event, question.text)
        return question_of

    @property
    def _chosen_ranker(self) -> Ranker:
        return self.ranker

    def _rank(self, question_of: dict[str, str], window: Sequence[str]) -> list[Candidate]:
        """The events as candidates, the best first. A tie goes to the earlier question."""
        answers_to: dict[str, list[str]] = {}
        for event, question in question_of.items():
            answers_to.setdefault(question, []).append(event)
        answers = list(answers_to.values())
        scores = self._chosen_ranker.score_answers(answers, window)
        candidates = []
        for event, score in zip(chain.from_iterable(answers), scores, strict=True):
            candidates.append(Candidate(event, question_of[event], score))
        return sorted(candidates, key=lambda candidate: -candidate.score)
