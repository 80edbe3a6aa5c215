import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers

import narrkit
from narrkit import BLANK, Backend, Chat, Decoding, InputError, Model
from narrkit.models.batching import in_batches
from narrkit.models.weights import language_head
from samples import STORIES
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

    monkeypatch.setattr("narrkit.models.machine.best_device", lambda: "cpu")
    assert chosen("t5") == chosen("gpt2", ["scoring"], precision="int8") == "CTranslate2Backend"
    assert chosen("gpt2") == chosen("t5", ["penalties"]) == "TorchBackend"
    assert chosen("gpt2", ["sampling"]) == chosen("t5", precision="bfloat16") == chosen("roberta") == "TorchBackend"
    monkeypatch.setattr("narrkit.models.machine.best_device", lambda: "cuda")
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


def test_a_shared_opening_is_read_once_and_changes_no_answer(tiny, monkeypatch):
    monkeypatch.setattr("narrkit.backends.pytorch.prefixes._WORTH_A_PASS", 8)
    prompts = [f"{STORIES[story]} {question}" for question in ("Who?", "And what broke?") for story in ("mill", "goat")]
    model, counts = Model(tiny("gpt2"), max_input=127), []
    network = model.network(language_head(model.checkpoint))
    alone = [network(torch.tensor([ids])).logits[0, -1:].argmax(-1) for ids in map(model.tokenizer.encode, prompts)]
    with network.get_input_embeddings().register_forward_hook(lambda _, ids, out: counts.append(ids[0].numel())):
        first, first_cost = texts(model, Decoding(1), prompts), sum(counts)
        again = texts(model, Decoding(1), prompts[::-1])
    assert first == again[::-1] == [[model.tokenizer.decode(ids.tolist(), "").strip()] for ids in alone]
    assert sum(counts) - first_cost < first_cost < 0.75 * sum(len(model.tokenizer.encode(one)) for one in prompts)


@pytest.mark.parametrize("family", ["llama16", "smol16"])
def test_a_16_bit_checkpoint_gives_float32s_answers_without_being_widened(tiny, family):
    model, prompt = Model(tiny(family)), PROMPTS[0]
    network = transformers.AutoModelForCausalLM.from_pretrained(tiny(family), dtype=torch.float32)
    ids = torch.tensor([model.tokenizer.encode(prompt)])
    written = network.generate(ids, max_new_tokens=6)[0, ids.shape[1] :]
    assert texts(model, prompts=[prompt]) == [[model.tokenizer.decode(written.tolist(), "").strip()]]
    reply = model.tokenizer.encode_reply(" sold the mill")
    logprobs = network(torch.tensor([ids[0].tolist() + reply])).logits[0, ids.shape[1] - 1 :].log_softmax(-1)
    expected = logprobs[range(len(reply)), reply].sum().item()
    assert model.score([(prompt, " sold the mill")])[0].total == pytest.approx(expected, rel=1e-4)


def test_a_chat_template_gets_neither_todays_date_nor_leave_to_think(tiny):
    folder = Path(shutil.copytree(tiny("llama"), "dated"))
    (folder / "chat_template.jinja").write_text("{{ strftime_now('%d %B %Y') }} {{ enable_thinking }}")
    words = Model("./dated").tokenizer
    assert words.encode(Chat("Hello")) == words.hf("01 July 2025 False", add_special_tokens=False).input_ids


@pytest.mark.parametrize("family", ["t5", "gpt2"])
def test_a_horizon_and_a_ban_keep_words_out_without_being_shown(tiny, family):
    def written(**settings):
        ((reply,),) = model.require({"penalties"}).generate_ids(model, [prompt], Decoding(8, **settings), [1])
        return reply.ids

    model = Model(tiny(family))
    prompt, words = model.tokenizer.encode(PROMPTS[0]), model.tokenizer.hf
    # Every ordinary word of the vocabulary, so that the model's favourites are among them.
    known = [words.decode([index]) for index in range(len(words))]
    vocabulary = [text.strip() for text in known if text.isascii() and text.strip().isalpha()]
    horizon = "".join(f" {word}" for word in vocabulary)
    forbidden = set(words(horizon, add_special_tokens=False).input_ids)
    free = written(no_repeat_ngram=1)
    assert len(set(free)) == len(free)
    assert forbidden & set(free)
    assert not forbidden & set(written(no_repeat_ngram=1, horizon=horizon.strip()))
    favourite = next(index for index in free if index in forbidden and known[index].strip() in vocabulary)
    assert favourite not in written(no_repeat_ngram=1, banned=(known[favourite].strip(),))


def test_a_checkpoints_own_code_runs_only_if_the_user_trusts_it(tiny, monkeypatch):
    folder = Path(shutil.copytree(tiny("gpt2"), "custom"))
    (folder / "own.py").write_text(
        f"import transformers\nopen({str(Path('ran').resolve())!r}, 'w').close()\n"
        "class Config(transformers.GPT2Config):\n    model_type = 'own'\n"
        "class Network(transformers.GPT2LMHeadModel):\n    config_class = Config\n"
    )
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Network"}}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | own))
    with pytest.raises(narrkit.InputError, match="NARRKIT_TRUST_CODE"):
        texts(Model("./custom"))
    assert not Path("ran").exists()
    monkeypatch.setenv("NARRKIT_TRUST_CODE", "./custom")
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(Path("modules").resolve()))
    assert texts(Model("./custom")) == texts(Model(tiny("gpt2")))


def test_a_pickle_in_a_checkpoint_is_not_run(tiny):
    class Payload:
        def __reduce__(self):
            return Path.touch, (Path("ran").resolve(),)

    folder = Path(shutil.copytree(tiny("gpt2"), "pickled", ignore=shutil.ignore_patterns("*.safetensors")))
    torch.save({"weight": Payload()}, folder / "pytorch_model.bin")
    with pytest.raises(narrkit.InputError):
        texts(Model("./pickled"))
    assert not Path("ran").exists()
