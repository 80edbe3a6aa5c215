import csv
import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import narrkit
from narrkit import InputError
from narrkit.objectives.supervised import Supervised
from narrkit.training import batches, loop
from samples import LONG_TELLING, QUIZ, SHORT_TELLING, STORIES

FAST = ("objective=supervised", "trainer.batch_size=4", "trainer.micro_batch_size=2", "trainer.warmup_steps=0")


@pytest.fixture
def corpus():
    rows = [{"story": f"Tale {n // 2}.", "question": f"Q{n}?", "answer": f"A{n}"} for n in range(200)]
    Path("corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "corpus.jsonl"


def examples(prepared):
    return [list(prepared.examples(split)) for split in ("train", "validation")]


def test_prepare_splits_by_story_and_loses_nothing(corpus):
    train, validation = examples(narrkit.prepare(corpus, objective="supervised", out="examples"))
    assert len(train) + len(validation) == 200
    assert validation
    assert not {one.story_id for one in train} & {one.story_id for one in validation}


def test_prepare_prints_no_share_of_nothing(corpus, cli, monkeypatch):
    harvest = narrkit.Harvest()
    harvest.counts["pairs", "dropped: for no reason"] += 0
    monkeypatch.setattr(Supervised, "prepare", lambda *_: harvest)
    result = cli("prepare", "objective=supervised", "--data", str(corpus), "--out", "examples", "--workers", "1")
    assert result.status == 0
    assert "for no reason" not in result.out


def test_prepare_goes_on_after_an_interruption(corpus, monkeypatch):
    whole = narrkit.prepare(corpus, objective="supervised", out="whole")
    real, calls = Supervised.prepare, []

    def failing(self, items, seed):
        calls.append(len(items))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return real(self, items, seed)

    monkeypatch.setattr(Supervised, "prepare", failing)
    with pytest.raises(KeyboardInterrupt):
        narrkit.prepare(corpus, objective="supervised", out="broken")
    with Path("broken/train.jsonl").open("a") as stream:
        stream.write('{"input": "half')
    resumed = narrkit.prepare(corpus, objective="supervised", out="broken")
    assert (examples(resumed), resumed.manifest) == (examples(whole), whole.manifest)
    assert sum(calls) == 200 + 32
    with pytest.raises(InputError, match="data_hash was"):
        narrkit.prepare(corpus, objective="supervised", limit=5, out="broken")


def test_the_number_of_cores_does_not_change_the_examples(cli, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 2)
    rows = [{"summary": SHORT_TELLING, "document": LONG_TELLING, "story_id": str(n)} for n in range(9)]
    Path("pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for workers in (1, 2):
        flags = ("--data", "pairs.jsonl", "--workers", workers, "--out", workers)
        result = cli("prepare", "objective=parrot", "objective.random_spans=true", *flags)
        assert "41.7%" in result.out
    assert Path("1/train.jsonl").read_text() == Path("2/train.jsonl").read_text() != ""


@pytest.mark.parametrize("family", ["flan", "gpt2"])
def test_a_trained_folder_is_a_readers_model_at_once(quiz, tiny, family):
    settings = ("trainer.learning_rate=1e-2", "trainer.max_steps=90", "trainer.dropout=0", "trainer.patience=null")
    template = "objective.template={passage} {question}"
    folder = narrkit.train(quiz, *FAST, *settings, template, model=tiny(family), out="model")
    story, question, answer = QUIZ[3]
    assert narrkit.ask(STORIES[story], question, model=folder).text == answer
    losses = [float(row["train"]) for row in csv.DictReader((folder / "loss.csv").read_text().splitlines())]
    assert losses[-1] < losses[0] / 4
    assert json.loads((folder / "training.json").read_text())["data"][0]["items"] == 7


def test_interrupted_lora_training_reaches_the_same_weights(corpus, tiny, monkeypatch):
    def train(out, *overrides):
        steps = ("trainer.max_steps=6", "trainer.checkpoint_steps=2")
        narrkit.train(corpus, *FAST, *steps, *overrides, model=tiny("flan"), adapter="lora", out=out)
        return load_file(f"{out}/adapter_model.safetensors")

    def interrupt(self, args, state, control, **kwargs):
        if state.global_step == 3:
            raise KeyboardInterrupt

    whole = train("whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop._Progress, "on_step_end", interrupt)
        train("broken")
    Path("broken/checkpoints/checkpoint-4").mkdir()  # as a kill while saving would leave it
    steps = []
    monkeypatch.setattr(
        loop._Progress, "on_step_end", lambda self, args, state, *_, **__: steps.append(state.global_step)
    )
    resumed = train("broken")
    assert steps == [3, 4, 5, 6]
    assert all(torch.allclose(whole[name], resumed[name], atol=1e-7) for name in whole)
    assert any(whole[name].any() for name in whole if "lora_B" in name)
    with pytest.raises(InputError, match="learning_rate was"):
        train("broken", "trainer.learning_rate=1")


def test_training_stops_early_when_validation_stops_improving(corpus, tiny):
    settings = ("trainer.learning_rate=5", "trainer.max_steps=40", "trainer.checkpoint_steps=1", "trainer.patience=1")
    folder = narrkit.train(corpus, *FAST, *settings, model=tiny("flan"), out="model")
    assert json.loads((folder / "training.json").read_text())["steps"] < 40


def test_examples_that_do_not_fit_are_counted_and_not_cut(quiz, tiny, caplog):
    with quiz.open("a") as stream:
        stream.write(f"{'word ' * 300},Who?,Nobody,Who\n")
    narrkit.train(quiz, *FAST, "trainer.max_steps=1", model=tiny("flan"), out="model")
    assert "1 of 8 examples pass 128 tokens" in caplog.text


def test_a_shipped_adapter_gives_way_to_a_trained_model_and_names_a_wrong_base(quiz, tiny):
    folder = narrkit.train(quiz, *FAST, "trainer.max_steps=1", model=tiny("flan"), out="model")
    assert narrkit.load(narrkit.Reader, "parrot", model=folder).model.checkpoint.adapter is None
    with pytest.raises(InputError, match=r"trained on google-t5/t5-base, not on .*flan. Set .* or adapter=none"):
        narrkit.ask("A story.", "Who?", reader="parrot", model=tiny("flan"))


def test_a_corpus_needs_an_objective(quiz):
    with pytest.raises(InputError, match="Add an objective"):
        narrkit.train(quiz, out="model")
    assert not Path("model").exists()
