"""Tells which of PropBank's six modifier roles, if any, a verb's dependent has."""

from narrkit_parrot.text import Token, first_of, with_label, word_set

CAUSE = "ARGM-CAU"
DIRECTION = "ARGM-DIR"
MANNER = "ARGM-MNR"
PLACE = "ARGM-LOC"
PURPOSE = "ARGM-PRP"
TIME = "ARGM-TMP"

_ROLE_OF_RELATIVE = {"where": PLACE, "when": TIME, "why": CAUSE}
_ROLE_OF_ANTECEDENT = {"place": PLACE, "spot": PLACE, "way": MANNER, "reason": CAUSE}

_TIME_ADVERBS = word_set(
    "now then never always often soon already still recently again ever yet later ago once twice sometimes when today "
    "currently previously immediately eventually finally early earlier late before prior forever long longer "
    "anymore afterwards afterward daily constantly frequently rarely seldom formerly shortly promptly meanwhile "
    "briefly suddenly regularly initially simultaneously weekly monthly asap "
    "lately nowadays temporarily permanently occasionally repeatedly instantly subsequently annually overnight"
)
_TIME_NOUNS = word_set(
    "time day night week month year hour minute second moment morning evening afternoon today yesterday tomorrow "
    "tonight weekend summer winter spring autumn century decade while past future period season end beginning"
)
_TIME_OPENERS = word_set("when whenever after before while until till once during since upon")
_PLACE_ADVERBS = word_set(
    "here there where everywhere anywhere somewhere elsewhere nowhere outside inside abroad above below herein "
    "nearby upstairs downstairs indoors outdoors overseas"
)
_PLACE_OPENERS = word_set("in at on inside outside near within throughout beneath behind beside among across amid")
_SURFACES = word_set(
    "floor ground road street path hill mountain island beach shore bank river sea lake bridge roof wall table bed "
    "field farm planet earth ship boat deck board train plane stage side corner edge site website page screen"
)
_PLACE_NOUNS = _SURFACES | word_set(
    "house home room hall kitchen garden forest wood village town city country area region place castle palace cave "
    "school church court prison office shop store restaurant hotel hospital station building camp market car box"
)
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
_VERBS_WITH_MEANS = word_set("pay attack do settle hit strike kill cut open speak say answer look treat")
_VERBS_OF_TIME_SPENT = word_set("take give spend last thank")  # "it took three days"
_LINKING_VERBS = word_set("be feel look sound seem")
_PHRASAL_VERBS = frozenset({("come", "out"), ("take", "in"), ("take", "out"), ("throw", "away"), ("get", "together")})
# These say how someone moves, so that where to is a modifier. With "go" or "come" it is the verb's own argument.
_VERBS_OF_GAIT = word_set("walk run stroll wander ride swim rush hurry crawl creep climb march jump")
_VERBS_OF_MOTION = _VERBS_OF_GAIT | word_set("go come move fly send bring take drive travel head push pull throw call")


def role_of(word: Token, verb: Token) -> str | None:
    """The role of the phrase that `word` heads, as a dependent of `verb`."""
    if (verb.lemma_, word.lower_) in _PHRASAL_VERBS:
        return None
    if word.dep_ == "advmod":
        return _adverb_role(word, verb)
    if word.dep_ == "npadvmod":
        return _noun_role(word, verb)
    if word.dep_ == "prt":
        return _particle_role(word, verb)
    if word.dep_ == "prep":
        return _preposition_role(word, verb)
    if word.dep_ == "advcl" or word.lower_ == "using":
        return _clause_role(word, verb)
    return None


def role_of_antecedent(verb: Token) -> str | None:
    """The role of "the mill" in "the mill where she worked", and of "the day" in "the day she left"."""
    noun, opener = verb.head, verb.left_edge.lower_
    if opener in _ROLE_OF_RELATIVE:
        return _ROLE_OF_RELATIVE[opener]
    subjects = with_label(verb.lefts, "nsubj", "nsubjpass")
    if opener == "which" or any(subject.tag_ in ("WDT", "WP") for subject in subjects):
        return None  # the noun is the verb's subject or object
    if noun.lemma_.lower() in _TIME_NOUNS and subjects and verb.lemma_ not in _VERBS_OF_TIME_SPENT:
        return TIME
    return _ROLE_OF_ANTECEDENT.get(noun.lemma_.lower())


def _adverb_role(adverb: Token, verb: Token) -> str | None:
    text = adverb.lower_
    is_in_relative_clause = verb.dep_ == "relcl"
    if text == "when" and is_in_relative_clause:
        return None
    if text in _TIME_ADVERBS or (text == "far" and adverb.left_edge.lower_ in ("so", "thus")):
        return TIME
    if text == "just" and verb.tag_ in ("VBD", "VBN") and adverb.i == verb.i - 1 and verb.lemma_ != "want":
        return TIME
    if text in _PLACE_ADVERBS:
        presents = text in ("here", "there") and verb.lemma_ in ("be", "go", "come")  # "Here is the key"
        return None if presents or is_in_relative_clause or _is_verbs_own_place(adverb, verb) else PLACE
    if text in _DIRECTION_WORDS:
        return DIRECTION if verb.lemma_ in _VERBS_OF_MOTION else None
    if text == "why":
        return CAUSE
    tells_manner = text in _MANNER_ADVERBS or (text.endswith("ly") and text not in _SENTENCE_ADVERBS)
    if tells_manner and verb.lemma_ not in _LINKING_VERBS and adverb.left_edge.lower_ != "as":  # not "as well"
        return MANNER
    return None


def _noun_role(noun: Token, verb: Token) -> str | None:
    """As in "she left that night" and "she did it that way"."""
    if _is_time(noun):
        is_object = verb.lemma_ in _VERBS_OF_TIME_SPENT and any(word.like_num for word in noun.lefts)
        return None if is_object else TIME
    return MANNER if noun.lower_ == "way" else None


def _particle_role(particle: Token, verb: Token) -> str | None:
    tells_direction = particle.lower_ in ("back", "away", "in", "out", "off") and verb.lemma_ in _VERBS_OF_MOTION
    return DIRECTION if tells_direction else None


def _preposition_role(preposition: Token, verb: Token) -> str | None:
    text = preposition.lower_
    if text in ("because", "due", "based"):
        return CAUSE
    complement = first_of(with_label(preposition.rights, "pobj", "pcomp"))
    if complement is None:
        return None
    if _tells_time(text, complement, verb):
        return TIME
    if text == "as" and complement.lower_ == "result":
        return CAUSE
    if _tells_purpose(text, complement, verb):
        return PURPOSE
    if _tells_manner(text, complement, verb):
        return MANNER
    if text in ("toward", "towards", "through", "down", "up", "from") and verb.lemma_ in _VERBS_OF_MOTION:
        return DIRECTION
    if text in ("into", "past") and verb.lemma_ in _VERBS_OF_GAIT:
        return DIRECTION
    if _tells_place(text, complement) and not _is_verbs_own_place(preposition, verb):
        return PLACE
    return None


def _tells_time(preposition: str, complement: Token, verb: Token) -> bool:
    if preposition == "upon":  # "upon arriving", and not "upon the hill"
        return complement.tag_ == "VBG" or complement.lemma_ in ("arrival", "return", "death", "receipt", "request")
    if preposition in _TIME_OPENERS:
        return True
    if preposition == "for" and verb.lemma_ in ("thank", "pay", "ask", "plan", "prepare"):
        return False
    return _is_time(complement) and preposition not in ("to", "of", "about", "with", "from")


def _tells_purpose(preposition: str, complement: Token, verb: Token) -> bool:
    if preposition == "in":
        return complement.lower_ in ("order", "hope", "hopes", "effort", "attempt", "protest", "search")
    if preposition == "for" and complement.lemma_ in ("reason", "purpose", "sake", "information", "info"):
        return verb.lemma_ not in ("ask", "look", "search", "thank")
    return preposition == "for" and verb.lemma_ in _VERBS_OF_SEEKING and complement.pos_ in ("NOUN", "VERB")


def _tells_manner(preposition: str, complement: Token, verb: Token) -> bool:
    if preposition == "with":
        return verb.lemma_ in _VERBS_WITH_MEANS and complement.pos_ == "NOUN"
    if preposition == "by":
        is_bare_noun = complement.tag_ == "NN" and complement.left_edge == complement  # "by boat"
        return complement.tag_ == "VBG" or is_bare_noun
    if preposition == "on":
        return complement.lower_ in ("own", "foot", "purpose")
    if preposition == "in":
        return complement.lemma_ in ("way", "manner")
    return preposition in ("without", "via")


def _clause_role(verb: Token, main_verb: Token) -> str | None:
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
    completes_verb = main_verb.lemma_ in ("take", "be", "allow", "learn")  # "it takes an hour to get there"
    if (first == "to" and not completes_verb) or (first == "so" and has_modal):
        return PURPOSE
    return None


def _is_verbs_own_place(word: Token, verb: Token) -> bool:
    """True of "she was at home", and not of "she was ill at home" or "at home she kept a goat"."""
    is_complete = bool(with_label(verb.rights, "attr", "acomp"))
    return verb.lemma_ in _VERBS_OF_PLACE and word.i > verb.i and not is_complete


def _tells_place(preposition: str, noun: Token) -> bool:
    """Whether the noun is a kind of place, a name or a definite thing. "In error" and "on my account" are none."""
    lemma = noun.lemma_.lower()
    if preposition not in _PLACE_OPENERS or lemma in _NOT_PLACES:
        return False
    if preposition == "on":
        return lemma in _SURFACES or noun.ent_type_ in ("LOC", "FAC")
    is_definite = any(word.dep_ == "poss" or word.lower_ in ("the", "this", "these") for word in noun.lefts)
    return lemma in _PLACE_NOUNS or noun.pos_ == "PROPN" or (noun.pos_ == "NOUN" and is_definite)


def _is_time(word: Token) -> bool:
    return word.ent_type_ in ("DATE", "TIME") or word.lemma_.lower() in _TIME_NOUNS
