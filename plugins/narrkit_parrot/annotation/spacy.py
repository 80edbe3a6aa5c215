"""Section 3.1 with spaCy alone: its entities, and roles and phrases read off its dependency parse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from narrkit import load_pipeline, require_pipeline
from narrkit_parrot.annotation.roles import role_of
from narrkit_parrot.spans import Annotator, Mark

Token = Any


@dataclass
class SpacyAnnotator(Annotator):
    """Takes entities from spaCy, and derives roles and phrases from its dependency parse."""

    pipeline: str = "en_core_web_sm"
    """A spaCy pipeline's name or folder."""

    def check(self) -> None:
        require_pipeline(self.pipeline)

    def annotate(self, sentences: Sequence[str]) -> list[list[Mark]]:
        language = load_pipeline(self.pipeline)
        with language.memory_zone():  # or the vocabulary would grow with the corpus
            return [sorted(set(_marks(doc))) for doc in language.pipe(sentences, batch_size=64)]


def _marks(doc: Any) -> Iterator[Mark]:
    yield from (Mark(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents)
    for word in doc:
        if word.pos_ in ("VERB", "AUX") and word.dep_ not in ("aux", "auxpass", "amod", "compound", "prep"):
            yield from _verb_phrases(word)
            for child in word.children:
                if role := role_of(child, word):
                    yield _mark(child.left_edge, child.right_edge, role)
        elif word.pos_ == "ADJ" and (word.dep_ in ("acomp", "oprd", "ccomp") or _is_modified_modifier(word)):
            first = next((child.left_edge for child in word.lefts if child.dep_ in ("advmod", "npadvmod")), word)
            yield _mark(first, word.right_edge, "ADJP")


def _is_modified_modifier(adjective: Token) -> bool:
    return adjective.dep_ == "amod" and any(child.dep_ in ("advmod", "prep", "conj") for child in adjective.children)


def _verb_phrases(verb: Token) -> Iterator[Mark]:
    """As in the Treebank: one from the verb, one from each auxiliary, and one over verbs that share a subject."""
    own = last = verb
    for child in verb.rights:
        if child.dep_ in ("conj", "cc") or child.text in (";", ":") or (child.dep_ == "nsubj" and verb.tag_ != "VBG"):
            break
        if not child.is_punct:
            own = last = child.right_edge
    for joined in verb.conjuncts:
        if joined.i > verb.i and joined.pos_ in ("VERB", "AUX"):
            if any(child.dep_.startswith(("nsubj", "expl")) for child in joined.lefts):
                break
            last = joined.right_edge
    yield _mark(verb, own, "VP")
    auxiliaries = [child for child in verb.lefts if child.dep_ in ("aux", "auxpass")]
    subject = next((child for child in verb.lefts if child.dep_.startswith("nsubj")), None)
    helping = [word for word in auxiliaries if subject is None or word.i > subject.i]  # not the "did" of a question
    # An auxiliary helps the verbs joined to this one too, if they are in the same form.
    shared = last != own and all(
        joined.tag_ == verb.tag_ and not any(c.dep_.startswith("aux") for c in joined.lefts)
        for joined in verb.conjuncts
    )
    for auxiliary in helping:
        yield _mark(auxiliary, last if shared else own, "VP")
    if last != own and verb.dep_ != "conj":
        yield _mark(verb if shared or not helping else helping[0], last, "VP")


def _mark(first: Token, last: Token, label: str) -> Mark:
    while first.i < last.i and first.is_punct:
        first = first.nbor()
    while first.i < last.i and (last.is_punct or last.dep_ == "cc"):
        last = last.nbor(-1)
    return Mark(first.idx, last.idx + len(last), label)
