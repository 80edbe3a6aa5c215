import inspect
import json
import random
import runpy
import tomllib
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import pytest
import yaml

import narrkit
from narrkit import Answer, Backend, Completion, Dataset, Evaluator, Generator, Harvest, Objective, Reader, Span, Story
from narrkit.config.job import Job
from narrkit.registry.entries import installed
from narrkit.testing import check, examine

pytestmark = pytest.mark.registers

KINDS = sorted({entry.kind for entry in installed() if isinstance(entry.source, type)} - {"trainer"})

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


def made(kind, method, body):
    return dataclass(type("Broken", (kind,), {method: lambda self, *given, **named: body(*given)}))()


def first_words(questions):
    return [Answer(question.passage.split()[0]) for question in questions]


def by_length(questions):
    return first_words(sorted(questions, key=lambda question: len(question.passage)))


def only_short(questions):
    return [Answer(range(500)[len(question.passage)] * "a") for question in questions]


def byte_offsets(questions):
    return [Answer("x", evidence=(Span(len(one.passage[:-2].encode()), 9999, one.passage[-2:]),)) for one in questions]


@dataclass
class Unsavable(Reader):
    pick: object = field(default=max)

    def answer(self, questions):
        return first_words(questions)


@pytest.mark.parametrize(
    ("component", "clause", "advice"),
    [
        (made(Reader, "answer", lambda qs: first_words(qs)[:2]), "count and form", "one for each"),
        (made(Reader, "answer", lambda qs: iter(first_words(qs))), "count and form", "Return a list"),
        (made(Reader, "answer", lambda qs: ["a" for _ in qs]), "count and form", "narrkit.Answer"),
        (made(Reader, "answer", lambda qs: [Answer("a", 7.0) for _ in qs]), "count and form", "from 0 to 1"),
        (made(Reader, "answer", by_length), "order", "restore its order"),
        (made(Reader, "answer", lambda qs: first_words(qs)[::-1]), "order", "restore its order"),
        (made(Reader, "answer", lambda qs: qs[0] and first_words(qs)), "an empty batch", "empty result"),
        (
            made(Reader, "answer", lambda qs: [Answer(q.passage.encode("ascii").decode()) for q in qs]),
            "non-ASCII text",
            "UTF-8",
        ),
        (made(Reader, "answer", byte_offsets), "non-ASCII text", "Count characters"),
        (made(Reader, "answer", only_short), "a long text", "Define `fits`"),
        (
            made(Reader, "answer", lambda qs: [Answer(str(random.random())) for _ in qs]),
            "the same output again",
            "seed",
        ),
        (Unsavable(), "settings survive a round trip", "YAML can hold"),
        (
            made(Generator, "generate", lambda es: [Story(e.text, " ".join(e.text.split())) for e in es]),
            "count and form",
            "Story.backward",
        ),
        (made(Evaluator, "score", lambda ps: [{"a": float("nan")} for _ in ps]), "count and form", "finite"),
        (
            made(Backend, "generate", lambda m, ps, d: [Completion("a", 0) for _ in ps]),
            "count and form",
            "decoding.count",
        ),
        (made(Objective, "prepare", lambda items, seed: Harvest([narrkit.Example("a", "b", "")])), "form", "story_id"),
        (made(Dataset, "load", lambda path, split: [narrkit.Ending("a")] * 2), "records with unique ids", "its own"),
    ],
)
def test_each_way_of_breaking_the_contract_is_caught_and_explained(component, clause, advice):
    (finding,) = (one for one in examine(component, data="sample") if one.clause == clause)
    assert finding.status == "failed"
    assert advice in finding.advice
    with pytest.raises(AssertionError, match=clause):
        check(component, data="sample")


def test_the_command_fails_on_a_broken_component(cli):
    Path("lossy.py").write_text(LOCAL.replace("in questions]", "in questions[1:]]"))
    result = cli("plugins", "check", "lossy.py")
    assert result.status == 1
    assert "2 results for 3 items" in result.out


@pytest.mark.parametrize(
    "name", ["tfidf", "rouge", "exact-match", "repetition", "supervised", "backward", "parrot-clauses"]
)
def test_narrkits_own_components_keep_the_contract(cli, name):
    assert {one["status"] for one in json.loads(cli("plugins", "check", name, "--json").out)} == {"passed"}


def test_a_local_file_needs_no_packaging_and_its_edits_are_noticed(cli, quiz, monkeypatch):
    Path("mine.py").write_text(LOCAL)
    command = ("eval", "--data", quiz, "reader=mine.py", "reader.count=2", "--out", "run")
    assert cli(*command).status == 0
    assert narrkit.Run(Path("run")).predictions()[0]["prediction"] == "Petra owned"
    assert "# How many of them.\n  count: 1" in cli("config", "ask", "reader=mine.py:FirstWords").out
    installed.cache_clear()
    assert "Unknown reader 'first-words'" in cli("eval", "--config", "run/config.yaml").err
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
        narrkit.register("cell")(type(made(Reader, "answer", lambda qs, word=word: [Answer(word) for _ in qs])))
    assert narrkit.sweep(quiz, "reader=cell,tfidf")[0].run.predictions()[0]["prediction"] == "new"


def test_config_explains_each_setting_and_is_still_yaml(cli):
    printed = cli("config", "eval", "generator=edgar-paper").out
    assert yaml.safe_load(printed) == Job.compose("eval", ["generator=edgar-paper"], {}).config()
    assert "One of: repaired, paper." in printed
