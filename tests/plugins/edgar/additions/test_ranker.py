import csv
import json
import math
from pathlib import Path

import pytest

import narrkit
from narrkit import Generator, InputError, Narrative, Objective
from narrkit.config.job import Job
from narrkit.models.preflight import models_of
from narrkit_edgar import Ranker
from narrkit_edgar.additions.cross_encoder_ranker import SHIPPED_ADAPTER

ENDING = "Petra sold the mill."
VERDICTS = {"A flood broke the wheel.": "sound", "The goat ran off.": "unsound", "Petra sold it.": "restates"}
LEARN = ["trainer.learning_rate=1e-2", "trainer.max_steps=60", "trainer.dropout=0", "trainer.patience=null"]


@pytest.fixture
def verdicts():
    rows = [f"{ENDING};{lead_up};{verdict.title()}" for lead_up, verdict in VERDICTS.items()]
    Path("verdicts.csv").write_text("\r\n".join(["My labels", "Ending;Lead_Up;Verdict", "", *rows]))
    return "verdicts.csv"


@pytest.mark.parametrize(("family", "adapter"), [("nli", "none"), ("deberta", "lora")])
def test_a_ranker_learns_from_verdicts(verdicts, tiny, family, adapter):
    folder = narrkit.train(verdicts, "objective=verdicts", *LEARN, f"adapter={adapter}", model=tiny(family), out="new")
    scores = narrkit.load(Ranker, "cross-encoder", f"model={folder}").score(list(VERDICTS), [ENDING, "She left."])
    assert [round(math.exp(score)) for score in scores] == [1, 0, 0]


def test_a_classifiers_loss_does_not_depend_on_the_micro_batch(verdicts, tiny):
    def first_loss(size):
        settings = [
            "trainer.max_steps=1",
            "trainer.dropout=0",
            "trainer.batch_size=3",
            f"trainer.micro_batch_size={size}",
        ]
        folder = narrkit.train(verdicts, "objective=verdicts", *settings, model=tiny("deberta"), out=f"new-{size}")
        return float(next(csv.DictReader((folder / "loss.csv").read_text().splitlines()))["train"])

    assert first_loss(1) == pytest.approx(first_loss(3), abs=1e-3)


def test_a_classifier_is_not_trained_to_write(quiz, tiny):
    with pytest.raises(InputError, match=r"none of its labels \(contradiction, entailment, neutral\)"):
        narrkit.train(quiz, "objective=supervised", model=tiny("nli"), out="new")


def test_an_unknown_verdict_is_refused_with_its_row():
    Path("verdicts.csv").write_text(f"ending,lead_up,verdict\n{ENDING},It rained.,yes")
    with pytest.raises(InputError, match=r"2 has the verdict 'yes'"):
        narrkit.prepare("verdicts.csv", "objective=verdicts", out="examples")


def test_the_verdicts_keep_the_contract(cli, verdicts):
    findings = json.loads(cli("plugins", "check", "verdicts", "--data", verdicts, "--json").out)
    assert {one["status"] for one in findings if one["component"] == "dataset=verdicts"} == {"passed"}
    assert {one["status"] for one in findings if one["component"] == "objective=verdicts"} == {"passed", "skipped"}


def test_each_real_lead_up_comes_with_one_that_is_corrupted():
    def story(name):
        return [f"{name} found stone {number}." for number in range(80)]

    items = [Narrative(" ".join(story(name)), story_id=name) for name in ("Ida", "Bo")]
    batch = narrkit.load(Objective, "lead-ups").prepare([*items, Narrative(f"{'Far ' * 70}off. " * 4)], seed=0)
    assert (len(batch.examples), batch.counts["passages", "dropped: too long"]) == (80, 1)
    found = set()
    for real, corrupted in zip(batch.examples[::2], batch.examples[1::2], strict=True):
        lead_up, ending = real.input.split("\n\n")
        told, same_ending = corrupted.input.split("\n\n")
        assert (real.target, same_ending, told.count(".")) == ("neutral", ending, 3)
        assert f"{lead_up} {ending}" in " ".join(story(real.story_id))
        assert told != lead_up
        found.add((corrupted.target, told.endswith(ending), told.count(real.story_id)))
    assert found == {("contradiction", False, 3), ("contradiction", False, 2), ("entailment", True, 3)}


def test_a_text_that_is_too_long_or_spells_a_special_token_is_ranked(tiny):
    ranker = narrkit.load(Ranker, "cross-encoder", f"model={tiny('nli')}")
    assert all(score < 0 for score in ranker.score(["It rained. " * 400, "</s> <pad>"], [ENDING * 400]))


def test_a_language_model_is_refused_as_a_cross_encoder(tiny):
    with pytest.raises(InputError, match="use ranker=perplexity"):
        narrkit.load(Ranker, "cross-encoder", f"model={tiny('gpt2')}").check()


@pytest.mark.parametrize("preset", ["edgar", "edgar-chain"])
@pytest.mark.parametrize(("family", "ranker"), [("gpt2", "PerplexityRanker"), ("nli", "CrossEncoderRanker")])
def test_a_model_that_is_given_to_the_default_ranker_is_used(tiny, preset, family, ranker):
    chosen = narrkit.load(Generator, preset, f"ranker.model={tiny(family)}").resolved().ranker
    assert (type(chosen).__name__, chosen.model.id, chosen.model.has_adapter) == (ranker, tiny(family), False)


def test_only_whole_drafts_need_the_shipped_ranker():
    def adapters(preset):
        return {
            model.adapter for model in models_of(Job.compose("generate", [f"generator={preset}", "device=cpu"], {}))
        }

    assert SHIPPED_ADAPTER in adapters("edgar")
    assert SHIPPED_ADAPTER not in adapters("edgar-chain")
