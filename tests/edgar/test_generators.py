import json
from pathlib import Path

import pytest

import narrkit
from narrkit import Model
from narrkit.generators.prompt import PromptGenerator
from narrkit.readers.prompt import PromptReader
from narrkit_edgar import Inference, Inferrer
from narrkit_edgar.answering import InstructedAnswerer
from narrkit_edgar.generator import Edgar
from narrkit_edgar.inference import PromptedInferrer
from narrkit_edgar.questions import ask_why
from narrkit_edgar.ranking import PerplexityRanker
from samples import FirstWord, Scripted

ENDING = 'Petra sold the mill.\n  "At last," she said'


class TwoInferences(Inferrer):
    def infer(self, window, count, seed):
        return [Inference("xIntent", "leave"), Inference("xNeed", "find a {buyer}")]


def edgar(replies, **settings):
    model = Model("scripted", backend=Scripted(replies))
    return Edgar(
        model, TwoInferences(), FirstWord(), InstructedAnswerer(answers=1), PerplexityRanker(model), **settings
    )


def test_each_step_puts_the_best_answer_first_and_asks_about_it_next():
    replies = [
        "a long and dreadful drought had come.",
        "she had lost a bet. And more.",
        "rats ate the grain.",
        "cut off in the",
    ]
    generator, seen = edgar(replies, steps=2), []
    story = narrkit.generate(ENDING, generator=generator, on_step=lambda ending, step: seen.append(step))
    assert story.text == f"Rats ate the grain. Petra had lost a bet. {ENDING}"
    assert [step.question for step in story.steps] == [
        "Why did Petra have to find a {buyer}?",
        "Why did Petra want to leave?",
    ]
    assert [len(step.candidates) for step in story.steps] == [2, 1]
    assert generator.model.backend.prompts[-1].request.startswith("Story: Petra had lost a bet. Petra sold")
    assert tuple(seen) == story.steps


def test_when_every_answer_restates_the_story_it_says_so_and_stops(caplog):
    story = narrkit.generate(
        ENDING, generator=edgar(["rats ate the grain.", "", "rats had eaten the grain.", "Petra sold the old mill."])
    )
    assert story.text == f"Rats ate the grain. {ENDING}"
    assert "1 of 3 steps" in caplog.text


@pytest.mark.parametrize(
    ("answer", "character"),
    [
        ("Then Petra left.", "Petra"),
        ("Petra had promised her neighbour", "Petra"),
        ("", "Petra"),
        ("Petra and Anton", "Petra and Anton"),
        ("Petra's aunt", "Petra's aunt"),
        ("The old miller", "the old miller"),
    ],
)
def test_a_readers_answer_is_cut_to_the_character(answer, character):
    reader = PromptReader(Model("scripted", backend=Scripted([answer])), template="{passage} {question}")
    (question,) = ask_why([Inference("xIntent", "leave")], ["Then Petra left."], reader)
    assert question.text == f"Why did {character} want to leave?"


def test_inferences_are_distinct_phrases_of_each_relation():
    model = Model(
        "scripted", backend=Scripted(["leave.", "leave. Then", "rest.", "", "pack.", "pack.", "pack.", "pack."])
    )
    found = PromptedInferrer(model).infer(["Petra left."], count=2, seed=0)
    assert found == [Inference("xIntent", "leave"), Inference("xIntent", "rest"), Inference("xNeed", "pack")]


def test_the_prompt_generator_keeps_whole_sentences_and_the_ending():
    model = Model("scripted", backend=Scripted(["A flood came.\nThe wheel broke. She left. And so the"]))
    story = narrkit.generate("She left.", generator=PromptGenerator(model))
    assert story.text == "A flood came. The wheel broke. She left."
    assert [step.text for step in story.steps] == ["The wheel broke.", "A flood came."]


def test_a_generator_that_changes_the_ending_is_caught():
    class Careless(narrkit.Generator):
        def generate(self, endings):
            return [narrkit.Story(ending.text, "Something else.") for ending in endings]

    with pytest.raises(narrkit.NarrkitError, match="ending with it"):
        narrkit.generate(ENDING, generator=Careless())


def test_generate_keeps_a_run_that_reads_back(cli, add_plugin):
    add_plugin({"scripted": Scripted})
    Path("endings.txt").write_text("She left.\nHe stayed.\n")
    replies = "backend.replies=['A flood came.', 'The sun rose.']"
    words = (
        "generate",
        "generator=prompt",
        "generator.steps=1",
        "backend=scripted",
        replies,
        "--endings",
        "endings.txt",
    )
    printed = json.loads(cli(*words, "--json", "--out", "run").out)
    assert [story["text"] for story in printed] == ["A flood came. She left.", "The sun rose. He stayed."]
    assert json.loads(cli(*words, "--json").out) == printed
    assert set(printed[0]["steps"][0]) == {"text", "question", "candidates"}
