"""METEOR, by NLTK."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from narrkit.core.errors import InputError
from narrkit.core.interfaces import Evaluator
from narrkit.core.records import Prediction
from narrkit.text.sentences import sentences


@dataclass
class Meteor(Evaluator):
    """NLTK's METEOR against the best reference, from 0 to 100. It matches words, stems and WordNet's synonyms."""

    higher_is_better = ("meteor",)

    def check(self) -> None:
        _wordnet()

    def protocol(self) -> str:
        return "nltk,wordnet,max"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        return [self._score(prediction) if prediction.references else {} for prediction in predictions]

    def _score(self, prediction: Prediction) -> dict[str, float]:
        from nltk.translate.meteor_score import meteor_score

        references = [_tokens(reference) for reference in prediction.references]
        return {"meteor": 100 * meteor_score(references, _tokens(prediction.text), wordnet=_wordnet())}


def _tokens(text: str) -> list[str]:
    """What NLTK's `word_tokenize` gives, but with narrkit's sentences, so that its Punkt model is not needed too."""
    from nltk.tokenize import word_tokenize

    tokens = []
    for sentence in sentences(text):
        tokens += word_tokenize(sentence.text, preserve_line=True)
    return tokens


def _wordnet() -> Any:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        raise InputError(
            "METEOR needs WordNet, which is not installed. Run `python -m nltk.downloader wordnet`, or install "
            "conda-forge's nltk_data and set NLTK_DATA to its folder."
        ) from error
    return wordnet
