import json
import shutil
from pathlib import Path

import pytest
import torch

import narrkit
from narrkit import Decoding, InputError, Model


def texts(model):
    return [reply.text for (reply,) in model.generate(["Petra owned the mill. A flood"], Decoding(6))]


def test_a_model_without_the_needed_head_is_refused(tiny):
    with pytest.raises(InputError, match="lacks weights"):
        narrkit.ask("Petra owned the mill.", "Who?", reader="extractive", model=tiny("gpt2"))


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
