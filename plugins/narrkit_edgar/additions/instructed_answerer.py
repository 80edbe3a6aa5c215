"""Answers why-questions with an instruction model, in place of ELI5."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from narrkit import Completion, Decoding, Model, content_words, words
from narrkit_edgar.additions.pronouns import starts_with_pronoun, with_subject_named
from narrkit_edgar.additions.qa_chain import EXAMPLE_NAMES, EXAMPLES, Chain, ChainedQuestion
from narrkit_edgar.question_answering import Answerer
from narrkit_edgar.question_generation import WhyQuestion
from narrkit_edgar.text import sentence_texts


@dataclass
class InstructedAnswerer(Answerer):
    """Shows an instruction model a few stories written backward, and samples one earlier event at a time."""

    answers: PositiveInt = 6
    """The number of answers to sample for each question."""
    max_tokens: PositiveInt = 26
    """The maximum number of tokens in an answer."""
    temperature: PositiveFloat = 0.7
    """The sampling temperature."""
    horizon_ngram: NonNegativeInt = 0
    """Bans n-grams of this many tokens from earlier steps. 0 is off, since bans make a model misspell names."""

    def needs(self) -> frozenset[str]:
        return self._decoding(horizon="", seed=0).needs

    def answer(
        self, model: Model, questions: Sequence[WhyQuestion], window: Sequence[str], seed: int
    ) -> list[list[str]]:
        story = " ".join(window)
        chains = [one.chain if isinstance(one, ChainedQuestion) else Chain(story) for one in questions]
        prompts = [chain.answer_prompt(question.text) for question, chain in zip(questions, chains, strict=True)]
        replies = model.generate(prompts, self._decoding(questions[0].horizon, seed))
        answers = []
        for question, chain, samples in zip(questions, chains, replies, strict=True):
            context = f"{story} {chain.ending}"  # in a long story the ending lies outside the window
            events = [_as_event(sample.text, question, context) for sample in sorted(samples, key=_likeliest_first)]
            answers.append([event for event in events if event and not _copies_an_example(event, context)])
        return answers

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


def _likeliest_first(sample: Completion) -> tuple[bool, float]:
    """A sort key. A reply that does not name its subject goes last, however likely it is."""
    return starts_with_pronoun(sample.text), -sample.logprob


def _as_event(reply: str, question: WhyQuestion, story: str) -> str:
    """The reply's first sentence, made fit to open the story, where a pronoun would refer to nobody."""
    sentences = sentence_texts(reply)
    if not sentences:
        return ""
    event = with_subject_named(sentences[0], question.character, question.text, story)
    return event[:1].upper() + event[1:]


def _copies_an_example(event: str, story: str) -> bool:
    """Whether the event has a name or a phrase that comes from the prompt's examples, and not from the story."""
    example_phrases: set[tuple[str, ...]] = set()
    for example in EXAMPLES:
        example_phrases.update(_phrases(example.ending), *(_phrases(link.event) for link in example.links))
    return bool((_phrases(event) & example_phrases) - _phrases(story))


def _phrases(text: str) -> set[tuple[str, ...]]:
    """The text's bigrams of content words, and those of the examples' names that it has."""
    stems = [stem for word in words(text) for stem in content_words(word)]
    example_names = [(word,) for word in words(text) if word in EXAMPLE_NAMES]
    return {*pairwise(stems), *example_names}
