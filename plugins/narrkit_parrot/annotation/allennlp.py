"""Section 3.1 with the paper's own models: AllenNLP's role labeller and constituency parser, and spaCy's entities."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from narrkit import InputError, NarrkitError, load_pipeline, require_pipeline
from narrkit_parrot.annotation.predictions import Prediction, letters_of, marks_in
from narrkit_parrot.spans import Annotator, Mark

_ARCHIVES = "https://storage.googleapis.com/allennlp-public-models"
_WORKER = Path(__file__).with_name("worker") / "predict.py"


@dataclass
class AllenNlpAnnotator(Annotator):
    """Takes roles and phrases from AllenNLP, run in an environment of its own, or from its saved predictions."""

    python: str = ".venv-allennlp/bin/python"
    """The interpreter that has AllenNLP, whose old torch cannot live beside narrkit's."""
    labeller: str = f"{_ARCHIVES}/structured-prediction-srl-bert.2020.12.15.tar.gz"
    """The role labeller's archive, as a file or an address."""
    parser: str = f"{_ARCHIVES}/elmo-constituency-parser-2020.02.10.tar.gz"
    """The constituency parser's."""
    predictions: str | None = None
    """A JSON Lines file of both models' output, to read in their place."""
    pipeline: str = "en_core_web_sm"
    """The spaCy pipeline for entities, words and their tags."""

    def check(self) -> None:
        require_pipeline(self.pipeline)
        if self.predictions:
            _saved(self.predictions)
        elif not Path(self.python).is_file():
            raise InputError(
                f"There is no {self.python}. Run `make allennlp` in a clone, or set the annotator's python."
            )

    def annotate(self, sentences: Sequence[str]) -> list[list[Mark]]:
        language, found = load_pipeline(self.pipeline), []
        with language.memory_zone():
            for doc in language.pipe(sentences, batch_size=64):
                marks = {Mark(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents}
                marks.update(mark for one in self._predictions(doc) for mark in marks_in(doc.text, one))
                found.append(sorted(marks))
        return found

    def _predictions(self, doc: Any) -> list[Prediction]:
        if self.predictions:
            if saved := _saved(self.predictions).get("".join(doc.text.split())):
                return saved
            raise InputError(f'{self.predictions} lacks "{doc.text}". Predict each of `narrkit.sentences`.')
        worker = _worker(self.python, self.labeller, self.parser)
        with suppress(BrokenPipeError):
            words = [[word.text, word.pos_, word.tag_] for word in doc if not word.is_space]
            print(json.dumps(words), file=worker.stdin, flush=True)
        if not (reply := worker.stdout.readline()):
            _worker.cache_clear()
            raise NarrkitError("AllenNLP stopped, with the message above. Check its environment and both archives.")
        return json.loads(reply)


@cache  # it keeps its models loaded, and ends with this process
def _worker(python: str, labeller: str, parser: str) -> Any:
    return subprocess.Popen(
        [python, _WORKER, labeller, parser], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


@cache
def _saved(file: str) -> dict[str, list[Prediction]]:
    if not Path(file).is_file():
        raise InputError(f"There is no file {file}. Give AllenNLP's predictions as JSON Lines.")
    by_sentence = defaultdict(list)
    for number, line in enumerate(Path(file).read_bytes().splitlines(), start=1):
        try:
            for prediction in [json.loads(line)] if line.strip() else []:
                by_sentence[letters_of(prediction)].append(prediction)
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{file}, line {number} has neither `words` with `verbs`, nor `trees`.") from error
    return by_sentence
