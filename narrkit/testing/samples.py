"""The texts that components are tried on."""

from typing import NamedTuple


class Sample(NamedTuple):
    passage: str
    question: str
    answer: str


def filler(days: int) -> str:
    """A text of that many sentences, about nothing that another sample tells."""
    return " ".join(f"On day {day} the ferry crossed the grey river." for day in range(days))


# In no order of length or of the alphabet, so that a component that sorts its input is caught.
SAMPLES = (
    Sample("Petra owned the mill. A flood broke its wheel.", "Who owned the mill?", "Petra"),
    Sample(
        "The twins dug a well one summer. They struck a chest of spoons.", "What did they strike?", "a chest of spoons"
    ),
    Sample("Idris flew kites.", "What did Idris fly?", "kites"),
)
NON_ASCII = Sample(
    "Zoë Muñoz lost her goat 🐐 in Łódź. “Çà et là,” she sighed, and wrote 山.", "Who lost her goat?", "Zoë Muñoz"
)
LONG = Sample(filler(2000), "What crossed on day 7?", "")
