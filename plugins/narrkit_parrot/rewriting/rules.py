"""Section 3.3 by rule: undo the question's word order, and put the mask where the question word came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from narrkit import BLANK, load_pipeline, require_pipeline
from narrkit_parrot.rewriting.question_parts import CLAUSE_OPENERS, Parts, Tokens, clause_start, take_apart
from narrkit_parrot.statements import Rewriter, Statement

_HAPPEN = {"happen", "occur", "become"}
_TAKE_ADJECTIVE = {"feel", "look", "seem", "sound", "appear", "be", "become", "grow", "treat", "behave", "act", "react"}
_TAKE_NO_OBJECT = {"go", "come", "be", "sleep", "live", "die", "arrive", "stay", "return", "work"}
_TAKE_TWO_OBJECTS = {"give", "tell", "ask", "offer", "promise", "call", "name", "show", "bring", "teach", "send", "pay"}
_TAKE_CLAUSE = {"think", "say", "believe", "suppose", "claim", "hope", "suggest", "realize", "know"}
_TAKE_INFINITIVE = {"plan", "want", "try", "hope", "wish", "decide", "promise", "agree", "intend", "refuse", "begin"}
_CONTRACTIONS = {"n't": "not", "n’t": "not", "ca": "can", "wo": "will", "sha": "shall", "'s": "is", "’s": "is"}
_TENSE_OF_DO = {"did": "VBD", "does": "VBZ"}


@dataclass
class RuleRewriter(Rewriter):
    """Rewrites a question by rules over spaCy's parse."""

    pipeline: str = "en_core_web_sm"
    """A spaCy pipeline's name or folder."""

    def check(self) -> None:
        require_pipeline(self.pipeline)

    def rewrite(self, questions: Sequence[str]) -> list[Statement]:
        tidy = [" ".join(question.replace(BLANK, "").split()).rstrip("?.! ") + "?" for question in questions]
        parsed = load_pipeline(self.pipeline).pipe(tidy, disable=["ner"])
        return [_statement(parts) if (parts := take_apart(doc)) else Statement.after(doc.text) for doc in parsed]


def _statement(parts: Parts) -> Statement:
    if not parts.subject and parts.wh_type == "what" and any(word.lemma_ in _HAPPEN for word in parts.rest[:2]):
        pieces = _outcome(parts)
    elif not parts.subject:
        pieces = [_mask(parts), *map(_spelt_out, parts.auxiliaries), _text(parts.rest)]
    elif (verb := _asks_for_action(parts)) is not None:
        pieces = _action(parts, verb)
    else:
        pieces = _with_gap(parts)
    text = " ".join(filter(None, [_text(parts.lead_in), *pieces])).replace(" ,", ",").rstrip(",")
    return Statement(f"{text[0].upper()}{text[1:]}.", (parts.wh_type,))


def _outcome(parts: Parts) -> list[str]:
    """What happened to the bull after he drank? -> After he drank, the bull [what]."""
    rest = parts.rest[1 + next(index for index, word in enumerate(parts.rest) if word.lemma_ in _HAPPEN) :]
    future = [_spelt_out(word) for word in parts.auxiliaries if word.tag_ == "MD"]
    if rest and rest[0].lower_ in ("to", "of"):
        split = clause_start(rest)
        affected, circumstance = [_text(rest[1:split]), *future], rest[split:]
    else:
        affected, circumstance = [], rest
    return [_text(circumstance) + ",", *affected, BLANK] if circumstance else [*(affected or ["Then"]), BLANK]


def _asks_for_action(parts: Parts) -> int | None:
    """Where the "do" of "What did she do?" stands in the rest, if this is such a question."""
    if parts.wh_type != "what" or parts.wh_rest:
        return None
    head = parts.rest[: clause_start(parts.rest)]
    return next((index for index, word in enumerate(head) if word.lower_ in ("do", "doing", "done")), None)


def _action(parts: Parts, do: int) -> list[str]:
    """What did Nils do at home? -> Nils [what] at home."""
    if do == 0 and _has_empty_do(parts):
        return [_text(parts.subject), BLANK, _text(parts.rest[1:])]
    return [_text(parts.subject), *_predicate(parts, parts.rest[:do]), BLANK, _text(parts.rest[do + 1 :])]


def _with_gap(parts: Parts) -> list[str]:
    """Where did the cat sleep when it rained? -> The cat slept [where] when it rained."""
    gap, lead = _gap(parts)
    mask = [lead, _text(parts.preposition).lower(), _mask(parts)]
    return [_text(parts.subject), *_predicate(parts, parts.rest[:gap]), *mask, _text(parts.rest[gap:])]


def _mask(parts: Parts) -> str:
    """The mask with what belongs to it: "[who]'s house", "[how] apples"."""
    return " ".join(filter(None, [BLANK + "'s" * parts.asks_owner, _text(parts.wh_rest)]))


def _gap(parts: Parts) -> tuple[int, str]:
    """Where in the rest the mask goes, and the word that must come before it."""
    rest, end = parts.rest, clause_start(parts.rest)
    verbs = _verb_chain(parts, end)
    if parts.wh_type == "why":
        return len(rest), "because"
    if parts.wh_type == "when":
        return len(rest), ""
    stranded = next((index + 1 for index in range(end) if _is_stranded(rest, index, end)), None)
    if parts.wh_type == "how" and not parts.wh_rest:
        if parts.asks_degree:
            return end, ""
        linking = [index for index in verbs if rest[index].lemma_ in _TAKE_ADJECTIVE]
        if linking and not any(child.dep_ == "acomp" for child in rest[linking[-1]].rights):  # "become rich"
            return _after_objects(rest, linking[-1]), ""
        return (0, "") if not verbs and end == 0 else (len(rest), "by")
    if stranded and not parts.preposition:
        return stranded, ""
    if parts.wh_type == "where" or parts.preposition or (parts.asks_degree and parts.wh_rest[0].lower_ == "times"):
        return (_after_objects(rest, verbs[-1]) if verbs and parts.wh_type == "where" else end), ""
    return _object_gap(parts, verbs), ""


def _object_gap(parts: Parts, verbs: list[int]) -> int:
    rest = parts.rest
    if not verbs:
        return 0
    lacking = [index for index in verbs if _after_objects(rest, index) == _after_particle(rest, index)]
    if parts.wh_type == "who" and lacking and rest[lacking[0]].lemma_ in _TAKE_TWO_OBJECTS:
        return lacking[0] + 1
    if transitive := [index for index in lacking if rest[index].lemma_ not in _TAKE_NO_OBJECT or index == verbs[0]]:
        return _after_particle(rest, transitive[-1])
    return _after_objects(rest, verbs[0]) if rest[verbs[0]].lemma_ in _TAKE_TWO_OBJECTS else verbs[0] + 1


def _verb_chain(parts: Parts, end: int) -> list[int]:
    """The main verb and the verbs that complete it, as in "plan to catch", but not a purpose such as "to get in"."""
    rest = parts.rest
    chain = [] if parts.verb is None else [rest.index(parts.verb)]
    for index in range(chain[0] + 1 if chain else 0, end):
        word = rest[index]
        if word.pos_ not in ("VERB", "AUX") or word.dep_ in ("aux", "auxpass"):
            continue
        last = rest[chain[-1]] if chain else None
        expects_one = last is None or last.lemma_ in _TAKE_CLAUSE or last.pos_ == "AUX"
        completes = word.dep_ in ("xcomp", "ccomp") or (index > 1 and rest[index - 2].lower_ in _TAKE_INFINITIVE)
        if completes or (expects_one and word.dep_ not in ("amod", "relcl", "acl", "conj")):
            chain.append(index)
    return chain


def _is_stranded(rest: Tokens, index: int, end: int) -> bool:
    word = rest[index]
    if word.tag_ not in ("IN", "TO") or word.dep_ in ("prt", "mark", "aux") or word.lower_ in CLAUSE_OPENERS:
        return word.lower_ == "to" and index + 1 == end
    return index + 1 == end or (rest[index + 1].tag_ in ("IN", "TO") and word.lower_ not in ("out", "up", "from", "as"))


def _after_particle(rest: Tokens, verb: int) -> int:
    return verb + 1 + (verb + 1 < len(rest) and rest[verb + 1].dep_ == "prt")


def _after_objects(rest: Tokens, verb: int) -> int:
    """The place after a verb's particle and whatever noun phrase follows it directly."""
    place = _after_particle(rest, verb)
    if place < len(rest):
        following = [child for child in rest[verb].rights if child.left_edge == rest[place]]
        if following and following[0].dep_ in ("dobj", "dative", "attr", "oprd") and following[0].pos_ != "ADP":
            return min(place + following[0].right_edge.i - rest[place].i + 1, max(clause_start(rest), place))
    return place


def _has_empty_do(parts: Parts) -> bool:
    """Whether the only auxiliary is a "do" that the question's word order called for."""
    return [word.lower_ for word in parts.auxiliaries] in (["do"], ["does"], ["did"])


def _predicate(parts: Parts, words: Tokens) -> list[str]:
    """The auxiliaries and those words of the rest, with the tense of an empty "do" moved to the verb."""
    if parts.verb is None or not _has_empty_do(parts) or parts.verb not in words:
        return [*map(_spelt_out, parts.auxiliaries), _text(words)]
    tense = _TENSE_OF_DO.get(parts.auxiliaries[0].lower_)
    joined = [parts.verb, *(word for word in parts.verb.conjuncts if word.tag_ in ("VB", "VBP"))]
    return [
        "".join((_inflect(word, tense) if word in joined else word.text) + word.whitespace_ for word in words).strip()
    ]


def _inflect(verb: Any, tense: str | None) -> str:
    from lemminflect import getInflection

    return next(iter(getInflection(verb.lower_, tag=tense)), verb.text) if tense and verb.tag_ != "VBD" else verb.text


def _spelt_out(word: Any) -> str:
    return _CONTRACTIONS.get(word.lower_, word.lower_)


def _text(words: Tokens) -> str:
    return "".join(word.text_with_ws for word in words).strip()
