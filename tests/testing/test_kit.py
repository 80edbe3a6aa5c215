import inspect
import runpy
import tomllib
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest
import yaml

import narrkit
from narrkit.config.job import Job
from narrkit.registry.entries import installed

pytestmark = pytest.mark.registers

KINDS = sorted({entry.kind for entry in installed() if isinstance(entry.source, type)} - {"trainer", "qa", "judge"})

LOCAL = '''
import narrkit

class FirstWords(narrkit.Reader):
    """Answers with the first words."""

    count: int = 1
    """How many of them."""

    def answer(self, questions):
        return [narrkit.Answer(" ".join(question.passage.split()[: self.count])) for question in questions]
'''


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_of_every_kind_works_as_it_is_written(cli, kind, monkeypatch, tmp_path):
    name = f"my-{kind}"
    assert cli("plugins", "new", name, "--kind", kind).status == 0
    folder = tmp_path / f"narrkit-{name}"
    monkeypatch.syspath_prepend(folder)
    module = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["entry-points"]["narrkit"][name]
    installed().add(import_module(module), name, "0.1.0")
    for chosen in (name, f"{name}-preset"):
        assert cli("plugins", "check", chosen).status == 0
    base = next(cls for cls in installed().find(kind, name).source.__mro__ if "KIND" in vars(cls))
    assert narrkit.load(base, name) != narrkit.load(base, f"{name}-preset")
    own_test = runpy.run_path(next(folder.glob("tests/*.py")))["test_it_keeps_the_contract"]
    own_test(*[tmp_path] * len(inspect.signature(own_test).parameters))


@pytest.mark.parametrize("words", [["../up"], ["Two Words"], ["tfidf"], ["mine", "--kind", "redaer"], ["taken"]])
def test_a_new_plugin_is_refused_before_anything_is_written(cli, words):
    Path("narrkit-taken").mkdir()
    assert cli("plugins", "new", *words).status == 2
    assert [path.name for path in Path().rglob("*")] == ["narrkit-taken"]


def test_the_command_fails_on_a_broken_component(cli):
    Path("lossy.py").write_text(LOCAL.replace("in questions]", "in questions[1:]]"))
    result = cli("plugins", "check", "lossy.py")
    assert result.status == 1
    assert "2 results for 3 items" in result.out


def test_a_local_file_needs_no_packaging_and_its_edits_are_noticed(cli, quiz, monkeypatch):
    Path("mine.py").write_text(LOCAL)
    command = ("eval", "--data", quiz, "reader=mine.py", "reader.count=2", "--out", "run")
    assert cli(*command).status == 0
    assert narrkit.Run(Path("run")).predictions()[0]["prediction"] == "Petra owned"
    assert "# How many of them.\n  count: 1" in cli("config", "ask", "reader=mine.py:FirstWords").out
    installed.cache_clear()
    error = cli("eval", "--config", "run/config.yaml").err
    assert "Unknown reader 'first-words'" in error
    assert "NARRKIT_PLUGINS" in error
    monkeypatch.setenv("NARRKIT_PLUGINS", "mine.py")
    installed.cache_clear()
    assert cli("eval", "--config", "run/config.yaml").status == 0
    Path("mine.py").write_text(LOCAL.replace('" "', '"--"'))
    installed.cache_clear()
    assert "holds another run" in cli(*command).err


def test_a_saved_config_cannot_name_a_file_to_run(cli, quiz):
    Path("evil.py").write_text("open('ran', 'w')")
    config = narrkit.evaluate(quiz, reader="tfidf").path / "config.yaml"
    config.write_text(config.read_text().replace("tfidf", "evil.py"))
    assert cli("eval", "--config", config).status == 2
    assert not Path("ran").exists()


def test_a_class_in_a_notebook_can_be_registered_again(quiz):
    for word in ("old", "new"):

        @narrkit.register("cell")
        @dataclass
        class Cell(narrkit.Reader):
            def answer(self, questions, word=word):
                return [narrkit.Answer(word) for _ in questions]

    assert narrkit.sweep(quiz, "reader=cell,tfidf")[0].run.predictions()[0]["prediction"] == "new"


def test_config_explains_each_setting_and_is_still_yaml(cli):
    printed = cli("config", "eval", "generator=edgar-paper").out
    assert (
        Job.from_config(yaml.safe_load(printed), {}).parts()
        == Job.compose("eval", ["generator=edgar-paper"], {}).parts()
    )
    assert "One of: repaired, paper." in " ".join(printed.replace("#", "").split())
