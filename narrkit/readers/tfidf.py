"""The retrieval baseline of both benchmarks."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit.core.interfaces import Reader
from narrkit.core.records import Answer, Question
from narrkit.text.sentences import sentences


@dataclass
class TfidfReader(Reader):
    """Answers with the sentence that is most like the question, by TF-IDF cosine. Needs no model."""

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        return [_nearest_sentence(question) for question in questions]


def _nearest_sentence(question: Question) -> Answer:
    from sklearn.feature_extraction.text import TfidfVectorizer

    spans = sentences(question.passage)
    try:
        vectors = TfidfVectorizer().fit_transform([question.text, *(span.text for span in spans)])
    except ValueError:  # neither has a single word
        return Answer("", 0.0)
    cosines = (vectors[1:] @ vectors[0].T).toarray().ravel()
    best = spans[cosines.argmax()]
    return Answer(" ".join(best.text.split()), float(cosines.max()), (best,))
