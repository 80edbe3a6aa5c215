from dataclasses import dataclass
from pathlib import Path

import pytest

import narrkit
from narrkit import Model, Objective, Question, Questioner, QuestionRequest, WrittenQuestion, testing
from narrkit.config.job import Job
from narrkit.text.elements import element_of
from samples import FILLER, QUIZ, STORIES, FirstWord, ServedScripted

MILL = STORIES["mill"]


def written(replies, request):
    backend = ServedScripted(list(replies))
    (question,) = narrkit.load(Questioner, "prompt", model=Model("chat", backend=backend)).write([request])
    return question, [prompt.request for prompt in backend.prompts]


@pytest.mark.parametrize(
    "reply",
    [
        "Question: Who owned the mill?\nAnswer: Petra",
        "Sure! Here is one:\n\n**Question:** Who owned the mill?\n\n**Answer:** Petra\n\nWould you like another?",
        '1. "Who owned the mill?"\nPetra',
        "Q: Who owned the mill?\nA: Petra",
        "Who owned the mill? Answer: Petra",
    ],
)
def test_a_question_and_its_answer_are_taken_out_of_a_reply(reply):
    assert written([reply], QuestionRequest(MILL, element="character"))[0] == WrittenQuestion(QUIZ[0][1], "Petra")


def test_an_answer_that_the_reply_lacks_is_asked_for_and_a_given_one_is_kept():
    question, prompts = written(["Who owned the mill?", "Petra"], QuestionRequest(MILL, element="feeling"))
    assert question == WrittenQuestion("Who owned the mill?", "Petra")
    assert ["how a character felt" in prompts[0], prompts[1].endswith("Who owned the mill?")] == [True, True]
    question, (prompt,) = written(["Who carved it? Answer: Petra"], QuestionRequest(MILL, "{element} Anton"))
    assert (question.answer, "is: {element} Anton" in prompt) == ("{element} Anton", True)


def test_an_unknown_element_is_refused():
    with pytest.raises(narrkit.InputError, match="feeling"):
        written([], QuestionRequest(MILL, element="feelings"))


def test_a_passage_that_is_too_long_is_cut_to_where_the_answer_is(monkeypatch):
    monkeypatch.setattr(ServedScripted, "fits", lambda self, model, prompt, tokens: len(prompt.request) < 2000)
    _, (prompt,) = written(["What?"], QuestionRequest(f"{FILLER} {STORIES['bell']} {FILLER}", "his own kettles"))
    assert (STORIES["bell"] in prompt, len(prompt) < 2000) == (True, True)


def test_it_keeps_the_contract_which_a_changed_answer_breaks():
    testing.check(narrkit.load(Questioner, "prompt", model=testing.stand_in_model("Who left? Answer: Petra")))

    @dataclass
    class Changing(Questioner):
        def write(self, requests):
            return [WrittenQuestion("Who left?", "Anton") for _ in requests]

    with pytest.raises(AssertionError, match="changed the answer"):
        testing.check(Changing())


@pytest.mark.parametrize(
    ("question", "element"),
    [
        ("To whom did Petra sell it?", "character"),
        ("Where was the mill?", "setting"),
        ("What did Anton do when it broke?", "action"),
        ("How did Petra feel?", "feeling"),
        ("Why did Petra feel sad?", "causal relationship"),
        ("What happened after the flood?", "outcome"),
        ("What will happen to the mill?", "prediction"),
        ("Who did Will meet?", "character"),
    ],
)
def test_a_questions_wording_gives_its_element(question, element):
    assert element_of(question) == element


@dataclass
class Knowing(Questioner):
    """Knows the first three questions of the sample quiz."""

    def write(self, requests):
        known = {answer: question for _, question, answer in QUIZ[:3]}
        return [WrittenQuestion(known.get(request.answer, ""), request.answer) for request in requests]


def test_a_run_scores_questions_against_the_datasets_own_and_by_round_trip(quiz):
    round_trip = narrkit.load(narrkit.Evaluator, "round-trip", reader=FirstWord())
    run = narrkit.evaluate(quiz, questioner=Knowing(), evaluator=["rouge", round_trip])
    first = run.predictions()[0]
    assert (first["answer"], first["prediction"], first["references"]) == ("Petra", QUIZ[0][1], [QUIZ[0][1]])
    assert run.metrics["rougeL"]["value"] == pytest.approx(300 / 7)
    assert [line["scores"]["round_trip"] for line in run.predictions()] == [100, 0, 100, 0, 0, 0, 0]
    assert "|questioner:" in run.results["signature"]
    assert narrkit.score(run, evaluator=["rouge", round_trip]).metrics == run.metrics
    with pytest.raises(narrkit.InputError, match="not on the same items"):
        narrkit.compare(run, narrkit.evaluate(quiz, reader="tfidf"))


def test_the_round_trips_protocol_is_the_same_under_every_seed():
    evaluator = narrkit.load(narrkit.Evaluator, "round-trip", "reader.model.precision=int8")
    before = evaluator.protocol()
    evaluator.reader.set_up(7, None)
    assert evaluator.protocol() == before


def test_the_objective_writes_both_sorts_of_example():
    question = Question("Who owned the mill?", MILL, references=("Petra",))
    examples = [
        narrkit.load(Objective, "question-generation", element_share=share).prepare([question], 0).examples[0]
        for share in (0, 1)
    ]
    assert [example.target for example in examples] == ["Who owned the mill?", "Who owned the mill? Answer: Petra"]
    assert [example.input.endswith("Petra") for example in examples] == [True, False]


def test_a_trained_questioner_is_evaluated_with_its_own_template(cli, quiz, tiny):
    settings = ["objective=question-generation", "objective.answer_template={answer} / {passage}"]
    settings += ["trainer.max_steps=1", "model.max_input=512", "eval.evaluator=rouge", "eval.questioner.max_tokens=4"]
    assert (
        cli("train", *settings, f"model={tiny('t5')}", "--data", quiz, "--eval-data", quiz, "--out", "new").status == 0
    )
    folder = Path("new").resolve()
    assert narrkit.Run(folder / "eval").results["kind"] == "questioner"
    assert "narrkit quiz STORY" in (folder / "README.md").read_text()
    questioner = narrkit.load(Questioner, "prompt", model=str(folder))
    assert questioner._prompt(QuestionRequest(MILL, "Petra")).request == f"Petra / {MILL}"


@pytest.mark.parametrize(
    ("overrides", "adapter"),
    [
        ([], "questioner-flan-t5-base"),
        (["model=flan-t5-base"], "questioner-flan-t5-base"),
        (["model=flan-t5-large"], "none"),
        (["backend=ollama", "model.id=qwen3:8b"], "none"),
        (["adapter=none"], "none"),
        (["questioner=prompt-untrained"], None),
    ],
)
def test_the_shipped_adapter_is_put_only_on_its_own_base_model(overrides, adapter):
    job = Job.compose("quiz", overrides, {})
    assert job.components["questioner"].model.adapter == adapter
    assert job.components["reader"].model.adapter is None
