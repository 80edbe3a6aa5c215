"""The questions and answers so far, as an instruction model is shown them.

Shown the story in its own order, a small model retells it. Shown the chain, it goes on to an earlier event.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from narrkit import Chat, content_words, words

_INSTRUCTION = (
    "You write a story backward from its ending, by asking why things happened. Each answer is one short, concrete, "
    "believable sentence that names its characters, and happened earlier than the answer before it. Together the "
    "answers explain every detail of the ending."
)


@dataclass(frozen=True)
class Chain:
    """An ending, and each question that has been asked since with the event that answered it."""

    ending: str
    links: tuple[tuple[str, str], ...] = ()

    def asking(self, opening: str) -> Chat:
        """For the model to finish a question that opens so."""
        examples = tuple((one._request, "\n".join(one._lines)) for one in _EXAMPLES)
        return Chat(self._request, _INSTRUCTION, examples, "\n".join([*self._lines, f"Q: {opening}"]))

    def answering(self, question: str) -> Chat:
        return self.asking(f"{question}\nA:")

    @property
    def _request(self) -> str:
        return f"Ending: {self.ending}"

    @property
    def _lines(self) -> list[str]:
        return [f"Q: {question}\nA: {event}" for question, event in self.links]


def copies_an_example(event: str, story: str) -> bool:
    """Whether the event has a name or a phrase that comes from the examples, and not from the story."""
    return bool((_marks(event) & _examples_marks()) - _marks(story))


def _marks(text: str) -> set[tuple[str, ...]]:
    """Its pairs of neighbouring content words, and those of the examples' names that it has."""
    found = [word for word in words(text) if len(word) > 1]
    phrases = pairwise(stem for word in found for stem in content_words(word))
    return {*phrases, *((word,) for word in found if word in _EXAMPLES_CAST)}


@cache
def _examples_marks() -> set[tuple[str, ...]]:
    return {mark for one in _EXAMPLES for text in (one.ending, *dict(one.links).values()) for mark in _marks(text)}


_EXAMPLES_CAST = ("nils", "ada")
_EXAMPLES = (
    Chain(
        "Nils sold his boat and moved far inland.",
        (
            ("Why did Nils sell his boat and move far inland?", "Nils could no longer bear the sight of the sea."),
            ("Why could Nils not bear the sea?", "A huge wave had swept Nils's little brother overboard to his death."),
            ("Why was the brother on the boat?", "Nils had taken his little brother fishing despite a storm warning."),
        ),
    ),
    Chain(
        '"Take the keys to the granary," the queen told the thief.',
        (
            (
                "Why did the queen trust a thief with her granary?",
                "The queen had learned that the thief gave every sack he stole to the orphans.",
            ),
            ("Why did the thief steal for the orphans?", "The queen's steward had left the town's orphans to starve."),
            ("Why was there no food for the orphans?", "A long drought had ruined the kingdom's harvest."),
        ),
    ),
    Chain(
        "I left the medal on the coach's doorstep, and slept well at last.",
        (
            ("Why did I leave the medal with the coach?", "I could not stand being praised for a race I had not won."),
            ("Why had I not really won the race?", "I had cut across the woods while nobody was watching."),
            ("Why had I cheated?", "My coach had bet all his savings on my winning the county race."),
        ),
    ),
    Chain(
        "Ada changed the locks and kept the recipes.",
        (
            (
                "Why did Ada change the locks and keep the recipes?",
                "Ada had caught her partner copying her recipes for a rival bakery.",
            ),
            ("Why was the partner copying the recipes?", "A rival baker had offered to pay off the partner's debts."),
            ("Why was the partner in debt?", "Ada's partner had gambled away his share of their bakery's profits."),
        ),
    ),
)
