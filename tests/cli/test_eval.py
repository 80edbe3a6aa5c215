import json

import pytest

from samples import STORIES


def test_show_prompt_prints_what_the_model_is_given_and_makes_no_run(cli, quiz, tiny, tmp_path):
    settings = (f"model={tiny('t5')}", "backend=torch", "reader.template={question} | {passage}")
    result = cli("eval", "--data", quiz, "--show-prompt", "3", "--json", *settings)
    assert json.loads(result.out) == [f"Who lost her goat? | {STORIES['goat']}"]
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("flags", [[], ["--dry-run"], ["-m", "--dry-run"]])
def test_a_dry_run_refuses_the_template_that_the_real_run_does(cli, quiz, tiny, flags):
    result = cli("eval", "--data", quiz, f"model={tiny('t5')}", "reader.template={story} {question}", *flags)
    assert (result.status, "template field 'story'" in result.err) == (2, True)


def test_a_wrong_template_for_the_evaluation_is_refused_before_training(cli, quiz, tiny, tmp_path):
    words = ("objective=supervised", f"model={tiny('t5')}", "eval.reader.template={story} {question}")
    result = cli("train", *words, "--data", quiz, "--eval-data", quiz, "--out", "model")
    assert (result.status, "template field 'story'" in result.err) == (2, True)
    assert not (tmp_path / "model").exists()
