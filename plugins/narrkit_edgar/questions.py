"""Section 3.1: a Reader finds whose intent or need each inference is, and a template makes a question of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import Question, Reader, is_whole_sentence, names, read, words
from narrkit_edgar.inference import Inference, Relation

_WHO: dict[Relation, str] = {"xIntent": "Who wants to {phrase}?", "xNeed": "Who needs to {phrase}?"}
# The paper's own, "Why does Tom do to win?", are not grammatical once they are filled in.
_WHY: dict[Relation, str] = {
    "xIntent": "Why did {character} want to {phrase}?",
    "xNeed": "Why did {character} have to {phrase}?",
}
_PREMISE: dict[Relation, str] = {"xIntent": "{character} wanted to {phrase}", "xNeed": "{character} had to {phrase}"}

_LONGEST_NAME = 5
_NAME_GOES_ON = {"and", "of", "the"}
_NOT_NAMES = {"the", "a", "an", "he", "she", "they", "we", "you", "it", "his", "her", "their", "my", "our"}


@dataclass(frozen=True)
class WhyQuestion:
    """A question about an event, the character that it is about, and what it takes for granted."""

    text: str
    character: str
    premise: str


def ask_why(inferences: Sequence[Inference], window: Sequence[str], reader: Reader) -> list[WhyQuestion]:
    """A question for each inference."""
    passage = " ".join(window)
    owners = read(reader, [Question(_WHO[one.relation].format(phrase=one.phrase), passage) for one in inferences])
    questions = []
    for inference, owner in zip(inferences, owners, strict=True):
        character = _as_character(owner.text, passage)
        fields = {"character": character, "phrase": inference.phrase}
        text, premise = (templates[inference.relation].format(**fields) for templates in (_WHY, _PREMISE))
        questions.append(WhyQuestion(text, character, premise))
    return questions


def _as_character(answer: str, passage: str) -> str:
    """A reader's answer as it would stand in the middle of a sentence."""
    name = answer.strip(' .,;:!?"“”')
    found = words(name)
    if not 0 < len(found) <= _LONGEST_NAME or (is_whole_sentence(answer) and len(found) > 2):
        return next(iter(names(answer) + names(passage)), "someone")
    first, *rest = name.split()
    if first in names(passage) and rest and rest[0].islower() and rest[0] not in _NAME_GOES_ON:
        return first  # the span ran on into what the character did
    return name[0].lower() + name[1:] if found[0] in _NOT_NAMES else name
