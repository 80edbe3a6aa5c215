"""Section 3, the EDGAR system: ask about the earliest event, answer, rank the answers, and go again."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import PositiveInt

from narrkit import Candidate, Ending, Generator, Model, OnStep, Reader, Story, slot
from narrkit_edgar.additions.chain import Chain
from narrkit_edgar.additions.direct_question import ask_directly
from narrkit_edgar.additions.screening import Screen
from narrkit_edgar.draft import Draft
from narrkit_edgar.inferences import Inferrer
from narrkit_edgar.question_answering import Answerer
from narrkit_edgar.question_generation import WhyQuestion, Wording, ask_why
from narrkit_edgar.ranking import Ranker


@dataclass(frozen=True)
class _Attempt:
    """Some questions to try at a step, and the seed for their answers."""

    questions: list[WhyQuestion]
    seed: int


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
    """How many intents to infer, and how many needs. Each becomes a question."""
    window: PositiveInt = 5
    """How many of the story's earliest sentences the stages see."""
    screen: Screen = slot(Screen, "words")
    ask_directly: bool = True
    """First ask why the earliest event itself happened, and turn to inferences only if no answer is kept."""
    wording: Wording = "repaired"
    """The wording of the questions that inferences become."""
    tries: PositiveInt = 2
    """How often to try a step while no answer passes the screen."""

    def check(self) -> None:
        self.model.require(self.answerer.needs())

    def method_changes(self, items: Sequence[Any]) -> dict[str, str]:
        return {"pronouns": '"he" and "she" become a name only where no other character can be meant'}

    def generate(self, endings: Sequence[Ending], on_step: OnStep | None = None) -> list[Story]:
        return [self._write(ending, on_step) for ending in endings]

    def _write(self, ending: Ending, on_step: OnStep | None) -> Story:
        draft = Draft(ending, on_step)
        self._extend(draft)
        return draft.story()

    def _extend(self, draft: Draft) -> None:
        """The loop of the paper's Figure 1."""
        while len(draft.steps) < self.steps:
            window = draft.lines[: self.window]

            for attempt in self._ask(draft, window):  # Section 3.1
                question_of = self._answer(attempt, window)  # Section 3.2
                events = self.screen.keep(list(question_of), draft.lines)
                if events:
                    break
            else:
                draft.warn_of_shortfall(self.steps)
                return

            draft.prepend_first(self._rank(events, question_of, window))  # Section 3.3

    def _ask(self, draft: Draft, window: Sequence[str]) -> Iterator[_Attempt]:
        """Questions about the earliest event. A later attempt is made only if the one before gave no event."""
        chain = self._chain(draft)

        def in_context(questions: list[WhyQuestion]) -> list[WhyQuestion]:
            return [replace(question, horizon=draft.horizon, chain=chain) for question in questions]

        for _ in range(self.tries):
            seed = draft.next_seed()
            if self.ask_directly:
                yield _Attempt(in_context([self._direct_question(draft, window)]), seed)
            inferences = self.inferrer.infer(window, self.inferences, seed)
            questions = ask_why(inferences, window, self.reader, self.wording)
            yield _Attempt(in_context(questions), seed)

    def _chain(self, draft: Draft) -> Chain:
        return Chain.of(draft, self.window)

    def _direct_question(self, draft: Draft, window: Sequence[str]) -> WhyQuestion:
        return ask_directly(self.model, self._chain(draft), window, self.reader)

    def _answer(self, attempt: _Attempt, window: Sequence[str]) -> dict[str, str]:
        """Each event that the answerer gives, with the question that it answers."""
        answers = self.answerer.answer(self.model, attempt.questions, window, attempt.seed)
        question_of: dict[str, str] = {}
        for question, events in zip(attempt.questions, answers, strict=True):
            for event in events:
                question_of.setdefault(event, question.text)
        return question_of

    def _rank(self, events: Sequence[str], question_of: dict[str, str], window: Sequence[str]) -> list[Candidate]:
        """The events as candidates, the best first. A tie goes to the earlier question."""
        answers_to: dict[str, list[str]] = {}
        for event in events:
            answers_to.setdefault(question_of[event], []).append(event)
        answers = list(answers_to.values())
        scores = self.ranker.score_answers(answers, window)
        candidates = []
        for event, score in zip(itertools.chain.from_iterable(answers), scores, strict=True):
            candidates.append(Candidate(event, question_of[event], score))
        return sorted(candidates, key=lambda candidate: -candidate.score)
