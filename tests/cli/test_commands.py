import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import narrkit
from narrkit.cli import COMMANDS
from narrkit.models import pipelines
from samples import STORIES, FirstWord


def test_help_imports_no_library():
    script = (
        "import sys, importlib, narrkit.cli as cli; cli.main(['--help']);"
        "[importlib.import_module(f'narrkit.cli.{name}') for name in cli.COMMANDS];"
        "print({'torch', 'hydra', 'numpy', 'rich', 'pydantic'} & set(sys.modules))"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert all(command in out for command in COMMANDS)
    assert out.endswith("set()\n")


def test_ask_takes_overrides_anywhere_and_keeps_questions_as_text(cli, story):
    Path("more.txt").write_text("Where had it climbed?\n")
    question = "Who lost Zoë's goat, ${oc.env:HOME}=[1]?"
    result = cli("ask", "reader=tfidf", story, "-q", question, "seed=1", "--questions", "more.txt", "--json")
    first, second = json.loads(result.out)
    evidence = [{"start": 0, "end": 24, "text": "Zoë Muñoz lost her goat."}]
    assert (first["question"], first["answer"], first["evidence"]) == (question, "Zoë Muñoz lost her goat.", evidence)
    assert second["answer"] == "It had climbed onto the church roof."
    assert (result.status, result.err) == (0, "")


def test_eval_then_compare(cli, quiz):
    assert "rougeL" in cli("eval", "--data", quiz, "reader=tfidf", "--out", "a").out
    cli("eval", "--config", "a/config.yaml", "--out", "b")
    first = json.loads(cli("compare", "a", "b", "--json").out)[0]
    assert {"a": "a", "b": "b", "metric": "rouge1", "difference": 0, "p": 1}.items() <= first.items()
    assert first["low"] < 0 < first["high"]


def test_config_and_plugins_list(cli):
    assert yaml.safe_load(cli("config", "eval", "generator=prompt").out)["dataset"] == {"component": "endings"}
    listed = {(one["kind"], one["name"]): one for one in json.loads(cli("plugins", "list", "--json").out)}
    assert (listed["reader", "parrot"]["plugin"], listed["generator", "edgar-fast"]["preset"]) == ("parrot", True)
    assert all(one["summary"] for one in listed.values())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["asq"], "Did you mean ask"),
        (["ask", "absent.txt", "-q", "Who?"], "Cannot read absent.txt"),
        (["ask", "empty.txt", "-q", "Who?"], "empty.txt is empty"),
        (["ask", "story.txt"], "no question"),
        (["ask", "story.txt", "-q", " "], "question is empty"),
        (["ask", "story.txt", "-q", "Who?", "model=./absent"], "no folder ./absent"),
        (["ask", "story.txt", "-q", "Who?", "model=."], "has no config.json"),
        (["ask", "story.txt", "-q", "Who?", "model=nobody/nothing"], "Cannot fetch nobody/nothing"),
        (["ask", "story.txt", "-q", "Who?", "reader=parrot", "reader.rewriter.pipeline=xx"], "spacy download xx"),
        (["generate", "--ending", ""], "ending is empty"),
        (["eval"], "Add --data"),
        (["eval", "--data", "absent.csv"], "no file or folder absent.csv"),
        (["eval", "--data", "story.txt"], "no column 'story'"),
        (["eval", "--data", "story.txt", "dataset=endings"], "has no questions"),
        (["eval", "--data", "quiz.csv", "--limit", "0"], "at least 1"),
        (["compare", ".", "."], "no results.json"),
    ],
)
def test_bad_input_gets_one_short_message_and_status_2(cli, story, quiz, monkeypatch, words, message):
    def offline(*args, **kwargs):
        raise OSError("no network")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    Path("empty.txt").write_text(" \n")
    result = cli(*words)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
    assert not Path("runs").exists()


def test_other_failures_are_status_1_and_an_interruption_is_130(cli, story, add_plugin, monkeypatch):
    add_plugin({"first": FirstWord})
    FirstWord.fails_on = {"Who?"}
    words = ("ask", story, "-q", "Who?", "reader=first")
    assert (cli(*words).status, cli(*words).err) == (
        1,
        "error: RuntimeError: the reader broke. Add --debug to see where.\n",
    )
    with pytest.raises(RuntimeError):
        cli(*words, "--debug")
    monkeypatch.setattr(FirstWord, "answer", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
    assert cli(*words).status == 130


def test_without_a_spacy_pipeline_the_demo_says_so_and_uses_the_default_reader(cli, monkeypatch):
    real_ask = narrkit.ask

    def ask(story, questions, reader="tfidf"):
        return real_ask(story, questions, reader=reader)

    monkeypatch.setattr(pipelines, "_is_present", lambda name: False)
    monkeypatch.setattr(pipelines, "_download", lambda name: False)
    monkeypatch.setattr("narrkit.ask", ask)
    monkeypatch.setattr("narrkit.generate", lambda ending, **_: narrkit.Story(ending, ending))
    result = cli("demo")
    assert "en_core_web_sm is not installed" in result.err
    assert "The default reader answers" in result.out
    announced = result.out.partition("A story")[0]
    edgar, parrot = narrkit.load(narrkit.Generator, "edgar"), narrkit.load(narrkit.Reader, "parrot")
    assert all(part.model.id in announced for part in (edgar, parrot))
    assert "A: Joren lay in bed with a fever." in result.out


def test_a_file_name_is_not_taken_for_the_story():
    with pytest.raises(narrkit.InputError, match="pass Path"):
        narrkit.ask("story.txt", "Who?")
    assert narrkit.ask(STORIES["mill"], [], reader="tfidf") == []
