"""Finds which of a story's clauses follows from which."""

from collections.abc import Sequence

from narrkit_parrot.clauses.finding import Clause, Span, Token, subtree

_TIME_MARKS = {"when", "after", "once", "as", "soon"}
_CAUSE_MARKS = {"because", "for", "since"}
_RESULT_MARKS = {"so", "therefore", "thus", "consequently"}
_MOTIVES = {"want", "wish", "need", "fear", "know", "think", "feel", "love", "hate", "believe", "hope"}
_REASON_OPENINGS = ("because", "in order", "for fear", "in hope")


def link(clauses: Sequence[Clause]) -> Sequence[Clause]:
    """Set each clause's reason and sequel."""
    by_verb = {clause.verb.i: clause for clause in clauses}
    previous, sequels = None, set()
    for clause in clauses:
        verb, marks = clause.verb, _marks(clause.verb)
        clause.reason = clause.reason or _reason_phrase(verb)
        head = None if verb.dep_ == "ROOT" else by_verb.get(verb.head.i)
        if marks & _CAUSE_MARKS or (marks == {"as"} and _as_gives_cause(clause)):
            if effect := head or previous:
                effect.reason = clause.whole
        elif head and verb.dep_ == "advcl" and marks & _TIME_MARKS:
            clause.sequel, clause.sequel_is_stated = head, True
            sequels.add(head)
        elif head and "that" in marks:
            _link_by_that(head, clause, marks)
        elif verb.dep_ in ("ROOT", "conj") or (verb.dep_ == "ccomp" and verb.i < verb.head.i):
            # After an event, "so" often means no more than "then".
            if previous and marks & _RESULT_MARKS and (not previous.is_event or previous.verb.lemma_ in _MOTIVES):
                _follow_from(previous, clause, previous.whole)
            elif previous and previous.sequel is None and clause not in sequels:
                previous.sequel = clause
            previous = clause
    return clauses


def _marks(verb: Token) -> set[str]:
    """The words such as "when" and "so" that open the verb's clause."""
    opening = {word.lower_ for word in verb.lefts if word.dep_ in ("mark", "advmod", "cc") and word.i < verb.i - 1}
    before = verb.doc[max(verb.left_edge.i - 1, 0)]
    return opening | ({before.lower_} & {"for", "so"} if before.pos_ == "CCONJ" else set())


def _as_gives_cause(clause: Clause) -> bool:
    """True of "as he was tired", and not of "as he ran" or "as fast as he could"."""
    before = clause.verb.doc[max(clause.verb.left_edge.i - 1, 0)]
    return clause.verb.lemma_ in ("be", "have") and len(clause.predicate) > 1 and (before.is_punct or before.i == 0)


def _link_by_that(head: Clause, clause: Clause, marks: set[str]) -> None:
    """A purpose in "so that he could see"; a result in "so that he fell" and "so cold that he shook"."""
    between = head.verb.doc[head.whole.start : clause.verb.left_edge.i]
    if "so" in marks and clause.predicate[0].tag_ == "MD":
        head.reason = clause.whole
    elif "so" in marks:
        _follow_from(head, clause, head.whole)
    elif any(word.lower_ in ("so", "such") and word.i > head.verb.i for word in between):
        _follow_from(head, clause, between)


def _follow_from(cause: Clause, effect: Clause, reason: Span) -> None:
    cause.sequel, cause.sequel_is_stated, effect.reason = effect, True, reason


def _reason_phrase(verb: Token) -> Span | None:
    for child in verb.children:
        if (
            child.dep_ == "advcl" and child.left_edge.lower_ == "to" and child.tag_ == "VB" and child.lower_ != "find"
        ):  # "woke to find"
            return subtree(child)
        phrase = verb.doc[child.i : child.right_edge.i + 1]
        if child.dep_ == "prep" and phrase.text.lower().startswith(_REASON_OPENINGS):
            return phrase
    return None
