"""A few pretrained models, end to end."""

import pytest

import narrkit
from narrkit_edgar import Ranker
from samples import NOVEL, QUIZ, STORIES

pytestmark = pytest.mark.real


def test_float32_answers_are_the_same_on_both_backends(quiz):
    runs = [narrkit.evaluate(quiz, model="flan-t5-small", backend=backend) for backend in ("torch", "ctranslate2")]
    ours, theirs = ([line["prediction"] for line in run.predictions()] for run in runs)
    assert ours == theirs
    assert runs[0].metrics["rougeL"]["value"] > 70
    assert runs[0].results["provenance"]["models"][0]["parameters"] == 76_961_152


def test_flans_output_layer_survives_being_trained_and_saved(quiz):
    barely = ("objective=supervised", "trainer.max_steps=1", "trainer.learning_rate=1e-9", "trainer.batch_size=1")
    folder = narrkit.train(quiz, *barely, model="flan-t5-small", out="tuned")
    pair = [("question: Who owned the mill? context: Petra owned the mill.", "Petra")]
    torch = narrkit.load(narrkit.Backend, "torch")
    tuned, stock = (narrkit.Model(name, backend=torch).score(pair)[0] for name in (str(folder), "google/flan-t5-small"))
    assert tuned.total == pytest.approx(stock.total, abs=1e-3)


def test_names_come_back_spelt_as_in_the_story():
    assert narrkit.ask(STORIES["goat"], "Who lost her goat?", model="t5-small").text == "Zoë Muñoz"
    alike = "Pía slept by the stove. Púa mended the boat."
    assert narrkit.ask(alike, "Who mended the boat?", model="flan-t5-small").text == "Púa"


def test_the_default_reader_says_what_a_short_story_does_not_tell():
    questions = ["How old was Anton?", "Why did Anton burn the mill?", "Who owned the mill?", "What broke the wheel?"]
    assert [answer.found for answer in narrkit.ask(STORIES["mill"], questions)] == [False, False, True, True]


def test_the_default_models_answer_from_a_long_story():
    answer = narrkit.ask(NOVEL, "What did the smith melt?")
    assert ("kettles" in answer.text, answer.evidence[0].chapter) == (True, "CHAPTER III. The Bell")


def test_the_trained_questioner_writes_a_quiz_whose_answers_are_in_the_story():
    (written,) = narrkit.quiz(STORIES["mill"], count=1)
    assert written.question.endswith("?")
    assert written.answer.strip(".").split()[-1] in STORIES["mill"]


@pytest.mark.parametrize("reader", ["extractive", "parrot"])
def test_a_reader_finds_the_answer_in_a_passage_of_several_windows(reader):
    story, question, _ = QUIZ[3]
    answer = narrkit.ask(" ".join(STORIES.values()), question, "model.max_input=80", reader=reader)
    assert answer.text in ("kettles", "his own kettles")
    assert answer.evidence[0].text in STORIES[story]


def test_a_real_decoder_finds_a_text_nearly_as_likely_in_4_bits():
    pair = [("A story.", f" {STORIES['mill']}")]
    models = [narrkit.Model("HuggingFaceTB/SmolLM2-135M-Instruct", precision=name) for name in ("int4", "float32")]
    rounded, exact = (model.score(pair)[0].mean for model in models)
    assert rounded != exact
    assert rounded == pytest.approx(exact, rel=0.12)


def test_the_shipped_ranker_prefers_a_sound_lead_up():
    start = "Petra's mill stood by the river. A flood broke its wheel."
    lasts = ["She could not afford a new one.", "So she sold the mill.", "She vowed to keep it for ever, and she did."]
    ranker = narrkit.load(Ranker, "cross-encoder")
    sound, *others = ranker.score([f"{start} {last}" for last in lasts], ["Petra sold the mill."])
    assert sound > max(others)


def test_edgar_writes_the_same_story_from_the_same_seed():
    def write(seed):
        small = ["model=smollm2-135m", "generator.inferrer.model=smollm2-135m", "generator.steps=1"]
        return narrkit.generate("Zoë burned the letters.", *small, generator="edgar-fast", seed=seed)

    story = write(1)
    (step,) = story.steps
    assert story.text == f"{step.text} Zoë burned the letters."
    assert step.question.startswith("Why")
    assert story == write(1) != write(2)
