"""Section 3.1: a Reader finds whose intent or need each inference is, and a template makes a question of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from narrkit import Answer, Question, Reader, is_whole_sentence, names, read, words
from narrkit_edgar.chain import Chain
from narrkit_edgar.inference import Inference, Relation

Wording = Literal["repaired", "paper"]

# The paper's own are not grammatical once they are filled in.
_WHO: dict[Wording, dict[Relation, str]] = {
    "paper": {"xIntent": "Who needs to {phrase}", "xNeed": "Who needs to {phrase}"},
    "repaired": {"xIntent": "Who wants to {phrase}?", "xNeed": "Who needs to {phrase}?"},
}
_WHY: dict[Wording, dict[Relation, str]] = {
    "paper": {
        "xIntent": "Why does {character} do to {phrase}?",
        "xNeed": "What does {character} do to need to {phrase}?",
    },
    "repaired": {"xIntent": "Why did {character} want to {phrase}?", "xNeed": "Why did {character} have to {phrase}?"},
}
_PREMISE: dict[Relation, str] = {"xIntent": "{character} wanted to {phrase}", "xNeed": "{character} had to {phrase}"}

UNKNOWN = "someone"
"""The character, where the Reader finds none."""

_LONGEST_NAME = 5
_NAME_GOES_ON = {"and", "of", "the"}
_PRONOUNS = {"he", "she", "him", "her"}
_NOT_NAMES = {"the", "a", "an", "they", "we", "you", "it", "his", "their", "my", "our", UNKNOWN, *_PRONOUNS}


@dataclass(frozen=True)
class WhyQuestion:
    """A question about an event, the character that it is about, and what it takes for granted.

    `horizon` is what earlier steps wrote, which an answer should not repeat, and `chain` how they came to it.
    """

    text: str
    character: str
    premise: str
    horizon: str = ""
    chain: Chain | None = None


def ask_why(
    inferences: Sequence[Inference], window: Sequence[str], reader: Reader, wording: Wording = "repaired"
) -> list[WhyQuestion]:
    """A question for each inference."""
    asked = [_WHO[wording][one.relation].format(phrase=one.phrase) for one in inferences]
    questions = []
    for inference, character in zip(inferences, find_characters(asked, window, reader), strict=True):
        fields = {"character": character, "phrase": inference.phrase}
        text, premise = (templates[inference.relation].format(**fields) for templates in (_WHY[wording], _PREMISE))
        questions.append(WhyQuestion(text, character, premise))
    return questions


def find_characters(who_questions: Sequence[str], window: Sequence[str], reader: Reader) -> list[str]:
    passage = " ".join(window)
    return [
        _as_character(answer, passage) for answer in read(reader, [Question(who, passage) for who in who_questions])
    ]


def in_mid_sentence(subject: str) -> str:
    return subject[0].lower() + subject[1:] if _NOT_NAMES.intersection(words(subject)[:1]) else subject


def _as_character(answer: Answer, passage: str) -> str:
    """A reader's answer as it would stand in the middle of a sentence, with a pronoun resolved."""
    name = answer.text.strip(' .,;:!?"“”')
    found = words(name)
    if not 0 < len(found) <= _LONGEST_NAME or (is_whole_sentence(answer.text) and len(found) > 2):
        return next(iter(names(answer.text) + names(passage)), UNKNOWN)
    if name.lower() in _PRONOUNS:
        # The last name before it or, since the story grows backward, the first after.
        before = passage[: answer.evidence[0].start] if answer.evidence else ""
        return next(iter(names(before)[::-1] + names(passage)), name.lower())
    first, *rest = name.split()
    if first in names(passage) and rest and rest[0].islower() and rest[0] not in _NAME_GOES_ON:
        return first  # the span ran on into what the character did
    return in_mid_sentence(name)
