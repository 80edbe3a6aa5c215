"""Makes masked statements from two tellings: each in the words of one, with its answer in the words of the other.

A statement is one short clause with its subject named, which is what a rewritten question looks like.
"""

from collections.abc import Iterator, Sequence

from narrkit import BLANK, words
from narrkit_parrot.clauses.finding import Clause, Span, lemmas
from narrkit_parrot.clozes import Cloze
from narrkit_parrot.statements import Statement

_LONGEST_CUE = 14
_DRIFT = 0.4
"""How far apart two tellings of one event may lie, as a share of their texts."""


def find_clozes(told: Sequence[Clause], evidence: Sequence[Clause], likeness: float) -> Iterator[Cloze]:
    """The clozes of every clause in `told` that `evidence` tells too."""
    twins = {clause: twin for clause in told if (twin := _twin(clause, evidence, likeness))}
    for clause, twin in twins.items():
        if len(clause.predicate) <= _LONGEST_CUE and clause.actor not in ("it", "there"):
            for label, text, wh_type, answer in (*_parts(clause, twin), *_links(clause, twin, twins)):
                spans = [twin.whole] if isinstance(answer, str) else [twin.whole, answer]
                start, end = min(span.start_char for span in spans), max(span.end_char for span in spans)
                statement = Statement(f"{text[0].upper()}{text[1:]}.", (wh_type,))
                yield Cloze(label, statement, answer if isinstance(answer, str) else answer.text, start, end)


def _twin(clause: Clause, evidence: Sequence[Clause], likeness: float) -> Clause | None:
    """The clause of the other telling that tells the same event."""

    def match(other: Clause) -> float:
        if abs(clause.verb.i / len(clause.verb.doc) - other.verb.i / len(other.verb.doc)) > _DRIFT:
            return 0.0
        same_actor = bool(set(words(clause.actor)) & set(words(other.actor)) - {"the", "of", "his", "her"})
        shared = len(clause.lemmas & other.lemmas)
        return (
            0.0 if shared + same_actor < 2 else (2 * shared + same_actor) / (len(clause.lemmas) + len(other.lemmas) + 1)
        )

    best = max(evidence, key=match, default=None)
    return best if best and match(best) >= likeness else None


def _parts(clause: Clause, twin: Clause) -> Iterator[tuple[str, str, str, Span]]:
    """Masks inside the clause: who did it, to what, where."""
    for wh_type in ("who", "what", "where"):
        own, theirs = clause.parts.get(wh_type), twin.parts.get(wh_type)
        if own is None or theirs is None or not lemmas(own) & lemmas(theirs):
            continue
        if len(clause.lemmas - lemmas(own)) < (2 if wh_type == "who" else 1):
            continue  # "[who] ran" fits half the cast
        if wh_type == "who":
            yield "character", f"{BLANK} {clause.predicate.text}", wh_type, theirs
        else:
            doc, predicate = own.doc, clause.predicate
            pieces = [clause.actor, doc[predicate.start : own.start].text, BLANK, doc[own.end : predicate.end].text]
            yield "object" if wh_type == "what" else "place", " ".join(filter(None, pieces)), wh_type, theirs


def _links(clause: Clause, twin: Clause, twins: dict[Clause, Clause]) -> Iterator[tuple[str, str, str, Span | str]]:
    """Masks beside the clause: why and how it happened, what came of it, and how that felt."""
    if len(clause.lemmas) < 2:
        return  # "the wolf went" names no one event
    if twin.reason is not None:
        yield "cause", f"{clause.text} because {BLANK}", "why", twin.reason
    if "how" in twin.parts:
        yield "means", f"{clause.text} by {BLANK}", "how", twin.parts["how"]
    when = "when" if twin.sequel_is_stated else "after"
    # A feeling may come from either telling. One that the evidence does not state has to be inferred.
    for felt in filter(None, (twin.sequel, clause.sequel)):
        if felt.feeling and not clause.feeling:
            yield "feeling", f"{felt.actor} felt {BLANK} {when} {_following(clause, felt)}", "how", felt.feeling
            break
    # What merely comes next is asked for only if both tellers thought it worth telling.
    if (sequel := twin.sequel) and len(sequel.action) > 1 and (twin.sequel_is_stated or sequel in twins.values()):
        if sequel.is_event and sequel.actor not in ("it", "there"):
            yield "action", f"{sequel.actor} {BLANK} {when} {_following(clause, sequel)}", "what", sequel.action
        if sequel.whole.start < sequel.action.start and sequel.predicate[0].lower_ != "had":
            yield "outcome", f"{when} {clause.text}, {BLANK}", "what", sequel.whole


def _following(clause: Clause, named: Clause) -> str:
    """The clause after another has named its actor, where a question would use a pronoun for the same actor."""
    if clause.actor.lower() == named.actor.lower():
        for subject in (clause.subject, named.subject):
            if subject.root.pos_ == "PRON":
                return f"{subject.text.lower()} {clause.predicate.text}"
    return clause.text
