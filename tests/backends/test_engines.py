import re
import shutil

import numpy
import pytest
import torch
import transformers

import narrkit
from narrkit import Backend, Decoding, InputError, Model
from narrkit.models.model_cache import ModelCache
from narrkit.models.weights import language_head
from samples import STORIES

PROMPTS = ["Petra owned the mill. A flood", "Petra owned the bell of Orsk one winter, and the smith", "Petra owned"]
ENGINES = [
    *(("torch", family) for family in ("t5", "flan", "bart", "gpt2", "llama", "qwen", "phi", "gemma")),
    *(("ctranslate2", family) for family in ("t5", "flan", "gpt2", "llama")),
]
LONG_PROMPTS = [f"{STORIES['mill'][:120]} {question}" for question in ("Who?", "And what broke?")]
OPTIONS = [" the wheel", " a flood came one winter", " Petra"]


def on(backend, folder, **settings):
    return Model(folder, backend=narrkit.load(Backend, backend), **settings)


def texts(model, decoding=Decoding(6), prompts=PROMPTS):  # noqa: B008
    return [[reply.text for reply in replies] for replies in model.generate(prompts, decoding)]


@pytest.mark.parametrize(("backend", "family"), ENGINES)
def test_a_batch_gives_what_transformers_gives_one_by_one(tiny, family, backend):
    model = on(backend, tiny(family))
    module = language_head(model.checkpoint).from_pretrained(tiny(family))
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny(family))
    prompts = PROMPTS + LONG_PROMPTS
    for prompt, (text,) in zip(prompts, texts(model, prompts=prompts), strict=True):
        ids = tokenizer(prompt, return_tensors="pt").input_ids
        written = module.generate(ids, max_new_tokens=6)[0, 0 if model.info.is_seq2seq else ids.shape[1] :]
        assert text == tokenizer.decode(written, skip_special_tokens=True).strip()

    pairs = [(prompt, option) for option in OPTIONS for prompt in [PROMPTS[2], *LONG_PROMPTS]]
    for (prompt, option), score in zip(pairs, model.score(pairs), strict=True):
        ids, reply = (tokenizer(text, return_tensors="pt").input_ids for text in (prompt, option))
        if model.info.is_seq2seq:
            output = module(ids, labels=reply)
            assert score.end == pytest.approx(output.logits[0, -1].log_softmax(-1)[1].item(), rel=1e-3)
        else:
            output = module(torch.cat([ids, reply], 1), labels=torch.cat([ids * 0 - 100, reply], 1))
        assert score.mean == pytest.approx(-output.loss.item(), rel=1e-3)


@pytest.mark.parametrize("family", ["t5", "flan", "llama"])
@pytest.mark.parametrize(("starts", "is_one_token"), [([" the", " a"], True), (OPTIONS, False)])
def test_the_start_of_a_reply_is_scored_alike_by_both_engines(tiny, family, starts, is_one_token):
    pairs = [(prompt, start) for start in starts for prompt in [PROMPTS[2], *LONG_PROMPTS]]
    expected = on("torch", tiny(family)).score_starts(pairs)
    got = on("ctranslate2", tiny(family)).score_starts(pairs)
    assert [one.total for one in got] == pytest.approx([one.total for one in expected], rel=1e-3)
    assert [one.tokens for one in got] == [one.tokens for one in expected]
    assert all(one.tokens == 1 for one in got) == is_one_token


@pytest.mark.parametrize("family", ["flan", "qwen", "gemma"])
def test_a_prompt_is_read_once_for_all_the_texts_that_are_scored_after_it(tiny, family):
    model, counts = Model(tiny(family)), []
    module = model.network(language_head(model.checkpoint))
    embeddings = (module.get_encoder() if model.info.is_seq2seq else module).get_input_embeddings()
    with embeddings.register_forward_hook(lambda _, ids, out: counts.append(ids[0].numel())):
        model.score([(STORIES["goat"][:150], option) for option in (" a", " b", " c", " d")])
    assert 0 < sum(counts) < len(model.tokenizer.encode(STORIES["goat"][:150])) + 20


@pytest.mark.parametrize(("backend", "family"), [("torch", "phi"), ("ctranslate2", "llama")])
def test_an_end_token_that_only_the_generation_config_names_ends_the_reply(tiny, backend, family):
    folder = shutil.copytree(tiny(family), "ended")
    module = transformers.AutoModelForCausalLM.from_pretrained(folder)
    words = Model(tiny(family)).tokenizer
    written = module.generate(torch.tensor([words.encode(PROMPTS[0])]), max_new_tokens=3)[0, -3:].tolist()
    transformers.GenerationConfig(eos_token_id=[1, written[2]]).save_pretrained(folder)
    ((reply,),) = on(backend, "./ended").generate(PROMPTS[:1], Decoding(8))
    assert (reply.text, reply.finished) == (words.decode(written[:2], "").strip(), True)


@pytest.mark.parametrize("beams", [1, 2])
@pytest.mark.parametrize("backend", ["torch", "ctranslate2"])
def test_a_reply_ends_before_a_stop_string(tiny, backend, beams):
    model = on(backend, tiny("llama"))
    free = [text for (text,) in texts(model, Decoding(12))]
    stop = re.findall("[a-z]{2,}", free[0])[1]
    replies = [reply for (reply,) in model.generate(PROMPTS, Decoding(12, beams=beams, stop=(stop, "never")))]
    assert not any(stop in reply.text for reply in replies)
    if beams == 1:
        assert [reply.text for reply in replies] == [text.partition(stop)[0].strip() for text in free]
        assert replies[0].finished
        assert replies[0].logprob != pytest.approx(model.generate(PROMPTS[:1], Decoding(12))[0][0].logprob)


@pytest.mark.parametrize("backend", ["torch", "ctranslate2"])
def test_an_embedding_is_the_mean_hidden_state_even_of_a_text_past_the_limit(tiny, backend):
    model, long = on(backend, tiny("bert")), " ".join(STORIES.values())
    module = transformers.AutoModel.from_pretrained(tiny("bert"))
    pieces = model.tokenizer.encode_pieces(long)
    assert len(pieces) > 1
    assert [token for piece in pieces for token in piece[1:-1]] == model.tokenizer.encode(long)[1:-1]
    expected = []
    for text_pieces in ([model.tokenizer.encode(PROMPTS[0])], pieces):
        states = torch.cat([module(torch.tensor([ids])).last_hidden_state[0] for ids in text_pieces])
        expected.append(torch.nn.functional.normalize(states.mean(0), dim=0).tolist())
    numpy.testing.assert_allclose(model.embed([PROMPTS[0], long]), expected, atol=1e-3)


def test_ctranslate2_takes_more_workers_when_a_later_call_can_use_them(tiny, monkeypatch):
    monkeypatch.setattr("narrkit.backends.ctranslate2.backend.threads", lambda: 2)
    backend = narrkit.load(Backend, "ctranslate2", batch_tokens=100)
    with ModelCache():
        model = Model(tiny("t5"), backend=backend)
        workers = [backend._engine_for(model, [[5] * 25] * count)[0].num_translators for count in (1, 8, 1)]
        assert backend._engine_for(model, [[5] * 25] * 12)[1] == {"batch_type": "examples", "max_batch_size": 3}
    assert workers == [1, 2, 2]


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

    monkeypatch.setattr("narrkit.models.devices.best_device", lambda: "cpu")
    assert chosen("t5") == chosen("gpt2", ["scoring"], precision="int8") == "CTranslate2Backend"
    assert chosen("bert", ["embedding"]) == "CTranslate2Backend"
    assert chosen("gpt2") == chosen("t5", ["penalties"]) == chosen("t5", ["scoring"]) == "TorchBackend"
    assert chosen("gpt2", ["sampling"]) == chosen("t5", precision="bfloat16") == chosen("roberta") == "TorchBackend"
    monkeypatch.setattr("narrkit.models.devices.best_device", lambda: "mps")
    assert chosen("t5") == "TorchBackend"
    assert chosen("t5", device="cpu") == "CTranslate2Backend"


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


def test_a_prompt_that_is_too_long_is_refused_and_not_cut(tiny):
    with pytest.raises(InputError, match="do not fit in the 128"):
        texts(Model(tiny("t5")), prompts=["mill " * 200])


def test_a_shared_prefix_is_prefilled_once_and_changes_no_answer(tiny, monkeypatch):
    monkeypatch.setattr("narrkit.backends.shared_prefixes._MIN_SHARED_TOKENS", 8)
    prompts = [f"{STORIES[story]} {question}" for question in ("Who?", "And what broke?") for story in ("mill", "goat")]
    model, counts = Model(tiny("gpt2"), max_input=127), []
    module = model.network(language_head(model.checkpoint))
    alone = [module(torch.tensor([ids])).logits[0, -1:].argmax(-1) for ids in map(model.tokenizer.encode, prompts)]
    with module.get_input_embeddings().register_forward_hook(lambda _, ids, out: counts.append(ids[0].numel())):
        first, first_cost = texts(model, Decoding(1), prompts), sum(counts)
        again = texts(model, Decoding(1), prompts[::-1])
    assert first == again[::-1] == [[model.tokenizer.decode(ids.tolist(), "").strip()] for ids in alone]
    assert sum(counts) - first_cost < first_cost < 0.75 * sum(len(model.tokenizer.encode(one)) for one in prompts)


@pytest.mark.parametrize("family", ["llama16", "smol16"])
def test_a_16_bit_checkpoint_gives_float32s_answers(tiny, family):
    model, prompt = Model(tiny(family)), PROMPTS[0]
    module = transformers.AutoModelForCausalLM.from_pretrained(tiny(family), dtype=torch.float32)
    ids = torch.tensor([model.tokenizer.encode(prompt)])
    written = module.generate(ids, max_new_tokens=6)[0, ids.shape[1] :]
    assert texts(model, prompts=[prompt]) == [[model.tokenizer.decode(written.tolist(), "").strip()]]
    reply = model.tokenizer.encode_reply(" sold the mill")
    logprobs = module(torch.tensor([ids[0].tolist() + reply])).logits[0, ids.shape[1] - 1 :].log_softmax(-1)
    expected = logprobs[range(len(reply)), reply].sum().item()
    assert model.score([(prompt, " sold the mill")])[0].total == pytest.approx(expected, rel=1e-4)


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


def test_a_reply_can_start_from_the_bos_token(tiny):
    module = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny("t5"))
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("t5"))
    ids = tokenizer(PROMPTS[0], return_tensors="pt").input_ids
    written = module.generate(ids, max_new_tokens=6, decoder_start_token_id=tokenizer.bos_token_id)[0]
    model = on("auto", tiny("t5"))
    from_bos = texts(model, Decoding(6, from_bos=True), PROMPTS[:1])
    assert from_bos == [[tokenizer.decode(written, skip_special_tokens=True).strip()]]
    assert from_bos != texts(on("torch", tiny("t5")), prompts=PROMPTS[:1])
