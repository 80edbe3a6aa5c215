"""The questions and answers so far, as an instruction model is shown them.

Shown the story in its own order, a small model retells it. Shown the chain, it goes on to an earlier event.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

from narrkit import Candidate, Chat, Step, content_words, words
from narrkit_edgar.draft import Draft
from narrkit_edgar.text import lines_of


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

    instruction: ClassVar[str] = (
        "You write a story backward from its ending, by asking why things happened. Each answer is one short, "
        "concrete, believable sentence that names its characters, and happened earlier than the answer before it. "
        "Together the answers explain every detail of the ending."
    )

    ending: str
    links: tuple[Link, ...] = ()

    @classmethod
    def of(cls, draft: Draft, window: int) -> Self:
        """A draft's chain, with at most `window` sentences of its ending and as many of its latest steps."""
        ending = " ".join(lines_of(draft.ending.text)[:window])
        return cls(ending, tuple(map(Link.of, draft.steps[-window:])))

    @classmethod
    def examples(cls) -> tuple["Chain", ...]:
        return _EXAMPLES

    def asking(self, opening: str) -> Chat:
        """The prompt on which a model finishes a question that has this opening."""
        return self._chat("\n".join([*self._lines, f"Q: {opening}"]))

    def answering(self, question: str) -> Chat:
        """The prompt on which a model answers this question."""
        return self.asking(f"{question}\nA:")

    def _chat(self, opening: str) -> Chat:
        examples = tuple((example._request, "\n".join(example._lines)) for example in self.examples())
        return Chat(self._request, self.instruction, examples, opening)

    @property
    def _request(self) -> str:
        return f"Ending: {self.ending}"

    @property
    def _lines(self) -> list[str]:
        return [f"Q: {question}\nA: {event}" for question, event in self.links]


def copies_an_example(event: str, story: str, kind: type[Chain] = Chain) -> bool:
    """Whether the event has a name or a phrase that comes from the examples, and not from the story."""
    shared_with_examples = _phrases(event) & _example_phrases(kind.examples())
    return not shared_with_examples <= _phrases(story)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """The text's pairs of neighbouring content words, and those of the examples' names that it has."""
    phrases: set[tuple[str, ...]] = set()
    stems: list[str] = []
    for word in words(text):
        if len(word) > 1:  # a possessive leaves an "s"
            stems.extend(content_words(word))
        if word in _EXAMPLE_NAMES:
            phrases.add((word,))
    phrases.update(pairwise(stems))
    return phrases


@cache
def _example_phrases(examples: tuple[Chain, ...]) -> set[tuple[str, ...]]:
    phrases = set()
    for example in examples:
        phrases |= _phrases(example.ending)
        for link in example.links:
            phrases |= _phrases(link.event)
    return phrases


_EXAMPLE_NAMES = ("nils", "ada")
_EXAMPLES = (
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
