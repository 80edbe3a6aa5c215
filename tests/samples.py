"""Stories written for these tests, and stand-in components."""

from dataclasses import dataclass, field

from narrkit import Answer, Backend, Candidate, Completion, Generator, Likelihood, Reader, Step, Story

STORIES = {
    "mill": "Petra owned the mill. A flood broke the wheel in May. Her neighbour Anton carved a new one.",
    "goat": "Zoë Muñoz lost her goat. It had climbed onto the church roof. She lured it down with turnips.",
    "bell": "The bell of Orsk cracked one winter. The smith melted his own kettles. He cast a sweeter bell.",
    "kite": "Idris flew a green kite. The string snapped over the marsh. A heron nested in it that spring.",
    "well": "The twins dug a well. They struck a chest of spoons. Their aunt sold the spoons at the fair.",
    "loom": "Old Hanne wove by night. A mouse chewed through her thread. She borrowed a cat from the baker.",
}

QUIZ = [
    ("mill", "Who owned the mill?", "Petra"),
    ("mill", "What broke the wheel?", "a flood"),
    ("goat", "Who lost her goat?", "Zoë Muñoz"),
    ("bell", "What did the smith melt?", "his own kettles"),
    ("kite", "Where did the string snap?", "over the marsh"),
    ("well", "Who sold the spoons?", "their aunt"),
    ("loom", "What chewed through the thread?", "a mouse"),
]

FILLER = " ".join(f"On day {day} rain fell and nothing stirred." for day in range(150))
NOVEL = "\n\n".join(
    f"CHAPTER {number}. The {name.title()}\n\n{FILLER} {STORIES[name]} {FILLER}"
    for number, name in zip(["I", "II", "III", "IV", "V", "VI"], STORIES, strict=True)
)

SHORT_TELLING = (
    "The miller climbed the hill. The miller sold his donkey because he needed money. "
    "When the miller reached the market, he bought a red hat. Petra waited in Orsk on Monday."
)
LONG_TELLING = (
    "Long ago a miller lived by a river. One day the miller climbed the steep hill. "
    "The miller sold his old donkey because the winter had left him with no money. "
    "When the miller reached the busy market, he bought a fine red hat. Petra waited in Orsk on Monday. "
    "When Petra saw the hat, she was furious."
)


@dataclass
class FirstWord(Reader):
    """Answers with the passage's first word, and can be made to fail."""

    def answer(self, questions):
        if any(question.text in FirstWord.fails_on for question in questions):
            raise FirstWord.error("the reader broke")
        FirstWord.asked += [question.id for question in questions]
        return [Answer(question.passage.split()[0]) for question in questions]


FirstWord.fails_on, FirstWord.asked, FirstWord.error = set(), [], RuntimeError


@dataclass(frozen=True)
class Scripted(Backend):
    """Gives the next of its replies to each prompt, and finds shorter texts likelier."""

    abilities = frozenset({"beams", "sampling", "penalties", "start-token", "scoring"})

    replies: list = field(default_factory=list)
    prompts: list = field(default_factory=list)
    decodings: list = field(default_factory=list)

    def generate(self, model, prompts, decoding):
        self.prompts.extend(prompts)
        self.decodings.append(decoding)
        return [[Completion(self.replies.pop(0), -0.5) for _ in range(decoding.count)] for _ in prompts]

    def score(self, model, pairs):
        return [Likelihood(-len(text), 1) for _, text in pairs]


class ServedScripted(Scripted):
    """Is described as a served chat model, and so needs no checkpoint."""

    served = True


@dataclass
class Prefacing(Generator):
    """Puts the same two events before every ending."""

    event: str

    def generate(self, endings):
        steps = [
            Step(text, "Why?", (Candidate(text, "Why?", -1.0), Candidate("Nothing happened.", "How?", -2.0)))
            for text in ("Anton left the village.", self.event)
        ]
        return [Story.backward(ending.text, steps) for ending in endings]
