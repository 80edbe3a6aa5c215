import json
from pathlib import Path

import pytest

import narrkit
from narrkit import Generator, InputError, Model, Narrative, Objective
from narrkit_edgar import Inference, WhyQuestion
from narrkit_edgar.baselines import BackwardBart
from narrkit_edgar.inferences import CometInferrer
from narrkit_edgar.question_answering import Eli5Answerer
from samples import STORIES, Scripted

NUMBERED = " ".join(f"Event {number} came." for number in range(60))


def test_the_preset_has_the_papers_settings():
    edgar = narrkit.load(Generator, "edgar-paper")
    answerer = edgar.answerer
    assert (2 * edgar.inferences, edgar.window, edgar.ask_directly, edgar.wording) == (8, 5, False, "paper")
    assert (answerer.answers, answerer.repetition_penalty, answerer.length_penalty, answerer.max_tokens) == (
        15,
        10,
        3,
        150,
    )
    assert [type(stage).__name__ for stage in (edgar.inferrer, edgar.screen, edgar.ranker)] == [
        "CometInferrer",
        "NoScreen",
        "PerplexityRanker",
    ]


def test_a_backend_that_cannot_apply_the_penalties_says_so(cli, tiny):
    stand_ins = [f"{key}={tiny('t5')}" for key in ("model", "generator.inferrer.model", "generator.ranker.model")]
    words = ("generator=edgar-paper", *stand_ins, "generator.reader=tfidf", "backend=ctranslate2")
    refused = cli("generate", "--ending", "Petra left.", *words)
    assert refused.status == 2
    assert "does not offer penalties" in refused.err


def test_comets_inferences_lose_their_to_and_its_none():
    model = Model("scripted", backend=Scripted(["to leave town"] * 8 + ["none"] * 8))
    assert CometInferrer(model).infer(["Petra left.", "Rain fell."], 4, 0) == [Inference("xIntent", "leave town")]
    assert model.backend.prompts == ["Petra left. xIntent [GEN]", "Petra left. xNeed [GEN]"]


def test_answers_draw_on_the_users_references_and_respect_their_bans():
    Path("tales").mkdir()
    for name, text in STORIES.items():
        Path("tales", f"{name}.txt").write_text(text)
    Path("bans.txt").write_text("Dark Magic\r\n")
    answerer = Eli5Answerer(answers=1, references="tales", banned_file="bans.txt")
    questions = [WhyQuestion("Why?", "Petra", "", horizon="Rain fell.")] * 3
    model = Model("scripted", backend=Scripted(["It hailed. And the", "By dark magic.", "In fact, no."] * 5))
    assert [answerer.answer(model, questions, [], seed) for seed in range(5)] == [[["It hailed."], [], []]] * 5
    drawn = {prompt.removeprefix("question: Why? context: <P> ") for prompt in model.backend.prompts}
    assert len(drawn) > 1
    assert drawn <= set(STORIES.values())
    assert model.backend.decodings[0].horizon == "Rain fell."


@pytest.mark.parametrize(
    ("reply", "is_kept"), [("Edit: it hailed.", False), ("It hailed.</P> It snowed.", False), ("Credit: a bank.", True)]
)
def test_a_banned_phrase_may_open_or_close_with_a_mark(reply, is_kept):
    model = Model("scripted", backend=Scripted([reply]))
    assert Eli5Answerer(answers=1).answer(model, [WhyQuestion("Why?", "Petra", "")], [], 0) == [[reply] * is_kept]


def test_backward_examples_are_the_2k_sentences_before_two():
    examples = narrkit.load(Objective, "backward").prepare([Narrative(NUMBERED)] * 2, seed=0).examples
    assert NUMBERED.startswith(" ".join(f"{one.target} {one.input}" for one in examples))
    assert {one.input.count(".") for one in examples} == {2}
    assert {2, 4, 6, 8} >= {one.target.count(".") for one in examples} != {2}


def test_plot_examples_hold_the_whole_text():
    examples = narrkit.load(Objective, "plot-lm").prepare([Narrative(NUMBERED)], seed=0).examples
    assert " ".join(one.target for one in examples) == NUMBERED


def test_backward_bart_sees_two_sentences_and_has_the_rest_as_its_horizon():
    model = Model("scripted", backend=Scripted(["A came. B came. C came.", "D came. And"]))
    assert (
        narrkit.generate("End.", generator=BackwardBart(model, steps=2, beams=1)).text
        == "D came. A came. B came. C came. End."
    )
    assert (model.backend.prompts[1], model.backend.decodings[1].horizon) == (
        "A came. B came.",
        "A came. B came. C came.",
    )
    with pytest.raises(InputError, match="objective=backward"):
        narrkit.generate("End.", generator="backward-bart")


@pytest.mark.parametrize(("objective", "family"), [("backward", "bart"), ("plot-lm", "gpt2")])
def test_what_an_objective_trains_can_be_used(tiny, objective, family):
    Path("tales.jsonl").write_text(json.dumps({"text": " ".join(list(STORIES.values())[:2])}))
    settings = ("trainer.max_steps=8", "trainer.learning_rate=1e-2", "trainer.warmup_steps=0", "trainer.batch_size=1")
    folder = narrkit.train("tales.jsonl", *settings, objective=objective, model=tiny(family), out="model")
    (example,) = (
        json.loads(line) for file in folder.glob("examples-1/*.jsonl") for line in file.read_text().splitlines()
    )
    before, after = (
        Model(str(one)).score([(example["input"], example["target"])])[0] for one in (tiny(family), folder)
    )
    assert after.total > before.total + 10
