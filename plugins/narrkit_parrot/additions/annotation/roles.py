"""Tells which of PropBank's six modifier roles, if any, a verb's dependent has."""

from narrkit_parrot.text import Token, first_of, with_label, word_set

CAUSE = "ARGM-CAU"
DIRECTION = "ARGM-DIR"
MANNER = "ARGM-MNR"
PLACE = "ARGM-LOC"
PURPOSE = "ARGM-PRP"
TIME = "ARGM-TMP"

_TIME_ADVERBS = word_set(
    "now then never always often soon already still recently again ever yet later ago once twice sometimes when today "
    "currently previously immediately eventually finally early earlier late before prior forever long longer "
    "anymore afterwards afterward daily constantly frequently rarely seldom formerly shortly promptly meanwhile "
    "briefly suddenly regularly initially simultaneously weekly monthly asap"
)
_TIME_NOUNS = word_set(
    "time day night week month year hour minute second moment morning evening afternoon today yesterday tomorrow "
    "tonight weekend summer winter spring autumn century decade while past future period season end beginning"
)
_TIME_OPENERS = word_set("when whenever after before while until till once during since upon")
_PLACE_ADVERBS = word_set(
    "here there where everywhere anywhere somewhere elsewhere nowhere outside inside abroad above below"
)
_PLACE_OPENERS = word_set("in at on inside outside near within throughout beneath behind beside among across")
_DIRECTION_WORDS = word_set("back away forward toward towards down up out off in by")
_MANNER_ADVERBS = word_set("well hard fast fine wrong how better alone online together")
_SENTENCE_ADVERBS = word_set(
    "really actually only probably certainly definitely apparently simply possibly obviously clearly hopefully "
    "unfortunately fortunately basically generally especially likely highly totally completely absolutely truly "
    "nearly hardly merely greatly surely honestly seriously essentially particularly entirely mostly mainly reportedly "
    "exactly fully largely increasingly additionally originally initially supposedly literally barely normally "
    "usually luckily personally scarcely extremely strongly naturally sadly thankfully typically ultimately"
)
# A place or a direction is one of these verbs' own arguments, not a modifier.
_VERBS_OF_PLACE = word_set(
    "be put place keep stay go come arrive get include involve locate base result look believe participate invest "
    "engage specialize leave lie sit stand remain set aim interest"
)
_NOT_PLACES = word_set("case matter fact point sense regard opinion behalf order part basis love own end way")
_VERBS_OF_SEEKING = word_set("call email write visit contact join come go stop return meet see")
_VERBS_WITH_MEANS = word_set("pay attack do settle hit strike kill cut open speak say answer look treat work")
_VERBS_OF_MOTION = word_set(
    "go come move walk run fly send bring take drive travel head ride swim push pull throw call rush"
)


def role_of(word: Token, verb: Token) -> str | None:
    """The role of the phrase that `word` heads, as a dependent of `verb`."""
    if word.dep_ == "advmod":
        return _adverb_role(word, verb)
    if word.dep_ == "npadvmod":
        return _noun_role(word)
    if word.dep_ == "prt":
        return _particle_role(word, verb)
    if word.dep_ == "prep":
        return _preposition_role(word, verb)
    if word.dep_ == "advcl" or word.lower_ == "using":
        return _clause_role(word)
    return None


def _adverb_role(adverb: Token, verb: Token) -> str | None:
    text = adverb.lower_
    is_in_relative_clause = verb.dep_ == "relcl"
    if text == "when" and is_in_relative_clause:
        return None
    if text in _TIME_ADVERBS:
        return TIME
    if text == "just" and verb.tag_ in ("VBD", "VBN") and adverb.i == verb.i - 1:
        return TIME
    if text in _PLACE_ADVERBS:
        return None if is_in_relative_clause or _is_verbs_own_place(adverb, verb) else PLACE
    if text in _DIRECTION_WORDS:
        return DIRECTION if verb.lemma_ in _VERBS_OF_MOTION else None
    if text == "why":
        return CAUSE
    tells_manner = text in _MANNER_ADVERBS or (text.endswith("ly") and text not in _SENTENCE_ADVERBS)
    if tells_manner and verb.lemma_ != "be" and adverb.left_edge.lower_ != "as":  # not "as well"
        return MANNER
    return None


def _noun_role(noun: Token) -> str | None:
    """As in "she left that night" and "she did it that way"."""
    if _is_time(noun):
        return TIME
    return MANNER if noun.lower_ == "way" else None


def _particle_role(particle: Token, verb: Token) -> str | None:
    tells_direction = particle.lower_ in ("back", "away", "in", "out") and verb.lemma_ in _VERBS_OF_MOTION
    return DIRECTION if tells_direction else None


def _preposition_role(preposition: Token, verb: Token) -> str | None:
    text = preposition.lower_
    if text in ("because", "due", "based"):
        return CAUSE
    complement = first_of(with_label(preposition.rights, "pobj", "pcomp"))
    if complement is None:
        return None
    if text in _TIME_OPENERS or (_is_time(complement) and text not in ("to", "of", "about", "with", "from")):
        return TIME
    if text == "as" and complement.lower_ == "result":
        return CAUSE
    if _tells_purpose(text, complement, verb):
        return PURPOSE
    if _tells_manner(text, complement, verb):
        return MANNER
    if text in ("toward", "towards", "through", "down", "up", "from") and verb.lemma_ in _VERBS_OF_MOTION:
        return DIRECTION
    if text in _PLACE_OPENERS and _is_place(complement) and not _is_verbs_own_place(preposition, verb):
        return PLACE
    return None


def _tells_purpose(preposition: str, complement: Token, verb: Token) -> bool:
    if preposition == "in":
        return complement.lower_ in ("order", "hope", "hopes", "effort", "attempt")
    return preposition == "for" and verb.lemma_ in _VERBS_OF_SEEKING and complement.pos_ in ("NOUN", "VERB")


def _tells_manner(preposition: str, complement: Token, verb: Token) -> bool:
    if preposition == "with":
        return verb.lemma_ in _VERBS_WITH_MEANS and complement.pos_ == "NOUN"
    if preposition == "by":
        return complement.tag_ == "VBG"
    if preposition == "in":
        return complement.lemma_ in ("way", "manner")
    return preposition in ("without", "via")


def _clause_role(verb: Token) -> str | None:
    """The role of an adverbial clause, by its first two words."""
    start = verb.left_edge.i
    opening = [word.lower_ for word in verb.doc[start : start + 2]]
    first = opening[0]
    if first == "using":
        return MANNER
    if opening == ["as", "soon"]:
        return TIME
    if first in ("because", "since") or (first == "as" and verb.lemma_ in ("be", "have")):
        return CAUSE
    if _TIME_OPENERS.intersection(opening):
        return TIME
    has_modal = any(child.tag_ == "MD" for child in verb.lefts)
    if first == "to" or (first == "so" and has_modal):
        return PURPOSE
    return None


def _is_verbs_own_place(word: Token, verb: Token) -> bool:
    """True of "she was at home", and not of "she was ill at home" or "at home she kept a goat"."""
    is_complete = bool(with_label(verb.rights, "attr", "acomp"))
    return verb.lemma_ in _VERBS_OF_PLACE and word.i > verb.i and not is_complete


def _is_place(noun: Token) -> bool:
    """Whether it is a name or a definite thing. "In error" and "in a strike" are seldom places."""
    if noun.lemma_.lower() in _NOT_PLACES:
        return False
    is_definite = any(word.dep_ == "poss" or word.lower_ in ("the", "this", "these") for word in noun.lefts)
    return noun.pos_ == "PROPN" or (noun.pos_ == "NOUN" and is_definite)


def _is_time(word: Token) -> bool:
    return word.ent_type_ in ("DATE", "TIME") or word.lemma_.lower() in _TIME_NOUNS
