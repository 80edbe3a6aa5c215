"""Undoes a question's word order, and puts the mask where the question word came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from narrkit import BLANK, load_pipeline, require_pipeline
from narrkit_parrot.additions.rewriting.gaps import find_gap
from narrkit_parrot.additions.rewriting.in_place import masked_in_place
from narrkit_parrot.additions.rewriting.question_parts import Parts, clause_start, take_apart
from narrkit_parrot.statements import Rewriter, Statement
from narrkit_parrot.text import Doc, Token, one_line

_CONTRACTIONS = {"n't": "not", "ca": "can", "wo": "will", "sha": "shall", "'s": "is", "'ll": "will"}
_TENSE_OF_DO = {"did": "VBD", "does": "VBZ"}


@dataclass
class RuleRewriter(Rewriter):
    """Rewrites a question by rules over spaCy's parse."""

    pipeline: str = "en_core_web_sm"
    """A spaCy pipeline's name or folder."""

    def check(self) -> None:
        require_pipeline(self.pipeline)

    def method_changes(self, items: Sequence[Any]) -> dict[str, str]:
        return {"more-question-shapes": "more shapes of question are turned into statements, and fewer wrongly"}

    def rewrite(self, questions: Sequence[str]) -> list[Statement]:
        docs = load_pipeline(self.pipeline).pipe(map(_tidied, questions), disable=["ner"])
        return [_statement(doc) for doc in docs]


def _tidied(question: str) -> str:
    """The question on one line, with one question mark at its end."""
    return one_line(question.replace(BLANK, "")).rstrip("?.! ") + "?"


def _statement(question: Doc) -> Statement:
    parts = take_apart(question)
    if parts is None:
        return masked_in_place(question) or Statement.after(question.text)
    pieces = [_text(parts.lead_in), *_reordered(parts)]
    text = " ".join(filter(None, pieces)).replace(" ,", ",").rstrip(",")
    return Statement(f"{text[0].upper()}{text[1:]}.", (parts.wh_type,))


def _reordered(parts: Parts) -> list[str]:
    """The statement's pieces in order, by the rule for what the question asks for. Some may be empty."""
    if not parts.subject:
        return _for_outcome(parts) or _for_subject(parts)
    return _for_action(parts) or _for_gap(parts)


def _for_outcome(parts: Parts) -> list[str] | None:
    """What happened to the bull after he drank? -> After he drank, the bull [what]."""
    verb_places = [place for place, word in enumerate(parts.rest[:2]) if _means_happen(word)]
    if parts.wh_type != "what" or parts.wh_rest or not verb_places:
        return None
    circumstance = parts.rest[verb_places[0] + 1 :]
    affected = []
    if circumstance and circumstance[0].lower_ in ("to", "of"):
        split = clause_start(circumstance)
        modals = [_spelt_out(word) for word in parts.auxiliaries if word.tag_ == "MD"]
        affected = [_text(circumstance[1:split]), *modals]
        circumstance = circumstance[split:]
    if circumstance:
        return [f"{_text(circumstance)},", *affected, BLANK]
    return [*affected, BLANK] if affected else ["Then", BLANK]


def _means_happen(word: Token) -> bool:
    return word.lemma_ in ("happen", "occur") or (word.lemma_ == "become" and word.nbor().lower_ == "of")


def _for_subject(parts: Parts) -> list[str]:
    """Who owned the mill? -> [who] owned the mill."""
    return [_mask(parts), *map(_spelt_out, parts.auxiliaries), _text(parts.rest)]


def _for_action(parts: Parts) -> list[str] | None:
    """What did Nils do at home? -> Nils [what] at home."""
    main_clause = parts.rest[: clause_start(parts.rest)]
    do_places = [place for place, word in enumerate(main_clause) if word.lower_ in ("do", "doing", "done")]
    if parts.wh_type != "what" or parts.wh_rest or not do_places:
        return None
    before, after = parts.rest[: do_places[0]], parts.rest[do_places[0] + 1 :]
    predicate = [] if not before and _has_do_support(parts) else _predicate(parts, before)
    return [_text(parts.subject), *predicate, BLANK, _text(after)]


def _for_gap(parts: Parts) -> list[str]:
    """Where did the cat sleep when it rained? -> The cat slept [where] when it rained."""
    gap = find_gap(parts)
    before, after = parts.rest[: gap.place], parts.rest[gap.place :]
    mask = [gap.connective, _text(parts.preposition).lower(), _mask(parts)]
    return [_text(parts.subject), *_predicate(parts, before), *mask, _text(after)]


def _mask(parts: Parts) -> str:
    """The mask with what belongs to it: "[who]'s house", "[how] apples", "[how] old"."""
    mask = f"{BLANK}'s" if parts.asks_owner else BLANK
    is_amount = parts.degree in ("many", "much") and bool(parts.wh_rest)
    return " ".join(filter(None, [mask, "" if is_amount else parts.degree, _text(parts.wh_rest)]))


def _has_do_support(parts: Parts) -> bool:
    """Whether the only auxiliary is a "do" that the question's word order called for."""
    return len(parts.auxiliaries) == 1 and parts.auxiliaries[0].lower_ in ("do", "does", "did")


def _predicate(parts: Parts, words: list[Token]) -> list[str]:
    """The auxiliaries and then these words. A supporting "do" is dropped, and gives the verb its tense."""
    if parts.verb is None or not _has_do_support(parts) or parts.verb not in words:
        return [*map(_spelt_out, parts.auxiliaries), _text(words)]
    tense = _TENSE_OF_DO.get(parts.auxiliaries[0].lower_)
    joined_verbs = [word for word in parts.verb.conjuncts if word.tag_ in ("VB", "VBP")]
    text = ""
    for word in words:
        takes_tense = word == parts.verb or word in joined_verbs
        text += _inflected(word, tense) if takes_tense else word.text
        text += word.whitespace_
    return [text.strip()]


def _inflected(verb: Token, tense: str | None) -> str:
    from lemminflect import getAllLemmas, getInflection

    is_bare = verb.lower_ in getAllLemmas(verb.lower_, "VERB").get("VERB", ())
    if tense is None or (verb.tag_ in ("VBD", "VBZ") and not is_bare):
        return verb.text
    forms = getInflection(verb.lower_, tag=tense)
    return forms[0] if forms else verb.text


def _spelt_out(word: Token) -> str:
    return _CONTRACTIONS.get(word.lower_.replace("’", "'"), word.lower_)


def _text(words: list[Token]) -> str:
    return "".join(word.text_with_ws for word in words).strip()
