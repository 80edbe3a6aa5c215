"""Tells which of PropBank's six modifier roles, if any, a verb's dependent has."""

from typing import Any

Token = Any


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TIME_ADVERBS = _set(
    "now then never always often soon already still recently again ever yet later ago once twice sometimes when today "
    "currently previously immediately eventually finally early earlier late before prior forever long longer "
    "anymore afterwards afterward daily constantly frequently rarely seldom formerly shortly promptly meanwhile "
    "briefly suddenly regularly initially simultaneously weekly monthly asap"
)
_TIME_NOUNS = _set(
    "time day night week month year hour minute second moment morning evening afternoon today yesterday tomorrow "
    "tonight weekend summer winter spring autumn century decade while past future period season end beginning"
)
_TIME_OPENERS = _set("when whenever after before while until till once during since upon")
_PLACE_ADVERBS = _set(
    "here there where everywhere anywhere somewhere elsewhere nowhere outside inside abroad above below"
)
_PLACE_OPENERS = _set("in at on inside outside near within throughout beneath behind beside among across")
_DIRECTION_WORDS = _set("back away forward toward towards down up out off in by")
_MANNER_ADVERBS = _set("well hard fast fine wrong how better alone online together")
_SENTENCE_ADVERBS = _set(
    "really actually only probably certainly definitely apparently simply possibly obviously clearly hopefully "
    "unfortunately fortunately basically generally especially likely highly totally completely absolutely truly "
    "nearly hardly merely greatly surely honestly seriously essentially particularly entirely mostly mainly reportedly "
    "exactly fully largely increasingly additionally originally initially supposedly literally barely normally "
    "usually luckily personally scarcely extremely strongly naturally sadly thankfully typically ultimately"
)
# A place or a direction is one of these verbs' own arguments, not a modifier.
_VERBS_OF_PLACE = _set(
    "be put place keep stay go come arrive get include involve locate base result look believe participate invest "
    "engage specialize leave lie sit stand remain set aim interest"
)
_NO_PLACES = _set("case matter fact point sense regard opinion behalf order part basis love own end way")
_VERBS_OF_SEEKING = _set("call email write visit contact join come go stop return meet see")
_VERBS_WITH_MEANS = _set("pay attack do settle hit strike kill cut open speak say answer look treat work")
_VERBS_OF_MOTION = _set(
    "go come move walk run fly send bring take drive travel head ride swim push pull throw call rush"
)


def role_of(word: Token, verb: Token) -> str | None:
    if word.dep_ == "advmod":
        return _adverb_role(word, verb)
    if word.dep_ == "npadvmod":
        return "ARGM-TMP" if _is_time(word) else "ARGM-MNR" if word.lower_ == "way" else None
    if word.dep_ == "prt":
        return "ARGM-DIR" if word.lower_ in ("back", "away", "in", "out") and verb.lemma_ in _VERBS_OF_MOTION else None
    if word.dep_ == "prep":
        return _preposition_role(word, verb)
    return _clause_role(word) if word.dep_ == "advcl" or word.lower_ == "using" else None


def _adverb_role(word: Token, verb: Token) -> str | None:
    text = word.lower_
    if text in _TIME_ADVERBS:
        opens_own_clause = text == "when" and verb.dep_ == "relcl"
        return None if opens_own_clause else "ARGM-TMP"
    if text == "just" and verb.tag_ in ("VBD", "VBN") and word.i == verb.i - 1:
        return "ARGM-TMP"
    if text in _PLACE_ADVERBS:
        return None if _is_own_place(word, verb) or verb.dep_ == "relcl" else "ARGM-LOC"
    if text in _DIRECTION_WORDS:
        return "ARGM-DIR" if verb.lemma_ in _VERBS_OF_MOTION else None
    if text == "why":
        return "ARGM-CAU"
    is_manner = text in _MANNER_ADVERBS or (text.endswith("ly") and text not in _SENTENCE_ADVERBS)
    return "ARGM-MNR" if is_manner and verb.lemma_ != "be" and word.left_edge.lower_ != "as" else None


def _preposition_role(word: Token, verb: Token) -> str | None:
    text = word.lower_
    thing = next((child for child in word.rights if child.dep_ in ("pobj", "pcomp")), None)
    if text in ("because", "due", "based"):
        return "ARGM-CAU"
    if thing is None:
        return None
    if text in _TIME_OPENERS or (text not in ("to", "of", "about", "with", "from") and _is_time(thing)):
        return "ARGM-TMP"
    if text == "in" and thing.lower_ in ("order", "hope", "hopes", "effort", "attempt"):
        return "ARGM-PRP"
    if text == "as" and thing.lower_ == "result":
        return "ARGM-CAU"
    if text == "for" and verb.lemma_ in _VERBS_OF_SEEKING and thing.pos_ in ("NOUN", "VERB"):
        return "ARGM-PRP"
    if text == "without" or (text == "with" and verb.lemma_ in _VERBS_WITH_MEANS and thing.pos_ == "NOUN"):
        return "ARGM-MNR"
    if (text == "by" and thing.tag_ == "VBG") or (text == "in" and thing.lemma_ in ("way", "manner")) or text == "via":
        return "ARGM-MNR"
    if text in ("toward", "towards", "through", "down", "up", "from") and verb.lemma_ in _VERBS_OF_MOTION:
        return "ARGM-DIR"
    return "ARGM-LOC" if text in _PLACE_OPENERS and _is_place(thing) and not _is_own_place(word, verb) else None


def _is_own_place(word: Token, verb: Token) -> bool:
    """True of "she was at home", and not of "she was ill at home" or "at home she kept a goat"."""
    is_complete = any(child.dep_ in ("attr", "acomp") for child in verb.rights)
    return verb.lemma_ in _VERBS_OF_PLACE and word.i > verb.i and not is_complete


def _is_place(noun: Token) -> bool:
    """A name or a definite thing. "In error" and "in a strike" are seldom places."""
    if noun.lemma_.lower() in _NO_PLACES:
        return False
    is_definite = any(word.dep_ == "poss" or word.lower_ in ("the", "this", "these") for word in noun.lefts)
    return noun.pos_ == "PROPN" or (noun.pos_ == "NOUN" and is_definite)


def _clause_role(verb: Token) -> str | None:
    opening = [word.lower_ for word in verb.doc[verb.left_edge.i : verb.left_edge.i + 3]]
    if opening[0] == "using":
        return "ARGM-MNR"
    if opening[0] in ("because", "since") or (
        opening[0] == "as" and verb.lemma_ in ("be", "have") and opening[1] != "soon"
    ):
        return "ARGM-CAU"
    if _TIME_OPENERS.intersection(opening[:2]) or opening[:2] == ["as", "soon"]:
        return "ARGM-TMP"
    has_modal = any(child.tag_ == "MD" for child in verb.lefts)
    return "ARGM-PRP" if opening[0] == "to" or (opening[0] == "so" and has_modal) else None


def _is_time(word: Token) -> bool:
    return word.ent_type_ in ("DATE", "TIME") or word.lemma_.lower() in _TIME_NOUNS
