import json
from pathlib import Path

import pytest

import narrkit
from narrkit import Run
from samples import QUIZ
from stub_server import evaluation, failed, prompt_in, said

SERVED = ("backend=openai", "model.id=big")
JUDGE = ("evaluator=judge", "evaluator.judge.model.backend=openai", "evaluator.judge.model.id=judge")
NOVEL = "Petra owned the mill. " + " ".join(f"On day {day} the rain fell on the river." for day in range(600))


def owners(count):
    return [{"story": f"P{n} owns the mill.", "question": "Who owns it?", "answer": f"P{n}"} for n in range(count)]


def fail_on(server, numbers):
    server.odd = lambda request: int(prompt_in(request).split()[0][1:]) in numbers and said(None)


def test_a_run_saves_its_usage_and_each_raw_reply_and_a_repeat_sends_nothing(server):
    verdict = said("Both name one man.\nYes", usage={"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 40})
    server.odd = lambda request: request["model"] == "judge" and verdict
    run = narrkit.evaluate(owners(3), *SERVED, *JUDGE)
    assert run.results["usage"] == {"requests": 6, "cached": 0, "prompt_tokens": 330, "completion_tokens": 99}
    line = run.predictions()[0]
    assert (line["reply"], line["judge_reply"]) == ("P0\nMore.", "Both name one man.\nYes")
    again = narrkit.evaluate(owners(3), *SERVED, *JUDGE)
    assert again.results["usage"] == {"requests": 0, "cached": 6, "prompt_tokens": 0, "completion_tokens": 0}
    assert (again.predictions(), len(server.requests)) == (run.predictions(), 6)
    rescored = narrkit.score(run, "evaluator=exact-match")
    assert "judge_reply" not in rescored.predictions()[0]
    assert "usage" not in rescored.results


@pytest.mark.parametrize("overrides", [[], ["model.max_input=4000"], ["qa.budget=9000"]])
def test_the_tokens_are_announced_before_a_job_and_in_a_dry_run(cli, server, overrides):
    prose = NOVEL.translate(str.maketrans("0123456789", "abcdefghij"))  # digits take more tokens than `sent` counts
    rows = [{"story": prose, "question": f"What fell on day {day}?", "answer": "rain"} for day in "bcdefg"]
    Path("novel.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command = evaluation("novel.jsonl", "retriever=lexical", "--limit", 5, *overrides)
    (estimate,) = json.loads(cli(*command, "--dry-run", "--json").out)
    assert f"{estimate['prompt_tokens']:,}" in cli(*command, "--dry-run").out
    assert not server.requests
    messages = cli(*command).err
    assert f"about {estimate['prompt_tokens']:,} prompt tokens" in messages
    assert "Requests: 5 sent, 0 cached. Tokens: 500 in, 15 out." in messages
    sent = sum(len(turn["content"]) for request in server.requests for turn in request["messages"]) / 4
    assert estimate["prompt_tokens"] == pytest.approx(sent, rel=0.15)
    assert ("only the most relevant passages" in messages) == bool(overrides)


def test_ask_and_generate_announce_their_tokens(cli, server, story):
    server.odd = lambda request: said("Ada ran. Ada fell. Ada wept.")
    for command in (["ask", story, "-q", "Who?"], ["generate", "--ending", "Ada slept.", "generator=prompt"]):
        assert "This job will send about" in cli(*command, *SERVED).err


@pytest.mark.parametrize("cache", ["true", "false"])
def test_the_token_limit_stops_a_run_which_the_same_command_resumes(cli, quiz, server, cache):
    command = evaluation(quiz, "backend.token_limit=520", f"backend.cache={cache}")
    stopped = cli(*command)
    assert (stopped.status, "backend.token_limit is 520" in stopped.err) == (1, True)
    assert 0 < len(Run("run").predictions()) < len(QUIZ)
    assert 0 < Run("run").results["usage"]["prompt_tokens"] == 100 * len(server.requests) <= 520
    assert any(cli(*command).status == 0 for _ in QUIZ)
    assert Run("run").results["usage"]["requests"] == len(server.requests) == len(QUIZ)


def test_the_readers_token_limit_covers_the_judge_and_may_be_raised(server):
    server.odd = lambda request: request["model"] == "judge" and said("Yes")
    with pytest.raises(narrkit.NarrkitError, match="token_limit"):
        narrkit.evaluate(owners(3), *SERVED, *JUDGE, "backend.token_limit=400", out="run")
    assert {request["model"] for request in server.requests} == {"big"}
    assert narrkit.evaluate(owners(3), *SERVED, *JUDGE, out="run").metrics["judge"]["value"] == 100


def test_the_same_command_retries_only_the_failed_items(server):
    def run():
        server.requests.clear()
        return narrkit.evaluate(owners(24), *SERVED, "evaluator=exact-match", "backend.cache=false", out="run")

    fail_on(server, range(1, 24, 2))
    assert run().failed == 12
    assert (run().failed, run().results["status"]) == (12, "complete")
    fail_on(server, [3])
    assert run().failed == 1
    assert {prompt_in(request).split()[0] for request in server.requests} == {f"P{n}" for n in range(1, 24, 2)}
    server.odd = lambda request: failed(401, "Expired.")
    with pytest.raises(narrkit.NarrkitError):
        run()
    assert Run("run").results["status"] == "complete"
    fail_on(server, [])
    repaired = run()
    assert (repaired.failed, len(server.requests), repaired.metrics["exact_match"]["value"]) == (0, 1, 100)
    assert [line["prediction"] for line in repaired.predictions()] == [f"P{n}" for n in range(24)]


@pytest.mark.parametrize(("wrong", "failing", "undecided"), [(0, 12, True), (22, 2, False)])
def test_no_winner_is_named_that_failed_items_could_change(cli, server, wrong, failing, undecided):
    server.odd = lambda request: said(prompt_in(request).split()[0])
    narrkit.evaluate(owners(24), *SERVED, "evaluator=[exact-match,bleu]", out="sound")
    numbers = {f"P{n}": None for n in range(1, 2 * failing, 2)}
    server.odd = lambda request: said(numbers.get(owner := prompt_in(request).split()[0], "Anton" if wrong else owner))
    narrkit.evaluate(owners(24), "backend=openai", "model.id=flaky", "evaluator=[exact-match,bleu]", out="flaky")
    (found,) = narrkit.compare("sound", "flaky", metric="exact_match")
    assert found.difference >= 50
    assert (found.undecided, found.p > 0.05, found.low <= 0) == (undecided,) * 3
    assert len(narrkit.compare("sound", "flaky", metric="bleu")) == 1
    cli("report", "sound", "flaky", "--out", "report.html")
    page = Path("report.html").read_text()
    assert ("failed items could change" in page, "is best on" in page) == (undecided, not undecided)


@pytest.mark.parametrize(
    ("overrides", "method", "context"),
    [([], "qa:whole", 128_000), (["model.max_input=4000"], "qa:excerpt,lexical,budget=40000", 4000)],
)
def test_the_signature_and_each_item_say_how_the_story_was_read(server, overrides, method, context):
    server.pages = {"/v1/models": {"data": [{"id": "file.gguf"}]}}
    rows = [{"story": story, "question": "Who owned the mill?", "answer": "Petra"} for story in (NOVEL, NOVEL[:99])]
    run = narrkit.evaluate(rows, *SERVED, *JUDGE, "retriever=lexical", *overrides)
    signature = run.results["signature"]
    assert {method, f"model:big,served-as=file.gguf,context={context}"} <= set(signature.split("|"))
    assert not any(word in signature for word in ("vote", "float32", "int8"))
    assert run.config()["reader"]["model"]["precision"] == "auto"
    assert [line["whole_story"] for line in run.predictions()] == [not overrides, True]
