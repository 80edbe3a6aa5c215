import pytest
import torch
import transformers

import narrkit
from narrkit import BLANK, Backend, Chat, Decoding, InputError, Model
from narrkit.models.batching import in_batches
from narrkit.models.weights import language_head
from tiny_models import save_adapter

PROMPTS = ["Petra owned the mill. A flood", "Petra owned the bell of Orsk one winter, and the smith", "Petra owned"]
FAMILIES = ["t5", "flan", "gpt2", "llama"]


def on(backend, folder, **settings):
    return Model(folder, backend=narrkit.load(Backend, backend), **settings)


def texts(model, decoding=Decoding(6), prompts=PROMPTS):  # noqa: B008
    return [[reply.text for reply in replies] for replies in model.generate(prompts, decoding)]


@pytest.mark.parametrize("backend", ["torch", "ctranslate2"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_batch_gives_what_transformers_gives_one_by_one(tiny, family, backend):
    model = on(backend, tiny(family))
    network = language_head(model.checkpoint).from_pretrained(tiny(family))
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny(family))
    for prompt, (text,), score in zip(
        PROMPTS, texts(model), model.score([(p, " the wheel") for p in PROMPTS]), strict=True
    ):
        ids = tokenizer(prompt, return_tensors="pt").input_ids
        reply = tokenizer(" the wheel", return_tensors="pt").input_ids
        written = network.generate(ids, max_new_tokens=6)[0]
        if model.checkpoint.is_seq2seq:
            loss = network(ids, labels=reply).loss
        else:
            written = written[ids.shape[1] :]
            loss = network(torch.cat([ids, reply], 1), labels=torch.cat([ids * 0 - 100, reply], 1)).loss
        assert text == tokenizer.decode(written, skip_special_tokens=True).strip()
        assert score.mean == pytest.approx(-loss.item(), rel=1e-3)


@pytest.mark.parametrize("family", ["t5", "llama"])
def test_both_backends_find_the_same_beams_and_confidence(tiny, family):
    ours, theirs = (
        on(name, tiny(family)).generate(PROMPTS, Decoding(4, count=2, beams=3)) for name in ("torch", "ctranslate2")
    )
    for one, other in zip(sum(ours, []), sum(theirs, []), strict=True):  # noqa: RUF017
        assert (one.text, one.logprob) == (other.text, pytest.approx(other.logprob, abs=1e-2))


def test_samples_follow_the_seed_and_leave_the_callers_random_state(tiny):
    model, state = Model(tiny("llama")), torch.get_rng_state()
    first, other, again = (texts(model, Decoding(6, count=2, temperature=1.0, seed=seed)) for seed in (1, 2, 1))
    assert first == again != other
    assert torch.equal(state, torch.get_rng_state())


def test_auto_takes_the_fastest_backend_that_can_serve(tiny, monkeypatch):
    def chosen(family, needs=(), **settings):
        return type(Model(tiny(family), **settings).require(needs)).__name__

    monkeypatch.setattr("narrkit.models.weights.best_device", lambda: "cpu")
    assert chosen("t5") == chosen("gpt2", ["scoring"]) == "CTranslate2Backend"
    assert chosen("gpt2", ["sampling"]) == chosen("t5", precision="bfloat16") == chosen("roberta") == "TorchBackend"
    monkeypatch.setattr("narrkit.models.weights.best_device", lambda: "cuda")
    assert chosen("t5") == "TorchBackend"


@pytest.mark.parametrize(
    ("backend", "family", "precision", "needs", "reason"),
    [
        ("ctranslate2", "gpt2", "float32", ["sampling"], "does not offer sampling"),
        ("torch", "t5", "int8", [], "int8 needs ctranslate2"),
        ("auto", "t5", "float16", [], "overflows"),
        ("auto", "roberta", "int8", ["heads"], "precision=float32"),
    ],
)
def test_a_backend_refuses_what_it_cannot_do(tiny, backend, family, precision, needs, reason):
    with pytest.raises(InputError, match=reason):
        on(backend, tiny(family), precision=precision).require(needs)


def test_int8_stays_close_to_float32(tiny):
    exact, rough = (
        Model(tiny("gpt2"), precision=p).score([("Petra", " owned the mill")])[0] for p in ("float32", "int8")
    )
    assert rough.total != exact.total
    assert rough.total == pytest.approx(exact.total, rel=0.05)


def test_an_adapter_is_merged_alike_by_both_backends(tiny, tmp_path):
    adapter = save_adapter(tiny("t5"), tmp_path / "adapter")
    tuned = texts(on("torch", tiny("t5"), adapter=adapter))
    assert tuned == texts(on("ctranslate2", tiny("t5"), adapter=adapter)) == texts(Model(adapter))
    assert tuned != texts(Model(tiny("t5")))


def test_an_adapter_on_another_base_names_both(tiny, tmp_path):
    adapter = save_adapter(tiny("t5"), tmp_path / "adapter")
    with pytest.raises(InputError, match=r"trained on \S+t5, not on \S+flan"):
        Model(tiny("flan"), adapter=adapter).require()


def test_a_prompt_that_is_too_long_is_refused_and_not_cut(tiny):
    with pytest.raises(InputError, match="do not fit in the 128"):
        texts(Model(tiny("t5")), prompts=["mill " * 200])


def test_a_model_without_the_needed_head_is_refused(tiny):
    with pytest.raises(InputError, match="lacks weights"):
        narrkit.ask("Petra owned the mill.", "Who?", reader="extractive", model=tiny("gpt2"))


def test_special_tokens_in_a_story_stay_text(tiny):
    tokenizer = Model(tiny("t5")).tokenizer
    end, sentinel = tokenizer.hf.convert_tokens_to_ids(["</s>", "<extra_id_0>"])
    ids = tokenizer.encode(f"She wrote </s> and <extra_id_0> on {BLANK}.")
    assert (ids.count(end), ids.count(sentinel)) == (1, 1)
    assert Model(tiny("llama")).tokenizer.encode(Chat("Stop </s> here")).count(end) == 1


def test_batches_are_sorted_by_length_and_results_keep_their_order():
    batches = []
    results = in_batches(lambda batch: batches.append(batch) or [-n for n in batch], [2, 9, 3, 20, 8], int, budget=18)
    assert batches == [[20], [9, 8], [3, 2]]
    assert results == [-2, -9, -3, -20, -8]
