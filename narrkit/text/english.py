"""Says so when a text is plainly not English, since the default models and the measures know no other language."""

from functools import cache
from typing import Any

from narrkit.core.progress import log
from narrkit.text.words import words

_SAMPLE = 3000
_ONLY_ENGLISH = frozenset(words("the and of that with his she had they you it from were would their when"))
_PLAINLY_ENGLISH = 0.05
_SURE = 0.95
_NO_LANGUAGE = "zxx"


def warn_unless_english(text: str, name: str) -> None:
    start = max((len(text) - _SAMPLE) // 2, 0)  # the middle, past any epigraph
    sample = text[start : start + _SAMPLE]
    sample_words = words(sample)
    english_words = sum(word in _ONLY_ENGLISH for word in sample_words)
    # The count spares nearly every English text the second that it takes to load the classifier.
    if english_words >= _PLAINLY_ENGLISH * len(sample_words):
        return
    language, probability = _classifier().classify(sample)
    if language not in ("en", _NO_LANGUAGE) and probability > _SURE:
        log.warning("%s is not English (it looks like '%s'), so the results will be poor.", name, language)


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
