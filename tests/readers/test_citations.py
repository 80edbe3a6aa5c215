from dataclasses import dataclass, field

import pytest

import narrkit
from narrkit import Backend, Completion, Model
from narrkit.readers.citations import numbered
from narrkit.readers.prompt import PromptReader
from samples import FILLER

STORY = "\n\n".join(f"{name} fed the goat. {FILLER * 6}" for name in ("Anton", "Petra", "Idris"))


@dataclass(frozen=True)
class Replying(Backend):
    """A served model that gives one reply, and notes its prompts."""

    served = True

    reply: str = ""
    prompts: list = field(default_factory=list, init=False)

    def generate(self, model, prompts, decoding):
        self.prompts.extend(prompt.request for prompt in prompts)
        return [[Completion(self.reply, -0.1)] for _ in prompts]


def asked(reply, story=STORY, **settings):
    backend = Replying(reply)
    answer = narrkit.ask(story, "Who fed the goat?", reader=PromptReader(Model("stub", backend=backend), **settings))
    (prompt,) = backend.prompts
    return answer, prompt


@pytest.mark.parametrize(
    "reply",
    [
        "a neighbour [2]",
        "[2] a neighbour",
        "**a neighbour** [Passage 2]",
        "Answer: a neighbour (passage 2)",
        "a neighbour in passage [2]",
        "a neighbour\n\nPassage: [2]",
        "a neighbour [2][2] [41]",
    ],
)
def test_the_cited_passage_gives_the_evidence_and_is_left_out_of_the_answer(reply):
    answer, prompt = asked(reply)
    assert "\n\n[2] Petra fed the goat." in prompt
    (span,) = answer.evidence
    assert (answer.text, answer.found, answer.score) == ("a neighbour", True, None)
    assert STORY[span.start : span.end] == span.text == "Petra fed the goat."


def test_several_passages_may_be_cited():
    answer, _ = asked("two neighbours [1, 3]")
    assert [span.text for span in answer.evidence] == ["Anton fed the goat.", "Idris fed the goat."]


@pytest.mark.parametrize("reply", ["Idris", "Idris [9]"])
def test_without_a_valid_citation_the_answers_words_choose_the_evidence(reply):
    answer, _ = asked(reply)
    assert (answer.text, answer.evidence[0].text) == ("Idris", "Idris fed the goat.")


@pytest.mark.parametrize("reply", ["unanswerable", "Unanswerable. [1]", "The passages do not tell."])
def test_a_model_may_say_that_the_story_does_not_tell(reply):
    answer, _ = asked(reply)
    assert (answer.found, answer.evidence) == (False, ())


def test_a_short_story_and_a_users_own_template_get_no_numbers():
    assert "[1]" not in asked("Anton", story="Anton fed the goat.")[1]
    answer, prompt = asked("Anton [1]", template="{passage} {question}")
    assert (answer.text, prompt) == ("Anton [1]", f"{STORY} Who fed the goat?")


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\r\n\r\n", " "])
def test_numbering_keeps_every_word(gap):
    story = gap.join(f"On day {day} it rained." for day in range(300))
    assert [word for word in numbered(story).split() if not word.startswith("[")] == story.split()
