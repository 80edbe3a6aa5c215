"""Finds a story's clauses and their parts in spaCy's dependency parse."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from narrkit import words
from narrkit_parrot.clauses.feelings import feeling_in

Span = Any
Token = Any

_SUBJECTS = {"nsubj", "nsubjpass"}
_COMPLEMENTS = frozenset(words("dobj dative attr acomp prep prt advmod xcomp oprd npadvmod agent neg ccomp"))
_PLACE_MARKS = frozenset(words("in into to at on under behind through near inside towards toward beside upon"))
_VERBS_OF_GOING = frozenset(words("go come run fly ride walk return travel climb fall jump creep flee swim arrive"))
_VERBS_OF_PLACING = frozenset(words("live sit lie stand stay sleep hide put take carry bring throw lead find land"))
_SPEECH_VERBS = {"say", "cry", "reply", "answer", "exclaim", "ask"}
_QUOTES = {'"', "“", "”", "‘", "’", "'"}
_BREAKS = {";", ":", "—", "--", ".", "!", "?", "(", *_QUOTES}
_THIRD_PERSON = {"he", "she", "they"}


@dataclass(eq=False)
class Clause:
    """A finite verb with its subject and complements, less any clause that is joined to it."""

    verb: Token
    subject: Span
    actor: str
    """The subject with a pronoun resolved, as it would stand in a question."""
    predicate: Span
    reason: Span | None = None
    sequel: "Clause | None" = None
    """What happened next."""
    sequel_is_stated: bool = False
    """Whether a word such as "when" ties the sequel to this clause, and not only their order."""
    parts: dict[str, Span] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return f"{self.actor} {self.predicate.text}"

    @property
    def is_event(self) -> bool:
        """Whether it tells something done, and not a state or a background such as "was walking"."""
        return self.verb.lemma_ not in ("be", "have") and self.predicate[0] == self.verb

    @cached_property
    def lemmas(self) -> set[str]:
        return lemmas(self.predicate)

    @cached_property
    def feeling(self) -> str | None:
        return feeling_in(self.verb, self.predicate)

    @cached_property
    def action(self) -> Span:
        """The predicate, with the next if "and" joins the two."""
        doc, end = self.verb.doc, self.predicate.end
        joined = next((word for word in self.verb.rights if word.dep_ == "conj" and not _own_subject(word)), None)
        if joined is not None and joined.i - end <= 3 and doc[end : joined.i].text.strip(", ").startswith("and"):
            end = _predicate(joined).end
        return doc[self.predicate.start : end]

    @property
    def whole(self) -> Span:
        """The action with its subject, where that stands just before it."""
        start = self.subject.start if 0 <= self.predicate.start - self.subject.end <= 2 else self.predicate.start
        return self.verb.doc[start : self.action.end]


def lemmas(span: Span) -> set[str]:
    return {
        word.lemma_.lower()
        for word in span
        if word.pos_ in ("NOUN", "PROPN", "VERB", "ADJ", "NUM") and word.lemma_ not in ("be", "have", "do")
    }


def find_clauses(doc: Any) -> list[Clause]:
    """The clauses that the narrator tells, in order. What characters say is left out."""
    clauses = []
    actors: dict[bool, str] = {}
    for verb in _narrated_verbs(doc):
        subject = _subject(verb)
        if subject is None:
            continue
        head, actor = subject.root, _in_sentence(subject)
        if head.lower_ in _THIRD_PERSON:
            actor = actors.get(head.lower_ == "they", actor)
        elif head.pos_ in ("NOUN", "PROPN"):
            if _is_character(head):
                actors[head.tag_ in ("NNS", "NNPS") or bool(head.conjuncts)] = actor
        elif head.lower_ not in ("it", "there"):
            continue
        clause = Clause(verb, subject, actor, _predicate(verb))
        clause.parts = dict(_parts(clause))
        clauses.append(clause)
    return clauses


def _narrated_verbs(doc: Any) -> Iterator[Token]:
    quoted = False
    for word in doc:
        if word.text in _QUOTES and word.tag_ != "POS":
            quoted = not word.whitespace_ and word.i + 1 < len(doc) and doc[word.i + 1].is_alpha
        elif not quoted and word.pos_ in ("VERB", "AUX") and word.dep_ in ("ROOT", "conj", "advcl", "ccomp"):
            finite = any(one.tag_ in ("VBD", "VBZ", "VBP", "MD") for one in (word, *_auxiliaries(word)))
            if finite and not (word.lemma_ in _SPEECH_VERBS and any(one.text in _QUOTES for one in word.sent)):
                yield word


def _auxiliaries(verb: Token) -> list[Token]:
    return [word for word in verb.lefts if word.dep_ in ("aux", "auxpass", "neg")]


def _own_subject(verb: Token) -> Token | None:
    return next((word for word in verb.lefts if word.dep_ in _SUBJECTS), None)


def _subject(verb: Token) -> Span | None:
    while (head := _own_subject(verb)) is None and verb.dep_ == "conj":
        verb = verb.head
    if head is None:
        return None
    close = [word for word in head.rights if word.dep_ == "conj" or word.lower_ == "of"]
    return _up_to_break(head.doc[head.left_edge.i : (close[-1].right_edge if close else head).i + 1], head)


def _is_character(noun: Token) -> bool:
    """Whether "he" or "she" could stand for it: a name, or what such a pronoun stands for right after."""
    following = noun.doc[noun.i : noun.sent.end]
    return (
        noun.pos_ == "PROPN"
        or noun.is_title
        or any(word.lower_ in ("his", "her", "their", *_THIRD_PERSON) for word in following)
    )


def _in_sentence(subject: Span) -> str:
    first = subject[0]
    # Old books open a tale in capitals.
    texts = [
        (word.text.title() if word.is_upper and len(word) > 2 else word.text) + word.whitespace_ for word in subject
    ]
    if first.pos_ != "PROPN":
        texts[0] = "the " if first.lower_ in ("a", "an") else texts[0].lower()
    return "".join(texts).strip()


def _predicate(verb: Token) -> Span:
    end = verb.i + 1
    for child in verb.rights:
        if child.dep_ not in _COMPLEMENTS or child.left_edge.i != end or child.lower_ in ("because", "after", "when"):
            break
        end = child.right_edge.i + 1
    return _up_to_break(verb.doc[min([verb, *_auxiliaries(verb)], key=lambda word: word.i).i : end], verb)


def _up_to_break(span: Span, head: Token) -> Span:
    """The span as far as its first aside or subordinate clause after the head."""
    end = span.end
    for word in span.doc[head.i + 1 : span.end]:
        is_aside = word.text == "," and word.head.pos_ != "ADJ" and not word.head.conjuncts
        if is_aside or word.lower_ in ("because", "when") or (word.text in _BREAKS and word.tag_ != "POS"):
            end = word.i
            break
    while end - 1 > head.i and (span.doc[end - 1].is_punct or span.doc[end - 1].pos_ == "CCONJ"):
        end -= 1
    return span.doc[span.start : end]


def subtree(word: Token) -> Span:
    return _up_to_break(word.doc[word.left_edge.i : word.right_edge.i + 1], word)


def _parts(clause: Clause) -> Iterator[tuple[str, Span]]:
    """The parts that a question could ask for, by the type of that question."""
    verb = clause.verb
    if _own_subject(verb) is not None and clause.subject.root.pos_ != "PRON" and _is_character(clause.subject.root):
        yield "who", clause.subject
    for child in verb.rights:
        is_inside = child.i < clause.predicate.end
        thing = next(child.rights, None) if child.dep_ == "prep" else None
        if is_inside and _is_object(child):
            yield "what", subtree(child)
        elif thing is not None and child.lower_ == "by" and thing.tag_ == "VBG":
            yield "how", subtree(thing)
        elif is_inside and thing is not None and thing.pos_ == "NOUN" and _gives_place(child):
            yield "where", subtree(child)


def _is_object(word: Token) -> bool:
    if word.dep_ == "ccomp":
        return word.left_edge.i == word.head.i + 1
    return word.dep_ in ("dobj", "attr") and word.pos_ in ("NOUN", "PROPN")


def _gives_place(preposition: Token) -> bool:
    return preposition.lower_ in _PLACE_MARKS and preposition.head.lemma_ in _VERBS_OF_GOING | _VERBS_OF_PLACING
