from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import narrkit
from narrkit import InputError, Reader
from narrkit.config.compose import expand_sweep
from narrkit.config.job import Job
from narrkit.registry import entries as registry
from samples import FirstWord


def config(command, *overrides):
    return Job.compose(command, overrides, {}).config()


def test_top_level_keys_change_only_the_main_model():
    edgar = config("generate", "precision=bfloat16", "model=smollm2-135m", "backend=torch", "backend.device=cpu")[
        "generator"
    ]
    assert edgar["model"]["id"] == "HuggingFaceTB/SmolLM2-135M-Instruct"
    assert (edgar["model"]["precision"], edgar["model"]["backend"]["device"]) == ("bfloat16", "cpu")
    assert edgar["reader"] == config("generate")["generator"]["reader"]


def test_nested_components_change_by_path_in_any_order():
    overrides = ["generator.reader.model=t5-small", "generator.reader.max_tokens=5", "generator.reader=prompt"]
    reader = config("generate", *overrides)["generator"]["reader"]
    assert (reader["component"], reader["model"]["id"], reader["max_tokens"]) == ("prompt", "google-t5/t5-small", 5)


def test_hydras_own_form_works_too():
    assert config("generate", "reader@generator.reader=tfidf") == config("generate", "generator.reader=tfidf")


def test_a_preset_takes_overrides():
    edgar = config("generate", "generator=edgar-fast", "model=gpt2", "generator.steps=5")["generator"]
    assert (edgar["component"], edgar["inferences"], edgar["steps"]) == ("edgar", 1, 5)
    assert edgar["model"]["id"] == "openai-community/gpt2"


def test_a_replaced_stage_keeps_nothing_of_the_presets_settings():
    answerer = config("generate", "generator=edgar-fast", "generator.answerer=instructed")["generator"]["answerer"]
    assert answerer == config("generate")["generator"]["answerer"]


def test_a_model_is_a_preset_a_hub_name_or_a_folder(tmp_path):
    (tmp_path / "mine").mkdir()
    for given in ("someone/their-model", "mine"):
        assert config("ask", f"model={given}")["reader"]["model"]["id"] == given


@pytest.mark.parametrize("text", ["{passage} Zoë's, {question}", "${oc.env:HOME} {passage}", "a=b: [1", "007"])
def test_text_settings_stay_as_typed(text):
    assert config("ask", f"reader.template={text}")["reader"]["template"] == text


def test_evaluators_are_chosen_and_set_by_name():
    assert list(config("eval")["evaluator"]) == ["rouge", "exact-match"]
    chosen = config("eval", "evaluator=rouge", "evaluator.rouge.references=mean")["evaluator"]
    assert [(name, node["references"]) for name, node in chosen.items()] == [("rouge", "mean")]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("reader=promt", "Did you mean prompt"),
        ("reader.templat=x", "Did you mean template"),
        ("sead=1", "Did you mean seed"),
        ("model=flan-t5-bse", "Did you mean flan-t5-base"),
        ("backend=torhc", "Did you mean torch"),
        ("precision=int4", "'float32', 'bfloat16', 'float16' or 'int8'"),
        ("reader.max_tokens=0", "greater than 0"),
        ("seed=soon", "valid integer"),
        ("seed.x=1", "single value"),
        ("reader=tfidf,prompt", "-m"),
        ("tfidf", "key=value"),
        ("generator=edgar", "has no generator"),
        ("+reader.colour=red", "Unknown reader setting 'colour'"),
    ],
)
def test_a_wrong_override_gives_the_cause_and_the_fix(override, message):
    with pytest.raises(InputError, match=message):
        config("ask", override)


def test_a_model_setting_is_not_ignored_by_a_reader_without_one():
    with pytest.raises(InputError, match="reader=tfidf uses no model"):
        config("ask", "reader=tfidf", "precision=int8")
    with pytest.raises(InputError, match="already built"):
        narrkit.ask("A story.", "Who?", reader=FirstWord(), precision="int8")


def test_every_installed_entry_composes_and_survives_a_round_trip():
    for entry in registry.installed():
        if entry.kind in ("reader", "generator", "objective", "experiment"):
            command = {"reader": "eval", "generator": "eval"}.get(entry.kind, "train")
            saved = config(command, f"{entry.kind}={entry.name}")
            assert Job.from_config(saved, {}).config() == saved


def test_a_class_built_in_python_has_the_same_defaults_as_its_config():
    edgar = narrkit.load(narrkit.Generator, "edgar")
    assert type(edgar)() == edgar


def test_it_works_inside_a_program_that_uses_hydra_itself():
    import hydra

    with hydra.initialize(version_base="1.3"):
        assert config("ask", "reader=tfidf")["reader"] == {"component": "tfidf"}
        assert hydra.compose(overrides=["+own=1"]) == {"own": 1}


def test_a_sweep_is_every_combination():
    jobs = expand_sweep(["a=1,2", "t={x} y", "b=range(0,2)"])
    assert jobs == [[f"a={a}", "t={x} y", f"b={b}"] for a in (1, 2) for b in (0, 1)]


def test_a_plugins_reader_and_preset_work_everywhere(add_plugin, tmp_path):
    @dataclass
    class Constant(Reader):
        name: str = "nobody"

        def answer(self, questions):
            return [narrkit.Answer(self.name) for _ in questions]

    (tmp_path / "reader").mkdir()
    (tmp_path / "reader" / "petra.yaml").write_text("defaults: [constant, _self_]\nname: Petra\n")
    add_plugin({"constant": Constant}, tmp_path)
    assert narrkit.ask("A story.", "Who?", reader="petra").text == "Petra"
    assert config("generate", "generator.reader=petra")["generator"]["reader"]["name"] == "Petra"


def test_two_plugins_with_one_name_are_both_named(add_plugin):
    add_plugin({"tfidf": FirstWord})
    with pytest.raises(InputError, match=r"claimed by narrkit \(from narrkit\) and guest"):
        config("ask", "reader=tfidf")


def test_a_plugin_that_fails_to_import_costs_one_warning(add_plugin, monkeypatch, caplog):
    broken = SimpleNamespace(name="broken", dist=None, load=lambda: __import__("no_such_module"))
    points = [broken, *registry.entry_points(group="narrkit")]
    monkeypatch.setattr(registry, "entry_points", lambda group: points)
    registry.installed.cache_clear()
    assert config("ask", "reader=tfidf")["reader"] == {"component": "tfidf"}
    assert ["'broken' was skipped" in message for message in caplog.messages] == [True]
