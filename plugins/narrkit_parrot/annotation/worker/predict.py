"""Runs in AllenNLP's environment. For each line of tagged words that it reads, it writes both models' predictions.

It calls the models directly, since AllenNLP's predictors would load a spaCy pipeline of their own. It lies in a folder
by itself, where no module of narrkit's can be mistaken for a library.
"""

import json
import sys
from importlib import import_module
from typing import Any


def predictions(labeller: Any, parser: Any, tagged: list[list[str]]) -> list[dict[str, Any]]:
    from allennlp.data import Token

    words, classes, tags = (list(column) for column in zip(*tagged, strict=True))
    frames = [
        labeller.dataset_reader.text_to_instance(list(map(Token, words)), [int(n == verb) for n in range(len(words))])
        for verb, word_class in enumerate(classes)
        if word_class in ("VERB", "AUX")
    ]
    outputs = labeller.model.forward_on_instances(frames) if frames else []
    tree = parser.model.forward_on_instance(parser.dataset_reader.text_to_instance(words, tags))["trees"]
    verbs = [{"verb": output["verb"], "tags": output["tags"]} for output in outputs]
    return [{"words": words, "verbs": verbs}, {"trees": tree.pformat(margin=sys.maxsize)}]


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # whatever a library prints must not pass for a reply
    import_module("allennlp_models.structured_prediction")
    from allennlp.models.archival import load_archive

    labeller, parser = map(load_archive, sys.argv[1:])
    labeller.model.eval()
    parser.model.eval()
    for tagged in map(json.loads, sys.stdin):
        print(json.dumps(predictions(labeller, parser, tagged) if tagged else []), file=replies, flush=True)


if __name__ == "__main__":
    main()
