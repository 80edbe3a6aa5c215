"""A plan's questions and answers, as an instruction model is shown them: a chain that opens on the ending's details."""

from dataclasses import dataclass
from typing import ClassVar

from narrkit import Chat
from narrkit_edgar.additions.chain import Chain, Link


@dataclass(frozen=True)
class Outline(Chain):
    """A chain whose first line lists a why-question for each detail of the ending."""

    instruction: ClassVar[str] = (
        "You work out what led to a story's ending, by asking why about each of its details. Each answer is one short, "
        "simple, believable sentence that names its characters, tells what had happened earlier, and builds on the "
        "answers before it."
    )

    details: tuple[str, ...] = ()

    @classmethod
    def examples(cls) -> tuple[Chain, ...]:
        return _EXAMPLES

    def listing_details(self, opening: str) -> Chat:
        """The prompt on which a model finishes the list of questions that has this opening."""
        return self._chat(f"Unexplained: {opening}")

    @property
    def _lines(self) -> list[str]:
        return [f"Unexplained: {' '.join(self.details)}", *super()._lines]


def _example(ending: str, *links: Link) -> Outline:
    return Outline(ending, links, details=(links[0].question, links[1].question))


_EXAMPLES = (
    _example(
        "Nils sold his boat, but took its bell with him to the mountains.",
        Link("Why did Nils sell his boat?", "Nils had hated the sea ever since his brother drowned."),
        Link("Why did Nils keep the bell?", "Nils's brother had died ringing the bell to bring help."),
        Link("Why had they needed help?", "Nils and his brother had run their boat onto a reef in the fog."),
    ),
    _example(
        '"Take the keys to the granary," the duke told the thief. Nobody clapped.',
        Link("Why did the duke trust a thief?", "The duke had learned that the thief stole only to feed the orphans."),
        Link("Why did nobody clap?", "The duke's courtiers had grown rich by hoarding the grain."),
        Link("Why had the orphans gone hungry?", "A long drought had ruined the duchy's harvest."),
    ),
    _example(
        "I left the medal on the coach's doorstep, and slept well at last.",
        Link("Why did I give up the medal?", "I had won the race by cutting across the woods."),
        Link("Why had I been sleeping badly?", "My coach had been proudly telling everyone how honest I was."),
        Link("Why had I cheated?", "My coach had trained me for free all year, and I could not bear to lose."),
    ),
)
