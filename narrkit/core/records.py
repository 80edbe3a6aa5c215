"""The values that pass between components."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

BLANK = "\ufdd0"
"""Stands for a masked span in a prompt, and precedes each filled span in the reply.

It is a Unicode noncharacter, so no story contains it. A backend turns it into the model's own mask tokens.
"""


@dataclass(frozen=True)
class Span:
    """A part of a text, with offsets in characters, and the heading of its chapter if it has one."""

    start: int
    end: int
    text: str
    chapter: str | None = None

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Self:
        """The part of `text` between those offsets."""
        return cls(start, end, text[start:end])


@dataclass(frozen=True)
class Heading(Span):
    """A heading in a story, with the numbers of the chapter and the part that its text belongs to."""

    chapter_number: int | None = None
    part_number: int | None = None
    is_matter: bool = False
    """Whether its text is front or back matter, such as a preface or notes."""


@dataclass(frozen=True)
class Question:
    """A question on a passage. Questions that share a `story_id` are resampled together."""

    text: str
    passage: str
    id: str = ""
    story_id: str = ""
    references: tuple[str, ...] = ()
    slices: Mapping[str, str] = field(default_factory=dict)
    choices: tuple[str, ...] = ()
    """The options, if it is multiple choice. The right one's text is then the reference."""
    headings: tuple[Span, ...] = ()
    """The headings in the passage, in order, each with the `chapter` of the text under it."""
    reference_spans: tuple[Span, ...] = ()
    """The parts of the passage that hold the answer, if the dataset marks them."""
    wants_citation: bool = False
    """Whether the passage is much or all of a long story, so that a reader should say where it found its answer."""

    def without_references(self) -> Self:
        """The question as a reader may see it."""
        return replace(self, references=(), reference_spans=())


@dataclass(frozen=True)
class Passage:
    """A part of a long story that a retriever found, and its `relevance` to the question, from 0 to 1."""

    span: Span
    relevance: float


@dataclass(frozen=True)
class Retrieval:
    """The `spans` of a story that a retriever gave for a question, the best first, when asked for `depth` of them."""

    spans: tuple[Span, ...]
    depth: int


@dataclass(frozen=True)
class Answer:
    """A reader's answer. `score` is its confidence from 0 to 1, and `evidence` points into the passage.

    `found` is false if the passage does not seem to answer the question, so that the text is only a guess.
    """

    text: str
    score: float | None = None
    evidence: tuple[Span, ...] = ()
    found: bool = True
    runners_up: tuple["Answer", ...] | None = None
    """If it was chosen among the answers from a long story's passages, the next best of them."""
    reply: str | None = field(default=None, compare=False)
    """The model's raw reply, if the answer was taken out of one."""
    retrieval: Retrieval | None = field(default=None, compare=False, repr=False)
    """The passages that were retrieved, if the story was searched."""

    def with_spans(self, convert: Callable[[tuple[Span, ...]], tuple[Span, ...]]) -> Self:
        """The answer with its evidence, its runners-up's and its retrieved passages converted."""
        return replace(
            self,
            evidence=convert(self.evidence),
            runners_up=self.runners_up and tuple(other.with_spans(convert) for other in self.runners_up),
            retrieval=self.retrieval and replace(self.retrieval, spans=convert(self.retrieval.spans)),
        )


@dataclass(frozen=True)
class QuestionRequest:
    """What a questioner is to ask about a passage: a question with this `answer`, or else one on this `element`.

    The elements are character, setting, action, feeling, causal relationship, outcome and prediction.
    """

    passage: str
    answer: str = ""
    element: str = ""


@dataclass(frozen=True)
class WrittenQuestion:
    """A question that a questioner wrote, and its answer. The `text` is empty if it could write none."""

    text: str
    answer: str


@dataclass(frozen=True)
class Ending:
    """The ending to write a story for. All the story's random choices come from `seed`."""

    text: str
    seed: int = 0
    id: str = ""
    references: tuple[str, ...] = ()
    """Lead-ups to it that people wrote, without the ending. They are removed before a generator gets it."""


@dataclass(frozen=True)
class Candidate:
    """An event that a generator considered. A higher score is better."""

    text: str
    question: str
    score: float


@dataclass(frozen=True)
class Step:
    """An event that was added to a story, and the question that it answers."""

    text: str
    question: str
    candidates: tuple[Candidate, ...] = ()


@dataclass(frozen=True)
class Story:
    """A generated story. `steps` are in the order they were made, and `text` ends with `ending`."""

    ending: str
    text: str
    steps: tuple[Step, ...] = ()
    plan: tuple[Step, ...] = ()
    """If it was planned first and then told, the events of the plan, in the order they were found."""
    finished: bool = True
    """False if the generator gave up before it had as many steps as were asked for."""
    score: float | None = None
    """If it was chosen among several, the ranker's score for it. Higher is better."""
    runners_up: tuple["Story", ...] = ()
    """The stories that it was chosen over, the best first."""

    @classmethod
    def backward(cls, ending: str, steps: Sequence[Step]) -> Self:
        """The story in which each step comes before the one made earlier."""
        return cls(ending, " ".join([*(step.text for step in reversed(steps)), ending]), tuple(steps))

    @property
    def lead_up(self) -> str:
        """The text before the ending."""
        return self.text.removesuffix(self.ending).strip()


@dataclass(frozen=True)
class Prediction:
    """What an evaluator scores: an answer with its question and references, a story, or a written question.

    If a story has references, `text` is only its lead-up, as they are. `story.text` is always the whole story.
    """

    text: str
    references: tuple[str, ...] = ()
    question: Question | None = None
    story: Story | None = None
    retrieval: Retrieval | None = None
    """The passages that were retrieved for the question, if its story was searched."""
    request: QuestionRequest | None = None
    """If the text is a question that a questioner wrote, what it was asked for."""


class JudgedScores(dict[str, float]):
    """One prediction's scores by metric name, with the raw `reply` of the model that judged it."""

    def __init__(self, scores: Mapping[str, float], reply: str) -> None:
        super().__init__(scores)
        self.reply = reply


@dataclass(frozen=True)
class Narrative:
    """A telling of a story and, in a parallel corpus, a longer telling of the same story."""

    text: str
    parallel: str = ""
    id: str = ""
    story_id: str = ""


@dataclass(frozen=True)
class Example:
    """What a model is trained to write, and from what. Both may hold BLANKs.

    For a classifier, the target is a label's name, and a blank line in the input separates a pair of texts.
    """

    input: str
    target: str
    story_id: str


@dataclass
class PreparedBatch:
    """The examples that an objective made, and counts by (topic, name) of what it kept and dropped."""

    examples: list[Example] = field(default_factory=list)
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass(frozen=True)
class Chat:
    """A request in the model's chat format, or as plain text for a model that has none."""

    request: str
    instruction: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    prefill: str = ""
    """The first words of the reply, which the model continues."""

    @property
    def messages(self) -> list[dict[str, str]]:
        """The turns before the reply, each with its `role` and `content`."""
        turns = [("system", self.instruction)] if self.instruction else []
        for request, reply in self.examples:
            turns += [("user", request), ("assistant", reply)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", self.request)]]


Prompt = str | Chat
"""What a model is given: plain text, or a `Chat` that is put in the model's chat format."""


@dataclass(frozen=True)
class Decoding:
    """How a model writes: greedily, unless there are `beams` or a `temperature`.

    `repetition_penalty` and `no_repeat_ngram` count the reply and the `horizon`, a text that the model is not shown.
    """

    max_tokens: int = 64
    count: int = 1
    beams: int = 1
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0
    one_line: bool = False
    repetition_penalty: float = 1.0
    no_repeat_ngram: int = 0
    length_penalty: float = 1.0
    horizon: str = ""
    banned: tuple[str, ...] = ()
    stop: tuple[str, ...] = ()
    """The reply ends before the first of these texts."""
    from_bos: bool = False
    """An encoder-decoder's reply starts from the tokenizer's BOS token, whichever token its config names."""

    @property
    def needs(self) -> frozenset[str]:
        """What a backend must be able to do."""
        penalized = self.repetition_penalty != 1 or self.length_penalty != 1 or self.no_repeat_ngram or self.banned
        wanted = {"beams": self.beams > 1, "sampling": self.temperature > 0, "penalties": bool(penalized)}
        wanted["start-token"] = self.from_bos
        return frozenset(ability for ability, is_wanted in wanted.items() if is_wanted)


@dataclass(frozen=True)
class Completion:
    """What a model wrote, with its mean log-probability a token. It is not `finished` if a token limit ended it."""

    text: str
    logprob: float
    finished: bool = True
    has_logprob: bool = True
    """False if the backend was given none, as by most servers. `logprob` is then 0 and means nothing."""
    raw: str | None = field(default=None, compare=False)
    """The reply as the model generated it, with any reasoning and whatever else was left out of `text`."""

    @property
    def confidence(self) -> float | None:
        """The mean token's probability, from 0 to 1, or None if it is unknown."""
        return math.exp(self.logprob) if self.has_logprob else None


@dataclass(frozen=True)
class Likelihood:
    """The log-probability of a text, summed over its tokens."""

    total: float
    tokens: int
    end: float | None = None
    """The part of `total` that is the end token's, if one was scored, as it is for an encoder-decoder."""

    @property
    def mean(self) -> float:
        """The log-probability per token."""
        return self.total / max(self.tokens, 1)
