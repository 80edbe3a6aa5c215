import json
import random
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy
import peft
import pytest
import torch
import transformers as hf

import narrkit
from narrkit import Chat, Decoding, InputError, Model
from narrkit.backends.onnxruntime import backend as onnxruntime
from narrkit.backends.onnxruntime import graph, saved_prefixes
from narrkit.backends.onnxruntime.session import Session
from narrkit.backends.onnxruntime.weights import quantize
from narrkit.backends.shared_prefixes import common_length, groups_within
from narrkit.models import devices
from narrkit.models.model_cache import ModelCache
from samples import STORIES
from tiny_models import save_adapter, tokenizer

LONG = STORIES["goat"][::-1][:120]  # backward, it takes several chunks of tokens
PROMPTS = ["Petra owned", "Petra owned the mill. A flood", f"{LONG} Who?", f"{LONG} And what broke?", "Petra owned"]
PAIRS = [(prompt, text) for prompt in PROMPTS[1:4] for text in (" the wheel", " the wheel broke one winter", " Petra")]
LLAMA3 = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 64}
FAMILIES = {
    "llama": ("llama", {}),
    "llama3": ("llama", {"rope_parameters": {"rope_type": "llama3", "rope_theta": 100.0, **LLAMA3}}),
    "linear": ("llama", {"rope_parameters": {"rope_type": "linear", "rope_theta": 100.0, "factor": 2.0}}),
    "mistral": ("mistral", {"sliding_window": None}),
    "qwen2": ("qwen2", {}),
    "qwen3": ("qwen3", {"head_dim": 16}),
    "smollm3": ("smollm3", {"num_hidden_layers": 4}),
}


def dequantized(matrix, bits):
    levels = matrix.levels
    if bits == 4:
        levels = numpy.stack([levels & 15, levels >> 4], axis=-1)
    blocks = levels.reshape(-1, 32).astype(numpy.float32) - 2 ** (bits - 1)
    return (blocks * matrix.scales[:, None]).reshape(len(levels), -1)


@pytest.fixture(scope="module")
def rounded(tmp_path_factory):
    """Makes a tiny model whose weights lose nothing by being quantized, so that torch is an exact reference."""
    folders = {}

    def make(family):
        if family not in folders:
            model_type, own = FAMILIES[family]
            words = tokenizer("llama", 512)
            sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "vocab_size": len(words)}
            sizes |= {"num_attention_heads": 4, "num_key_value_heads": 2, "tie_word_embeddings": family == "smollm3"}
            ids = {"eos_token_id": 1, "bos_token_id": 3, "pad_token_id": 0}
            torch.manual_seed(0)
            module = hf.AutoModelForCausalLM.from_config(hf.AutoConfig.for_model(model_type, **sizes | ids | own))
            for name, weight in module.named_parameters():
                weight.data.normal_(1 if "norm" in name else 0, 0.3)
                if weight.ndim == 2 and "layers" in name:
                    weight.data = torch.tensor(dequantized(quantize(weight.data.numpy(), 4), 4))
                elif weight.ndim == 2:  # exact both in 8 bits and in float16
                    weight.data = (weight.data * 128).round().clamp(-127, 127) / 128
                    weight.data[:, 0] = 127 / 128
            folders[family] = str(tmp_path_factory.mktemp(family))
            module.save_pretrained(folders[family])
            words.save_pretrained(folders[family])
        return folders[family]

    return make


@pytest.fixture
def exact(monkeypatch, tmp_path):
    """Keeps the activations in float32, in conversions that no other test sees."""
    monkeypatch.setattr(graph, "_INT8_ARITHMETIC", 1)
    monkeypatch.setenv("NARRKIT_CACHE", str(tmp_path / "cache"))
    with ModelCache():
        yield


def int4(folder):
    return Model(folder, precision="int4")


def texts(model, decoding, prompts=PROMPTS):
    return [[reply.text for reply in replies] for replies in model.generate(prompts, decoding)]


def totals(model):
    return [likelihood.total for likelihood in model.score(PAIRS)]


@pytest.mark.parametrize("family", FAMILIES)
def test_the_graph_computes_what_transformers_does(rounded, exact, family):
    folder = rounded(family)
    assert totals(int4(folder)) == pytest.approx(totals(Model(folder)), abs=0.002)
    assert texts(int4(folder), Decoding(6)) == texts(Model(folder), Decoding(6))


def test_int8_arithmetic_stays_close(rounded):
    assert totals(int4(rounded("llama"))) == pytest.approx(totals(Model(rounded("llama"))), rel=0.03)


@pytest.mark.parametrize(
    "decoding",
    [
        Decoding(6, beams=4, count=3),
        Decoding(12, beams=3, length_penalty=2.0, one_line=True),
        Decoding(8, repetition_penalty=3.0, no_repeat_ngram=2, horizon="the mill", banned=("the",)),
        Decoding(20, stop=("e",)),
    ],
)
def test_each_way_of_decoding_agrees_with_torch(rounded, exact, decoding):
    own = int4(rounded("llama")).generate(PROMPTS, decoding)
    for replies, expected in zip(own, Model(rounded("llama")).generate(PROMPTS, decoding), strict=True):
        assert [(reply.text, reply.finished) for reply in replies] == [(one.text, one.finished) for one in expected]
        assert [reply.logprob for reply in replies] == pytest.approx([one.logprob for one in expected], abs=0.01)


def test_samples_follow_the_nucleus_of_the_distribution(rounded, exact):
    folder = rounded("llama")
    words = hf.AutoTokenizer.from_pretrained(folder)
    ids = words(PROMPTS[0], return_tensors="pt").input_ids
    logits = hf.AutoModelForCausalLM.from_pretrained(folder)(ids).logits[:, -1].detach() / 0.5
    expected = hf.TopPLogitsWarper(0.7)(ids, logits).softmax(-1)[0]
    decoding = Decoding(1, count=4000, temperature=0.5, top_p=0.7)
    (replies,) = int4(folder).require().generate_ids(int4(folder), ids.tolist(), decoding, ends=[1])
    drawn = Counter(reply.ids[0] for reply in replies)
    assert set(drawn) == set(expected.nonzero().flatten().tolist())
    assert [drawn[token] / 4000 for token in drawn] == pytest.approx(expected[list(drawn)].tolist(), abs=0.03)


def test_a_call_gives_the_same_whatever_was_cached_before(rounded):
    model, decoding = int4(rounded("llama")), Decoding(12, count=3, temperature=1.0, seed=5)
    with ModelCache():
        fresh = model.generate(PROMPTS[2:4], decoding)
    with ModelCache():
        for earlier in (LONG[:80], f"{LONG} Who?", STORIES["mill"][::-1][:120]):
            model.generate([earlier], Decoding(40))
            assert model.generate(PROMPTS[2:4], decoding) == fresh
    assert model.generate(PROMPTS[2:4], replace(decoding, seed=6)) != fresh


@pytest.fixture
def counts(monkeypatch):
    """The number of tokens in each forward pass."""
    counts, forward = [], Session.forward
    monkeypatch.setattr(
        Session,
        "forward",
        lambda self, ids, *rest, **named: counts.append(len(ids)) or forward(self, ids, *rest, **named),
    )
    return counts


def test_few_shot_examples_are_prefilled_once_for_all_sessions_and_change_no_reply(rounded, counts, monkeypatch):
    monkeypatch.setenv("NARRKIT_CACHE", "cache")
    chat = Chat(STORIES["mill"][::-1][:120], examples=((LONG, "Yes."),))

    def reply_and_tokens(family="llama"):
        counts.clear()
        with ModelCache():
            return int4(rounded(family)).generate([chat], Decoding(8)), sum(counts)

    reply, tokens = reply_and_tokens()
    files = sorted(Path("cache/prefixes").iterdir())
    assert 0 < 32 * len(files) < len(int4(rounded("llama")).tokenizer.encode(replace(chat, request="")))
    assert reply_and_tokens() == (reply, tokens - 32 * len(files))

    files[0].write_bytes(b"")
    content = files[1].read_bytes()
    files[1].write_bytes(content[:500] + bytes(100) + content[600:])
    assert reply_and_tokens() == (reply, tokens - 32 * (len(files) - 2))

    monkeypatch.setattr(saved_prefixes, "MAX_BYTES", len(content) * len(files))
    assert reply_and_tokens("mistral")[1] >= tokens - 8
    assert len(list(Path("cache/prefixes").iterdir())) == len(files)


def test_a_shared_prefix_is_prefilled_once_within_a_call_and_cached_after_it(rounded, counts):
    model = int4(rounded("llama"))
    length = len(model.tokenizer.encode(LONG))
    with ModelCache():
        model.score([(LONG, option) for option in (" a", " b", " c", " d")])
        assert length <= sum(counts) < length + 10
        model.generate([STORIES["mill"][::-1][:120]], Decoding(1))
        counts.clear()
        model.generate([LONG], Decoding(1, count=8, temperature=1.0))
        assert sum(counts) <= 32 < length


def test_a_batch_holds_every_prompt_once_and_keeps_to_its_budget():
    rng = random.Random(0)
    for _ in range(200):
        prompts = [[rng.randrange(2) for _ in range(rng.randint(1, 12))] for _ in range(rng.randint(1, 12))]
        groups = groups_within(20, prompts, [3] * len(prompts))
        assert sorted(index for group in groups for index in group) == list(range(len(prompts)))
        for group in groups:
            own = [prompts[index] for index in group]
            tokens = {tuple(ids[: end + 1]) for ids in own for end in range(len(ids))}
            assert len(tokens) - common_length(own) + 3 * len(own) <= 20


def test_quantizing_rounds_each_weight_to_the_nearest_level_of_its_block():
    matrix = numpy.random.default_rng(0).normal(size=(5, 64)).astype(numpy.float32)
    matrix[0, :32] = 0
    for bits in (4, 8):
        quantized = quantize(matrix, bits)
        errors = numpy.abs(dequantized(quantized, bits) - matrix).reshape(-1, 32)
        steps = numpy.abs(quantized.scales)[:, None]
        # In 4 bits, the side opposite a block's extreme weight lacks its last level.
        assert (errors <= 1.01 * steps).all()
        assert (errors <= 0.57 * steps).mean() > 0.98


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model_type": "phi3"}, "cannot convert a phi3"),
        ({"rope_scaling": {"type": "yarn"}, "rope_parameters": None}, "yarn position scaling"),
        ({"sliding_window": 8}, "sliding window"),
        ({"hidden_act": "gelu"}, "activation gelu"),
        ({"num_hidden_layers": 1}, "has weights that"),
        ({"num_hidden_layers": 3}, "lacks the weight"),
    ],
)
def test_a_checkpoint_that_the_graph_would_get_wrong_is_refused(rounded, change, reason):
    file = Path(shutil.copytree(rounded("llama"), "changed")) / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match=reason):
        int4("changed").generate(["Petra"], Decoding(1))


def test_auto_takes_4_bits_for_a_large_decoder_on_a_cpu_unless_a_precision_is_named(rounded, quiz, monkeypatch):
    folder = rounded("llama")
    assert Model(folder).chosen_precision == "float32"
    monkeypatch.setattr(onnxruntime, "LARGE", 1000)
    assert (Model(folder).precision, Model(folder).chosen_precision) == ("auto", "int4")

    def ran(out, *overrides):
        run = narrkit.evaluate(quiz, f"model.id={folder}", "reader.max_tokens=2", *overrides, limit=1, out=out)
        precision = run.config()["reader"]["model"]["precision"]
        assert f",{precision}|" in run.results["signature"]
        return precision

    assert [ran("a"), ran("b", "precision=float32"), ran("c", "backend=torch")] == ["int4", "float32", "float32"]
    lora = peft.LoraConfig(r=2, target_modules=["q_proj"])
    assert Model(folder, adapter=save_adapter(folder, "tuned", lora)).chosen_precision == "float32"
    assert Model("tuned").chosen_precision == "float32"
    assert narrkit.load(narrkit.Reader, "prompt", f"model.id={folder}").model.chosen_precision == "int4"
    monkeypatch.setattr(devices, "best_device", lambda: "mps")
    assert Model(folder).chosen_precision == "float32"
