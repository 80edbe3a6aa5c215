"""Samples whole drafts in one batch. In each, the model asks why three times or fewer, and then tells the story."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from narrkit import Chat, Decoding, Model, content_words, words
from narrkit_edgar.additions.qa_chain import EXAMPLE_NAMES, Link

MAX_EVENTS = 3
"""The most events in one draft, which is as many as the examples have."""

_TOKENS_PER_EVENT = 65
_INSTRUCTION = (
    "You write a short story backward from its ending. Ask why the ending happened, and then why each answer happened, "
    "until you have {count}. Each answer is a simple, believable, earlier event. Then tell the story in order."
)
_NUMBERED_LINE = re.compile(r"^[\W_]*?([QA]?)(\d)[*_]*[.:)][*_]*[ \t]*(\S.*?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class WholeDraft:
    """The questions and answers in the order they were asked, and the sentences that tell them, the latest first."""

    plan: tuple[Link, ...]
    told: tuple[Link, ...]

    @property
    def sentences(self) -> list[str]:
        """In the story's order."""
        return [link.event for link in reversed(self.told)]


def sample_drafts(model: Model, following: str, events: int, decoding: Decoding) -> list[WholeDraft]:
    """The distinct drafts of what comes before the `following` text, the likeliest first."""
    (replies,) = model.generate([drafting_prompt(following, events)], decoding)
    drafts: dict[tuple[str, ...], WholeDraft] = {}
    for reply in sorted(replies, key=lambda reply: -reply.logprob):
        draft = _parsed(reply.text, events)
        if draft and not _names_an_example(draft, following):
            drafts.setdefault(tuple(draft.sentences), draft)
    return list(drafts.values())


def drafting_decoding(events: int, count: int, temperature: float, seed: int) -> Decoding:
    """A reply is cut where the ending would follow, or where the model asks one question too many."""
    stop = (f"\n{events + 1}.", f"\nQ{events + 1}")
    return Decoding(_TOKENS_PER_EVENT * events, count=count, temperature=temperature, top_p=0.9, seed=seed, stop=stop)


def drafting_prompt(following: str, events: int) -> Chat:
    examples = tuple((f"Ending: {ending}", _as_reply(ending, own[:events])) for ending, own in _EXAMPLES.items())
    instruction = _INSTRUCTION.format(count=("one answer", "two answers", "three answers")[events - 1])
    return Chat(f"Ending: {following}", instruction, examples)


def _parsed(reply: str, events: int) -> WholeDraft | None:
    """None unless the reply has a question, an answer and a sentence for each event."""
    lines = [(label, text) for label, number, text in _NUMBERED_LINE.findall(reply) if int(number) <= events]
    questions, answers, sentences = ([text for label, text in lines if label == wanted] for wanted in ("Q", "A", ""))
    if not len(questions) == len(answers) == len(sentences) == events:
        return None
    plan = tuple(map(Link, questions, answers))
    return WholeDraft(plan, _with_questions(sentences[::-1], plan))


def _with_questions(sentences: Sequence[str], plan: Sequence[Link]) -> tuple[Link, ...]:
    """Each sentence with the question whose answer it tells. The model may tell events in another order."""

    def shared_words(order: Sequence[Link]) -> int:
        pairs = zip(order, sentences, strict=True)
        return sum(len(content_words(link.event) & content_words(sentence)) for link, sentence in pairs)

    order = max(permutations(plan), key=shared_words)
    return tuple(Link(link.question, sentence) for link, sentence in zip(order, sentences, strict=True))


def _names_an_example(draft: WholeDraft, following: str) -> bool:
    new_words = set(words(" ".join(draft.sentences))) - set(words(following))
    return not new_words.isdisjoint(EXAMPLE_NAMES)


class _Event(NamedTuple):
    question: str
    answer: str
    sentence: str


def _as_reply(ending: str, events: Sequence[_Event]) -> str:
    """The ending is the last line, since a model that is not shown so retells it in the line before."""
    lines = []
    for number, event in enumerate(events, start=1):
        lines += [f"Q{number}: {event.question}", f"A{number}: {event.answer}"]
    story = [*(event.sentence for event in reversed(events)), ending]
    return "\n".join([*lines, "Story:", *(f"{number}. {text}" for number, text in enumerate(story, start=1))])


# Each sentence names its characters, so that an example with fewer events is still a story.
_EXAMPLES = {
    "Nils sold his boat and moved far inland.": (
        _Event(
            "Why did Nils sell his boat?",
            "He could not bear the sight of the sea.",
            "After the funeral, Nils could not bear the sight of the sea.",
        ),
        _Event(
            "Why could he not bear the sea?",
            "His brother had drowned.",
            "One night a wave swept Nils's brother overboard, and he drowned.",
        ),
        _Event(
            "Why was his brother at sea?",
            "They fished together.",
            "Nils and his brother fished together for a living.",
        ),
    ),
    "I ended up eating cereal for dinner.": (
        _Event(
            "Why did I eat cereal for dinner?",
            "My lasagna had burned.",
            "By the time I got off the phone, my lasagna had burned black.",
        ),
        _Event(
            "Why had it burned?",
            "A phone call had distracted me.",
            "While my lasagna was in the oven, my sister called for a long chat.",
        ),
        _Event(
            "Why was I making lasagna?",
            "I wanted to try a new recipe.",
            "I decided to try a new lasagna recipe.",
        ),
    ),
    "She thanked the boy and gave him ten dollars.": (
        _Event(
            "Why did she thank the boy?",
            "He had brought back her lost dog.",
            "That evening, a boy from next door brought back Ada's dog.",
        ),
        _Event(
            "Why was the dog lost?",
            "It had run out through the gate.",
            "Ada's dog ran out, and she could not find it anywhere.",
        ),
        _Event(
            "Why could it get through the gate?",
            "She had left the gate open.",
            "Ada left her garden gate open one morning.",
        ),
    ),
    '"Take the keys to the granary," the queen told the thief.': (
        _Event(
            "Why did the queen trust a thief?",
            "She had learned that he stole only to feed orphans.",
            "When the thief was caught, the queen learned that he had kept nothing for himself.",
        ),
        _Event(
            "Why did he have to steal?",
            "Her steward would not give the orphans any grain.",
            "The queen's steward refused to feed the orphans, so a thief stole grain for them.",
        ),
        _Event(
            "Why did they need grain?",
            "A drought had ruined the harvest.",
            "One year, a drought ruined the harvest in the queen's lands.",
        ),
    ),
}
