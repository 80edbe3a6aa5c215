"""Asks by rule about the parts of a clause, in the shapes that people's questions take."""

from collections.abc import Iterator
from typing import NamedTuple

from narrkit_parrot.annotation.roles import role_of
from narrkit_parrot.clauses.finding import Clause, Span, Token, subtree

_DO = {"VBD": "did", "VBZ": "does"}
_ASKED_BY = {"ARGM-TMP": "When", "ARGM-LOC": "Where", "ARGM-DIR": "Where", "ARGM-MNR": "How"}
_POSSESSIVES = {"his", "her", "their"}


class Query(NamedTuple):
    sort: str
    question: str
    answer: str


def queries(clause: Clause) -> Iterator[Query]:
    """Every question that the clause answers."""
    if clause.actor.lower() in ("it", "there", "he", "she", "they") or not clause.lemmas:
        return
    if len(clause.lemmas) > 1:
        if clause.subject.root.pos_ != "PRON":
            opening = "Who" if "who" in clause.parts else _who_or_what(clause.subject.root)
            yield Query("subject", f"{opening} {clause.predicate.text}?", clause.subject.text)
        if clause.reason is not None:
            yield Query("cause", _asking(clause, "Why"), clause.reason.text)
    for word in (*clause.subject, *clause.predicate):
        for child in word.rights:
            yield from _about_names(clause, child)
    for child in clause.verb.rights:
        yield from _about_part(clause, child)


def _about_part(clause: Clause, word: Token) -> Iterator[Query]:
    part, is_inside = subtree(word), word.i < clause.predicate.end
    if role := _ASKED_BY.get(role_of(word, clause.verb) or "") or (
        "Where" if part == clause.parts.get("where") else ""
    ):
        if len(part) > 1 and word.dep_ != "advcl":
            yield Query(role.lower(), _asking(clause, role, part), part.text)
    elif not is_inside:
        return
    elif word.dep_ == "xcomp" and part[0].lower_ == "to" and part.start == clause.verb.i + 1:
        yield Query("aim", _asking(clause, "What", part, "to do"), part[1:].text)
    elif word.dep_ == "ccomp" and len(part) > 3:
        if (to := next((one for one in word.lefts if one.lower_ == "to"), None)) is not None:
            yield Query(
                "aim", _asking(clause, "What", word.doc[to.i : part.end], "to do"), word.doc[word.i : part.end].text
            )
        else:
            yield Query("report", _asking(clause, "What", part), part.text)
    elif word.dep_ in ("dobj", "attr") and word.pos_ in ("NOUN", "PROPN"):
        yield from _about_thing(clause, word, "object")
        if word.dep_ == "dobj" and part.end + 1 < clause.action.end and len(part) < 5:
            joint, happens = (
                "to" if word.pos_ == "PROPN" else "with",
                "happened" if clause.verb.tag_ == "VBD" else "happens",
            )
            if clause.is_event and clause.verb.tag_ in _DO:
                yield Query(
                    "deed", f"What {_DO[clause.verb.tag_]} {clause.actor} do {joint} {part.text}?", clause.action.text
                )
                yield Query("fate", f"What {happens} to {part.text}?", clause.whole.text)
    elif word.dep_ in ("prep", "agent"):
        for thing in word.rights:
            if thing.dep_ == "pobj" and thing.pos_ in ("NOUN", "PROPN"):
                yield from _about_thing(clause, thing, "preposition")


def _about_thing(clause: Clause, noun: Token, sort: str) -> Iterator[Query]:
    phrase = subtree(noun)
    yield Query(sort, _asking(clause, _who_or_what(noun), phrase), phrase.text)
    if numbers := [word for word in noun.lefts if word.dep_ == "nummod" and noun.tag_ == "NNS"]:
        yield Query("number", _asking(clause, f"How many {noun.text}", phrase), numbers[0].text)
    elif noun.pos_ == "NOUN" and (kinds := [word for word in noun.lefts if word.dep_ in ("compound", "amod")]):
        opening = "What kind of" if kinds[0].is_lower else "Which"
        yield Query("kind", _asking(clause, f"{opening} {noun.text}", phrase), noun.doc[kinds[0].i : noun.i].text)


def _about_names(clause: Clause, word: Token) -> Iterator[Query]:
    """From "his sister Ilse" and "Ilse, a smith"."""
    if word.dep_ != "appos" or {word.pos_, word.head.pos_} != {"NOUN", "PROPN"}:
        return
    name, noun = (word, word.head) if word.pos_ == "PROPN" else (word.head, word)
    named, described = (word.doc[one.left_edge.i : one.i + 1] for one in (name, noun))
    if described[0].lower_ in _POSSESSIVES:
        role = f"{clause.actor}'s {described[1:].text}" if word.head not in clause.subject else ""
    else:
        role = f"the {described[1:].text}" if described[0].pos_ == "DET" else described.text
        yield Query("role", f"{_who_or_what(name)} is {named.text}?", described.text)
    if role:
        yield Query("name", f"{'Who is' if _who_or_what(name) == 'Who' else 'What is the name of'} {role}?", named.text)


def _asking(clause: Clause, opening: str, gap: Span | None = None, filler: str = "") -> str:
    """The clause in a question's word order, with the filler in place of the gap."""
    first, *rest = clause.predicate
    if first.pos_ == "AUX" or first != clause.verb:
        auxiliary, texts = first.text, []
    else:
        auxiliary, texts = _DO.get(first.tag_, "do"), [f"{first.lemma_} "]
    for word in rest:
        if gap is None or not gap.start <= word.i < gap.end:
            texts.append(word.text_with_ws)
        elif word.i == gap.start and filler:
            texts.append(f"{filler} ")
    return f"{opening} {auxiliary} {clause.actor} {''.join(texts)}".strip(" ,") + "?"


def _who_or_what(noun: Token) -> str:
    is_person = noun.ent_type_ == "PERSON" or (noun.pos_ == "PROPN" and noun.left_edge == noun)
    return "Who" if is_person else "What"
