"""The slices that every question has, beside those that its dataset gives it."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise

from narrkit.core.records import Question
from narrkit.text.sentences import sentences
from narrkit.text.words import rouge_tokens, words

_TYPES = {"who": "who", "whom": "who", "whose": "who", "which": "what"} | {
    word: word for word in ("what", "when", "where", "why", "how")
}
_LEVELS = ((1.5, "1 lowest"), (1.0, "2 low"), (0.5, "3 high"), (0.0, "4 highest"))

Ngrams = tuple[Counter[str], Counter[tuple[str, str]]]


def slices_of(question: Question) -> dict[str, str]:
    shared = overlap(question)
    level = next(name for least, name in _LEVELS if shared >= least)
    return {"question_type": question_type(question.text), "abstractiveness": level, **question.slices}


def question_type(question: str) -> str:
    """Its question word. In "When it rained, who left?" that is the one after the comma."""
    clauses = [found for part in question.split(",") if (found := words(part))]
    leads_in = len(clauses) > 1 and clauses[0][0] == "when" and clauses[-1][0] in _TYPES
    return next((_TYPES[word] for word in (clauses[-1] if leads_in else words(question)) if word in _TYPES), "other")


def overlap(question: Question) -> float:
    """ROUGE-1 plus ROUGE-2 precision of the question against the sentence most like it. Less is more abstractive."""
    unigrams, bigrams = _ngrams(question.text)
    return max(
        (
            (unigrams & theirs[0]).total() / max(unigrams.total(), 1)
            + (bigrams & theirs[1]).total() / max(bigrams.total(), 1)
            for theirs in _sentence_ngrams(question.passage)
        ),
        default=0.0,
    )


@lru_cache(maxsize=8)
def _sentence_ngrams(passage: str) -> list[Ngrams]:
    return [_ngrams(span.text) for span in sentences(passage)]


def _ngrams(text: str) -> Ngrams:
    tokens = rouge_tokens(text)
    return Counter(tokens), Counter(pairwise(tokens))
