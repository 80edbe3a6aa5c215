import json
import subprocess
from pathlib import Path

import pytest

import narrkit
from narrkit import InputError
from narrkit_parrot import Annotator
from narrkit_parrot.span_masking import PHRASES, ROLES

PYTHON = Path(__file__).parents[3] / ".venv-allennlp/bin/python"


def marked(sentence, **settings):
    (marks,) = narrkit.load(Annotator, "allennlp", **settings).annotate([sentence])
    return {(mark.label, sentence[mark.start : mark.end]) for mark in marks if mark.label in ROLES + PHRASES}


def test_saved_predictions_are_found_in_the_sentence_as_it_was_written():
    words = ["Zoë", "(", "very", "cold", ")", "did", "n't", "row", "then", "today", "."]
    tags = ["B-ARG0", *["O"] * 6, "B-V", "B-ARGM-TMP", "B-ARGM-TMP", "O"]
    subject = "(NP (NNP Zoë) (PRN (-LRB- -LRB-) (ADJP (RB very) (JJ cold)) (-RRB- ))))"
    tree = f"(S {subject} (VP (VBD did) (RB n't) (VP (VB row) (RB then) (NN today))) (. .))"
    lines = [{"words": words, "verbs": [{"verb": "row", "tags": tags}]}, {"trees": tree}]
    Path("saved.jsonl").write_text("\n\n".join(map(json.dumps, lines)))
    assert marked("Zoë (very cold)  didn't row then today.", predictions="saved.jsonl") == {
        ("ARGM-TMP", "then"),
        ("ARGM-TMP", "today"),
        ("ADJP", "very cold"),
        ("VP", "didn't row then today"),
        ("VP", "row then today"),
    }
    with pytest.raises(InputError, match='lacks "Anton swam'):
        marked("Anton swam.", predictions="saved.jsonl")


@pytest.mark.allennlp
def test_the_real_library_annotates_with_archives_trained_here():
    subprocess.run([PYTHON, Path(__file__).with_name("tiny_allennlp.py")], check=True)
    archives = {name: Path(name, "model.tar.gz").resolve() for name in ("labeller", "parser")}
    assert marked("Petra sold the farm in winter.", python=PYTHON, **archives) == {
        ("ARGM-TMP", "in winter"),
        ("VP", "sold the farm in winter"),
    }
