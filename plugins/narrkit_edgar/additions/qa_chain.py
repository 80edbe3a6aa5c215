"""The questions and answers so far, as a few-shot prompt for an instruction model.

Shown the story in its own order, a small model retells it. Shown the chain, it continues with an earlier event.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from narrkit import Candidate, Chat, Step
from narrkit_edgar.draft import Draft
from narrkit_edgar.question_generation import WhyQuestion
from narrkit_edgar.text import sentence_texts

_INSTRUCTION = (
    "You write a story backward from its ending, by asking why things happened. Each answer is one short, "
    "concrete, believable sentence that names its characters, and happened earlier than the answer before it. "
    "Together the answers explain every detail of the ending."
)


class Link(NamedTuple):
    """A question, and the event that answered it."""

    question: str
    event: str

    @classmethod
    def of(cls, step: Step | Candidate) -> Self:
        return cls(step.question, step.text)


@dataclass(frozen=True)
class Chain:
    """An ending, and the questions and answers that have led back from it."""

    ending: str
    links: tuple[Link, ...] = ()

    @classmethod
    def of(cls, draft: Draft, window: int) -> Self:
        """A draft's chain, with at most `window` sentences of its ending and as many of its latest steps."""
        ending = " ".join(sentence_texts(draft.ending.text)[:window])
        return cls(ending, tuple(map(Link.of, draft.steps[-window:])))

    def question_prompt(self, prefill: str) -> Chat:
        """The prompt on which a model finishes a question that starts with the prefill."""
        return self._chat("\n".join([*self._lines, f"Q: {prefill}"]))

    def answer_prompt(self, question: str) -> Chat:
        """The prompt on which a model answers this question."""
        return self.question_prompt(f"{question}\nA:")

    def _chat(self, prefill: str) -> Chat:
        examples = tuple((example._request, "\n".join(example._lines)) for example in EXAMPLES)
        return Chat(self._request, _INSTRUCTION, examples, prefill)

    @property
    def _request(self) -> str:
        return f"Ending: {self.ending}"

    @property
    def _lines(self) -> list[str]:
        return [f"Q: {question}\nA: {event}" for question, event in self.links]


@dataclass(frozen=True)
class ChainedQuestion(WhyQuestion):
    """A question that comes with the questions and answers of earlier steps."""

    chain: Chain = field(kw_only=True)


EXAMPLE_NAMES = ("nils", "ada")
EXAMPLES = (
    Chain(
        "Nils sold his boat and moved far inland.",
        (
            Link("Why did Nils sell his boat and move far inland?", "Nils could no longer bear the sight of the sea."),
            Link(
                "Why could Nils not bear the sea?",
                "A huge wave had swept Nils's little brother overboard to his death.",
            ),
            Link(
                "Why was the brother on the boat?", "Nils had taken his little brother fishing despite a storm warning."
            ),
        ),
    ),
    Chain(
        '"Take the keys to the granary," the queen told the thief.',
        (
            Link(
                "Why did the queen trust a thief with her granary?",
                "The queen had learned that the thief gave every sack he stole to the orphans.",
            ),
            Link(
                "Why did the thief steal for the orphans?", "The queen's steward had left the town's orphans to starve."
            ),
            Link("Why was there no food for the orphans?", "A long drought had ruined the kingdom's harvest."),
        ),
    ),
    Chain(
        "I left the medal on the coach's doorstep, and slept well at last.",
        (
            Link(
                "Why did I leave the medal with the coach?", "I could not stand being praised for a race I had not won."
            ),
            Link("Why had I not really won the race?", "I had cut across the woods while nobody was watching."),
            Link("Why had I cheated?", "My coach had bet all his savings on my winning the county race."),
        ),
    ),
    Chain(
        "Ada changed the locks and kept the recipes.",
        (
            Link(
                "Why did Ada change the locks and keep the recipes?",
                "Ada had caught her partner copying her recipes for a rival bakery.",
            ),
            Link(
                "Why was the partner copying the recipes?", "A rival baker had offered to pay off the partner's debts."
            ),
            Link("Why was the partner in debt?", "Ada's partner had gambled away his share of their bakery's profits."),
        ),
    ),
)
