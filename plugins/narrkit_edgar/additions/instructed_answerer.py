"""Answers why-questions with an instruction model, in place of ELI5."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from narrkit import Completion, Decoding, Model
from narrkit_edgar.additions.chain import Chain, copies_an_example
from narrkit_edgar.additions.pronouns import names_nobody, with_subject_named
from narrkit_edgar.question_answering import Answerer
from narrkit_edgar.question_generation import WhyQuestion
from narrkit_edgar.text import lines_of


@dataclass
class InstructedAnswerer(Answerer):
    """Shows an instruction model a few stories written backward, and samples one earlier event at a time."""

    answers: PositiveInt = 6
    """How many to sample for each question."""
    max_tokens: PositiveInt = 26
    """The longest reply."""
    temperature: PositiveFloat = 0.7
    """The temperature of sampling."""
    horizon_ngram: NonNegativeInt = 0
    """If set, no run of this many tokens from an earlier step may come again."""

    def needs(self) -> frozenset[str]:
        return self._decoding(horizon="", seed=0).needs

    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        if not questions:
            return []
        story = " ".join(window)
        chats = [(question.chain or Chain(story)).answering(question.text) for question in questions]
        replies = model.generate(chats, self._decoding(questions[0].horizon, seed))
        return [_events(samples, question, story) for question, samples in zip(questions, replies, strict=True)]

    def _decoding(self, horizon: str, seed: int) -> Decoding:
        return Decoding(
            self.max_tokens,
            count=self.answers,
            temperature=self.temperature,
            top_p=0.9,
            seed=seed,
            one_line=True,
            no_repeat_ngram=self.horizon_ngram,
            horizon=horizon,
        )


def _events(samples: Sequence[Completion], question: WhyQuestion, story: str) -> list[str]:
    """The events that the samples tell, the likeliest first, without those that copy the prompt's examples."""
    if question.chain:
        story = f"{story} {question.chain.ending}"  # in a long story the ending lies outside the window
    events = []
    for sample in sorted(samples, key=_likeliest_first):
        event = _as_event(sample.text, question, story)
        if event and not copies_an_example(event, story, type(question.chain or Chain(story))):
            events.append(event)
    return events


def _likeliest_first(sample: Completion) -> tuple[bool, float]:
    """A sort key. A reply that does not name its subject goes last, however likely it is."""
    return names_nobody(sample.text), -sample.logprob


def _as_event(reply: str, question: WhyQuestion, story: str) -> str:
    """The reply's first sentence, made fit to open the story, where a pronoun would refer to nobody."""
    lines = lines_of(reply)
    if not lines:
        return ""
    event = with_subject_named(lines[0], question.character, question.text, story)
    return event[:1].upper() + event[1:]
