"""Run in AllenNLP's environment: trains a tiny role labeller and parser on one sentence, and saves their archives."""

import json
from importlib import import_module
from pathlib import Path

import torch
from allennlp.common import Params
from allennlp.data import Batch, DatasetReader, Token, Vocabulary
from allennlp.models import Model, archive_model
from nltk import Tree

import_module("allennlp_models.structured_prediction")

TREE = Tree.fromstring(
    "(S (NP (NNP Petra)) (VP (VBD sold) (NP (DT the) (NN farm)) (PP (IN in) (NP (NN winter)))) (. .))"
)
TAGS = ["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "B-ARGM-TMP", "I-ARGM-TMP", "O"]
WORDS = TREE.leaves()

Path("bert-uncased").mkdir()
Path("bert-uncased/vocab.txt").write_text(
    "\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", *map(str.lower, WORDS)])
)
BERT = {"vocab_size": 14, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
Path("bert-uncased/config.json").write_text(json.dumps({"model_type": "bert", **BERT}))

CONFIGS = {
    "labeller": {
        "dataset_reader": {"type": "srl", "bert_model_name": str(Path("bert-uncased").resolve())},
        "model": {"type": "srl_bert", "bert_model": BERT, "srl_eval_path": None},
    },
    "parser": {
        "dataset_reader": {"type": "ptb_trees"},
        "model": {
            "type": "constituency_parser",
            "text_field_embedder": {"token_embedders": {"tokens": {"type": "embedding", "embedding_dim": 16}}},
            "encoder": {"type": "lstm", "input_size": 16, "hidden_size": 16, "bidirectional": True},
            "span_extractor": {"type": "endpoint", "input_dim": 32},
            "evalb_directory_path": None,
        },
    },
}
EXAMPLES = {
    "labeller": (list(map(Token, WORDS)), [int(tag == "B-V") for tag in TAGS], TAGS),
    "parser": (WORDS, [tag for _, tag in TREE.pos()], TREE),
}

torch.manual_seed(0)
for name, config in CONFIGS.items():
    Path(name).mkdir()
    Path(name, "config.json").write_text(json.dumps(config))
    params = Params.from_file(f"{name}/config.json")
    batch = Batch([DatasetReader.from_params(params["dataset_reader"]).text_to_instance(*EXAMPLES[name])])
    vocabulary = Vocabulary.from_instances(batch)
    batch.index_instances(vocabulary)
    model = Model.from_params(params["model"], vocab=vocabulary)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(100):
        optimizer.zero_grad()
        model(**batch.as_tensor_dict())["loss"].backward()
        optimizer.step()
    vocabulary.save_to_files(f"{name}/vocabulary")
    torch.save(model.state_dict(), f"{name}/best.th")
    archive_model(name)
