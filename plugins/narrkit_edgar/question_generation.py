"""Section 3.1, second half: a Reader finds whose intent or need an inference is, and a template asks why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from narrkit import Reader
from narrkit_edgar.additions.chain import Chain
from narrkit_edgar.additions.characters import find_characters
from narrkit_edgar.inferences import Inference, Relation

Wording = Literal["repaired", "paper"]

# The paper's templates are not grammatical once they are filled in.
_WHO: dict[Wording, dict[Relation, str]] = {
    "paper": {"xIntent": "Who needs to {phrase}", "xNeed": "Who needs to {phrase}"},
    "repaired": {"xIntent": "Who wants to {phrase}?", "xNeed": "Who needs to {phrase}?"},
}
_WHY: dict[Wording, dict[Relation, str]] = {
    "paper": {
        "xIntent": "Why does {character} do to {phrase}?",
        "xNeed": "What does {character} do to need to {phrase}?",
    },
    "repaired": {
        "xIntent": "Why did {character} want to {phrase}?",
        "xNeed": "Why did {character} have to {phrase}?",
    },
}
_PREMISE: dict[Relation, str] = {"xIntent": "{character} wanted to {phrase}", "xNeed": "{character} had to {phrase}"}


@dataclass(frozen=True)
class WhyQuestion:
    """A question about an event, the character that it is about, and what it takes for granted."""

    text: str
    character: str
    premise: str
    horizon: str = ""
    """What earlier steps wrote, which an answer should not repeat."""
    chain: Chain | None = None
    """The questions and answers of earlier steps."""


def ask_why(
    inferences: Sequence[Inference], window: Sequence[str], reader: Reader, wording: Wording = "repaired"
) -> list[WhyQuestion]:
    """A question for each inference."""
    who_questions = [_WHO[wording][inference.relation].format(phrase=inference.phrase) for inference in inferences]
    characters = find_characters(who_questions, window, reader)
    questions = []
    for inference, character in zip(inferences, characters, strict=True):
        text = _WHY[wording][inference.relation].format(character=character, phrase=inference.phrase)
        premise = _PREMISE[inference.relation].format(character=character, phrase=inference.phrase)
        questions.append(WhyQuestion(text, character, premise))
    return questions
