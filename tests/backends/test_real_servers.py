"""Real Ollama and llama-server, serving SmolLM2-135M. `make test-servers` starts them and runs these."""

import os

import pytest

import narrkit
from narrkit import InputError

pytestmark = pytest.mark.servers

FACT, QUESTION = "The owner of the mill is Petra. ", "Who is the owner of the mill?"
RAIN = "The rain fell on the river all day. "
"""Nine tokens."""


def overrides(backend, variable, model="smol", path=""):
    return [f"backend={backend}", f"backend.base_url={os.environ[variable]}{path}", f"model.id={model}"]


@pytest.fixture(params=[("ollama", "TEST_OLLAMA_URL"), ("openai", "TEST_LLAMA_URL")], ids=["ollama", "llama-server"])
def served(request):
    return overrides(*request.param)


def item(story, **columns):
    return {"story": story, "question": QUESTION, "answer": "Petra", **columns}


def test_free_and_multiple_choice_questions_are_answered_and_judged_and_a_repeat_sends_nothing(served):
    rows = [item(FACT), item(FACT, choices=["Petra", "Anton"])]
    judge = [f"evaluator.judge.model.{override.removeprefix('model.')}" for override in served]
    command = [*served, "evaluator=judge", *judge, "evaluator.judge.max_tokens=16"]
    run = narrkit.evaluate(rows, *command)
    free, choice = run.predictions()
    assert "Petra" in free["prediction"]
    assert choice["prediction"] in choice["choices"]  # so small a model picks a letter by chance
    assert free["judge_reply"] and run.metrics["judge"]["n"] >= 1
    assert min(run.results["usage"][count] for count in ("requests", "prompt_tokens", "completion_tokens")) > 0
    assert ",context=8192" in run.results["signature"]
    again = narrkit.evaluate(rows, *command)
    assert (again.predictions(), again.results["usage"]["requests"]) == (run.predictions(), 0)


def test_a_novel_that_exceeds_the_context_is_searched_and_the_run_says_so(served, caplog):
    caplog.set_level("INFO", "narrkit")
    novel = RAIN * 2000 + "\n\n" + FACT + "\n\n" + RAIN * 2000
    answer = narrkit.ask(novel, QUESTION, *served, "retriever=lexical", "qa.budget=1200")
    assert answer.evidence[0].text == FACT.strip()  # so small a model cites the passage, but may echo the question
    assert "only the most relevant passages" in caplog.text


def test_a_story_is_written(served):
    story = narrkit.generate("Petra sold the mill.", *served, "generator=prompt", "generator.steps=1")
    assert story.finished
    assert story.text == f"{story.steps[0].text} Petra sold the mill."


def test_ollama_reads_past_its_default_context_and_its_v1_is_caught_cutting_the_prompt():
    rows = [item(FACT + RAIN * 120)]
    run = narrkit.evaluate(rows, *overrides("ollama", "TEST_OLLAMA_URL", "smol-1k"), "reader.max_tokens=12")
    assert run.results["usage"]["prompt_tokens"] > 1100
    assert "Petra" in run.predictions()[0]["prediction"]
    with pytest.raises(InputError, match="read only 1,024 tokens"):
        narrkit.evaluate(rows, *overrides("openai", "TEST_OLLAMA_URL", "smol-1k", "/v1"), "reader.max_tokens=12")


def test_requests_that_overflow_llama_servers_shared_context_are_sent_again(caplog):
    caplog.set_level("INFO", "narrkit")
    rows = [item(f"{name} came. {FACT}{RAIN * 16}") for name in ("Ada", "Bo", "Cy", "Di", "Ed")]
    run = narrkit.evaluate(rows, *overrides("openai", "TEST_SMALL_LLAMA_URL"), "reader.max_tokens=12")
    assert "status 500" in caplog.text
    assert run.failed == 0


def test_a_prompt_that_llama_server_refuses_as_too_long_is_not_answered():
    with pytest.raises(InputError, match=r"context size.*model\.max_input"):
        narrkit.ask(FACT + RAIN * 70, QUESTION, *overrides("openai", "TEST_SMALL_LLAMA_URL"), "model.max_input=4000")
