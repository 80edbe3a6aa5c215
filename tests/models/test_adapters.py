from pathlib import Path

import peft
import pytest
import torch
from safetensors.torch import load_file, save_file

import narrkit
from narrkit import Backend, Decoding, InputError, Model
from narrkit.models.weights import language_head
from tiny_models import save_adapter

PROMPTS = ["Petra owned the mill. A flood broke the wheel one winter, and the smith of Orsk", "Petra owned"]
UNMERGEABLE = {
    "prompt tuning": ("t5", lambda: peft.PromptTuningConfig(task_type="SEQ_2_SEQ_LM", num_virtual_tokens=3)),
    "prefix tuning": ("llama", lambda: peft.PrefixTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3)),
    "soft prompt": ("gpt2", lambda: peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3)),
    "tied output": ("gpt2", lambda: peft.LoraConfig(target_modules=["lm_head"], init_lora_weights=False)),
}


def on(backend, folder, **settings):
    return Model(folder, backend=narrkit.load(Backend, backend), **settings)


def texts(model):
    return [reply.text for (reply,) in model.generate(PROMPTS, Decoding(6))]


def test_an_adapter_is_merged_alike_by_both_backends(tiny, tmp_path):
    adapter = save_adapter(tiny("t5"), tmp_path / "adapter")
    tuned = texts(on("torch", tiny("t5"), adapter=adapter))
    assert tuned == texts(on("ctranslate2", tiny("t5"), adapter=adapter)) == texts(Model(adapter))
    assert tuned != texts(Model(tiny("t5")))


def test_an_adapter_on_another_base_names_both(tiny, tmp_path):
    adapter = save_adapter(tiny("t5"), tmp_path / "adapter")
    with pytest.raises(InputError, match=r"trained on \S+t5, not on \S+flan"):
        Model(tiny("flan"), adapter=adapter).require()


@pytest.mark.parametrize("backend", ["torch", "ctranslate2"])
@pytest.mark.parametrize("damage", ["renamed", "partial"])
def test_an_adapter_that_would_load_only_in_part_is_refused(tiny, tmp_path, backend, damage):
    file = Path(save_adapter(tiny("t5"), tmp_path / "adapter")) / "adapter_model.safetensors"
    weights = load_file(file)
    renamed = {f"base_model.model.{name}": weight for name, weight in weights.items()}
    save_file(renamed if damage == "renamed" else dict(list(weights.items())[1:]), file)
    with pytest.raises(InputError, match="cannot be applied"):
        texts(on(backend, tiny("t5"), adapter=str(file.parent)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("sort", UNMERGEABLE)
def test_an_adapter_that_cannot_be_merged_runs_as_peft_runs_it(tiny, tmp_path, sort):
    family, config = UNMERGEABLE[sort]
    adapter = save_adapter(tiny(family), tmp_path / "adapter", config())
    model = Model(tiny(family), adapter=adapter)
    words, is_seq2seq = model.tokenizer, model.info.is_seq2seq
    adapted = peft.PeftModel.from_pretrained(language_head(model.checkpoint).from_pretrained(tiny(family)), adapter)
    for prompt, text in zip(PROMPTS, texts(model), strict=True):
        ids = torch.tensor([words.encode(prompt)])
        written = adapted.generate(input_ids=ids, attention_mask=torch.ones_like(ids), max_new_tokens=6)[0]
        assert text == words.decode(written[0 if is_seq2seq else ids.shape[1] :].tolist(), "").strip()

    ids, reply = (torch.tensor([part]) for part in words.encode_pair(PROMPTS[0], " came"))
    if not is_seq2seq:
        ids, reply = torch.cat([ids, reply], 1), torch.cat([ids * 0 - 100, reply], 1)
    loss = adapted(input_ids=ids, attention_mask=torch.ones_like(ids), labels=reply).loss.item()
    pairs = [(PROMPTS[0], " came"), (PROMPTS[0], " went away")]
    assert model.score(pairs)[0].mean == pytest.approx(-loss, rel=1e-4) != Model(tiny(family)).score(pairs)[0].mean
    with pytest.raises(InputError, match="cannot be merged"):
        on("ctranslate2", tiny(family), adapter=adapter).require()
