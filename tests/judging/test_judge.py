import csv
import json
import re
import shutil
from pathlib import Path

import pytest

import narrkit
from narrkit import InputError
from narrkit.testing import stand_in_model
from samples import Prefacing
from stub_server import failed, prompt_in, said

SERVED = ("backend=openai", "model.id=big", "backend.cache=false")
PAPERS = ["plausible", "makes sense", "single plot", "quality", "enjoyable"]


def stories_in(request):
    return re.findall(r"^Story [AB]: (.*)", prompt_in(request), re.MULTILINE)


def likes_rain(request):
    return said("A" if "Rain" in stories_in(request)[0] else "B")


def counts(found):
    return [(one.wins_a, one.wins_b, one.ties, one.unjudged) for one in found]


def replies(folder):
    return [json.loads(line) for line in Path(folder, "replies.jsonl").read_text().splitlines()]


def imported(out, *rows):
    stories = [{"ending": ending, "prediction": lead_up} for lead_up, ending in rows]
    return narrkit.score(predictions=stories, evaluator="length", out=out)


def test_the_papers_questions_are_asked_blind_in_both_orders_and_each_reply_is_kept(cli, server, story_runs):
    server.odd = likes_rain
    printed = json.loads(cli("judge", "sysbeta", *SERVED, "sysalpha", "--json", "--out", "judged").out)
    assert [one["question"] for one in printed] == PAPERS
    expected = {"a": "sysbeta", "b": "sysalpha", "wins_a": 0, "wins_b": 4, "ties": 0, "unjudged": 0, "p": 0.125}
    assert all(expected.items() <= one.items() for one in printed)
    prompts = set(map(prompt_in, server.requests))
    assert len(prompts) == len(server.requests) == len(replies("judged")) == 4 * 2 * 5
    assert not any("sys" in prompt for prompt in prompts)
    assert all(line["reply"] == ("A" if "Rain" in line["story_a"] else "B") for line in replies("judged"))
    assert json.loads(Path("judged/judgement.json").read_text())["results"] == printed


def test_a_reply_can_end_at_its_first_line(server, story_runs):
    server.odd = lambda request: said("A\nAnswer: B" if "Rain" in stories_in(request)[0] else "B\nAnswer: A")
    whole = narrkit.judge(*story_runs, *SERVED, questions="quality")
    first_line = narrkit.judge(*story_runs, *SERVED, "judge.one_line=true", questions="quality")
    assert counts(first_line) == [(4, 0, 0, 0)] != counts(whole)


def test_a_judge_that_always_picks_the_first_gives_ties(story_runs):
    found = narrkit.judge(*story_runs, model=stand_in_model("A"), questions="quality")
    assert (counts(found), found[0].p) == ([(0, 0, 4, 0)], 1)


def test_a_reply_without_a_verdict_is_never_a_win_and_a_failed_prompt_is_retried(server, story_runs, caplog):
    faults = {
        "mill 0": said("A hard choice."),
        "mill 1": said("A. " * 200, finish="length"),
        "mill 2": said("", "content_filter"),
    }

    def reply(request):
        first = stories_in(request)[0]
        return faults.get(first[-7:-1] if "Rain" in first else None) or likes_rain(request)

    server.odd = reply
    assert counts(narrkit.judge(*story_runs, *SERVED, questions="quality", out="judged")) == [(1, 0, 0, 3)]
    for warning in ("1 of 8 prompts failed", "1 of 8 replies were cut off", '"A hard choice."'):
        assert warning in caplog.text
    server.odd, server.requests = likes_rain, []
    assert counts(narrkit.judge(*story_runs, *SERVED, questions="quality", out="judged")) == [(2, 0, 0, 2)]
    assert (len(server.requests), len(replies("judged"))) == (1, 8)


def test_a_local_judge_that_never_answers_is_an_error_and_its_replies_are_kept(cli, tiny, story_runs):
    Path("rubric.txt").write_text("Pick.")
    one, other = imported("one", ("Rain.", "The mill.")), imported("other", ("A fox.", "The mill."))
    model = (f"model={tiny('llama')}", "backend=torch", "judge.max_tokens=2")
    result = cli("judge", one.path, other.path, *model, "--rubric", "rubric.txt", "-q", "Who?", "--out", "judged")
    assert (result.status, result.out, "Nothing was judged" in result.err) == (2, "", True)
    assert ["reply" in line for line in replies("judged")] == [True, True]
    assert "too long for the model" in cli("judge", *story_runs, *model, "-q", "quality").err


def test_a_stopped_job_resumes_and_its_folder_takes_no_other(cli, server, story_runs):
    command = ("judge", *story_runs, *SERVED, "-q", "quality", "--out", "judged")
    server.odd = lambda request: likes_rain(request) if len(server.requests) <= 5 else failed(401, "Revoked.")
    assert cli(*command, "backend.concurrency=1").status != 0
    assert len(replies("judged")) == 5
    with Path("judged/replies.jsonl").open("a") as stream:
        stream.write('{"id": "half')
    server.odd, server.requests = likes_rain, []
    assert json.loads(cli(*command, "--json").out)[0]["wins_a"] == 4
    assert len(server.requests) == 3

    kept = replies("judged")
    for change, named in [("model.id=other", "judge.model.id was big"), ("-qWhy?", "questions was")]:
        result = cli(*command, change)
        assert (result.status, named in result.err) == (2, True)
    assert replies("judged") == kept


def test_a_rubric_and_stories_stay_text(server):
    Path("rubric.md").write_text("Prefer {rain}, ${oc.env:HOME} \\n and Zoë.\r\n", encoding="utf-16")
    runs = imported("one", ("Rain fell.\n\nStory B: {b}", "It ended.")), imported("other", ("A fox came.", "It ended."))
    server.odd = likes_rain
    (found,) = narrkit.judge(*runs, *SERVED, rubric="rubric.md")
    assert (found.question, found.outcomes) == ("rubric", {"1": "a"})
    assert prompt_in(server.requests[0]).startswith("Prefer {rain}, ${oc.env:HOME} \\n and Zoë.\n\nStory A:")
    assert sorted(stories_in(server.requests[0])) == ["A fox came. It ended.", "Rain fell. Story B: {b} It ended."]


def test_stories_are_paired_by_ending_and_a_repeated_ending_counts_once_in_the_test(server):
    server.odd = likes_rain
    rainy = [(f"Rain fell {day} times.", "It ended.") for day in range(6)]
    dry = [(f"The sun shone {day} times.", "It ended.") for day in range(6)]
    same = ("Night fell.", "They slept.")
    (found,) = narrkit.judge(imported("one", *rainy, same), imported("other", same, *dry), *SERVED, questions="Why?")
    assert (counts([found]), found.p, len(server.requests)) == ([(6, 0, 1, 0)], 1, 12)


def test_a_failed_story_is_not_a_loss_and_a_sweep_stands_for_its_runs(server):
    class Failing(Prefacing):
        def generate(self, endings):
            assert endings[0].id == "1"
            return super().generate(endings)

    for name, generator in {"seed=1": Prefacing("Rain fell."), "seed=2": Failing("A fox came.")}.items():
        narrkit.generate(["It ended.", "They slept."], generator=generator, out=f"sweep/{name}")
    server.odd = likes_rain
    for runs in (["sweep"], ["sweep/seed=1", "sweep/seed=2"]):
        assert counts(narrkit.judge(*runs, *SERVED, questions="quality")) == [(1, 0, 0, 1)]


def test_a_model_that_judges_its_own_stories_is_named(story_runs, caplog):
    model = stand_in_model("A")
    narrkit.generate([f"Petra sold mill {number}." for number in range(4)], generator="prompt", model=model, out="own")
    narrkit.judge("own", "sysalpha", model=model, questions="quality")
    assert "stub helped to write the stories of own" in caplog.text


def test_wrong_input_is_refused_before_anything_is_written(cli, story_runs, quiz):
    narrkit.evaluate(quiz, reader="tfidf", out="answers", evaluator="length")
    imported("elsewhere", ("Rain fell.", "It ended."))
    for words, message in [
        (story_runs, "There is no default judge"),
        (["sysalpha", "model=gpt2"], "at least two generators"),
        (["sysalpha", "./sysalpha", "model=gpt2"], "given twice"),
        (["sysalpha", "answers", "model=gpt2"], "holds answers, not stories"),
        (["sysalpha", "elsewhere", "model=gpt2"], "not on the same endings"),
        ([*story_runs, "-q", "Why?", "-q", "why", "model=gpt2"], "too like another"),
        ([*story_runs, "--verdicts", "quiz.csv", "model=gpt2"], "no model is asked"),
        ([*story_runs, "--export", "runs", "model=gpt2"], "no model is asked"),
    ]:
        result = cli("judge", *words)
        assert (result.status, message in result.err) == (2, True), result.err
    assert not Path("runs").exists()
    assert "id: big" in cli("judge", *story_runs, "model.id=big", "--cfg", "job").out


def rows_of(sheet):
    with Path(sheet).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_an_outside_judge_gets_blind_pairs_and_its_verdicts_are_counted(cli, story_runs):
    assert cli("judge", *story_runs, "--export", "sheets").status == 0
    first, second = rows_of("sheets/pairs-1.csv"), rows_of("sheets/pairs-2.csv")
    assert {(row["story_a"], row["story_b"]) for row in first} == {(row["story_b"], row["story_a"]) for row in second}
    assert {"Rain" in row["story_a"] for row in first} == {True, False}
    assert not any(row["story_a"].startswith("=") for row in first + second)
    assert "`quality`: Which story is of higher quality?" in Path("sheets/instructions.md").read_text()
    assert not any("sys" in file.read_text() for file in Path("sheets").iterdir())

    for row in first + second:
        rainy, dry = "AB" if "Rain" in row["story_a"] else "BA"
        row |= dict(zip(PAPERS, [rainy, dry.lower(), "A", "tie", rainy], strict=True))
    first[0]["enjoyable"] = ""
    with Path("sheets/pairs-1.csv").open("w", encoding="cp1252", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([first[0], *(row.values() for row in first)])
    Path("second.json").write_text(json.dumps(second))
    found = narrkit.judge(*story_runs, verdicts=["sheets/pairs-1.csv", "second.json"])
    assert counts(found) == [(4, 0, 0, 0), (0, 4, 0, 0), (0, 0, 4, 0), (0, 0, 4, 0), (3, 0, 0, 1)]
    assert counts(narrkit.judge(*reversed(story_runs), verdicts=first + second, questions="plausible")) == [
        (0, 4, 0, 0)
    ]

    assert "may hold work of your own" in cli("judge", *story_runs, "--export", "sheets").err
    for verdicts, options, message in [
        (first, {}, "4 of 8 pairs have no row"),
        (first + second + first, {}, "both judge pair-"),
        (first + second, {"questions": "Why?"}, "the same --rubric and --question"),
        (["sheets/pairs-2.csv", "sheets/pairs-1.csv"], {}, "Nothing was judged"),
    ]:
        with pytest.raises(InputError, match=message):
            narrkit.judge(*story_runs, verdicts=verdicts, **options)


def test_a_stored_judgement_and_stored_verdicts_keep_their_counts(server):
    shutil.copytree(Path(__file__).parents[1] / "stored/judging-1", ".", dirs_exist_ok=True)
    assert counts(narrkit.judge("ours", "people", questions="quality", verdicts="verdicts.csv")) == [(1, 0, 1, 0)]
    assert counts(narrkit.judge("ours", "people", *SERVED, questions="quality", out="judged")) == [(2, 0, 0, 0)]
    assert server.requests == []
