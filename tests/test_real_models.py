"""A few pretrained models, end to end."""

import pytest

import narrkit
from samples import QUIZ, STORIES

pytestmark = pytest.mark.real


def test_float32_answers_are_the_same_on_both_backends(quiz):
    runs = [narrkit.evaluate(quiz, model="flan-t5-small", backend=backend) for backend in ("torch", "ctranslate2")]
    ours, theirs = ([line["prediction"] for line in run.predictions()] for run in runs)
    assert ours == theirs
    assert runs[0].metrics["rougeL"]["value"] > 70


def test_names_come_back_spelt_as_in_the_story():
    assert narrkit.ask(STORIES["goat"], "Who lost her goat?", model="t5-small").text == "Zoë Muñoz"


@pytest.mark.parametrize("reader", ["extractive", "parrot"])
def test_a_reader_finds_the_answer_in_a_passage_of_several_windows(reader):
    story, question, expected = QUIZ[3]
    answer = narrkit.ask(" ".join(STORIES.values()), question, "model.max_input=80", reader=reader)
    assert answer.text == expected
    assert answer.evidence[0].text in STORIES[story]


def test_edgar_writes_the_same_story_from_the_same_seed():
    def write(seed):
        small = ["model=smollm2-135m", "generator.inferrer.model=smollm2-135m", "generator.steps=1"]
        return narrkit.generate("Zoë burned the letters.", *small, generator="edgar-fast", seed=seed)

    story = write(1)
    (step,) = story.steps
    assert story.text == f"{step.text} Zoë burned the letters."
    assert step.question.startswith("Why did Zoë")
    assert story == write(1) != write(2)
