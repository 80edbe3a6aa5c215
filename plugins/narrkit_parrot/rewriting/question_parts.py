"""Takes a parsed question apart.

Parsers are trained on few questions, so this trusts word order and tags first, and the tree where they are not enough.
"""

from dataclasses import dataclass
from typing import Any

from narrkit_parrot.statements import WH_TYPES

Tokens = list[Any]

CLAUSE_OPENERS = frozenset(
    {"when", "whenever", "after", "before", "because", "while", "if", "once", "since", "until", "although", "unless"}
)

_DO = {"do", "does", "did"}
_BE = {"is", "are", "was", "were", "am", "'s", "’s"}
_HAVE = {"has", "have", "had"}
_MODALS = {"will", "would", "can", "could", "shall", "should", "may", "might", "must", "ca", "wo", "sha"}
_NEGATIONS = {"not", "n't", "n’t"}
_AUXILIARIES = _DO | _BE | _HAVE | _MODALS
_NOUN_TAGS = {"NN", "NNS", "NNP", "NNPS", "PRP", "CD", "EX"}


@dataclass(frozen=True)
class Parts:
    """In the end, | to | which | king | did not | the girl | speak kindly?

    That is `lead_in`, `preposition`, the question word, `wh_rest`, `auxiliaries`, `subject` and `rest`, whose main
    `verb` is "speak". A question that asks for the subject has none, and "How old" and "How many" ask for a degree.
    """

    lead_in: Tokens
    preposition: Tokens
    wh_type: str
    wh_rest: Tokens
    asks_degree: bool
    asks_owner: bool
    auxiliaries: Tokens
    subject: Tokens
    verb: Any
    rest: Tokens


def take_apart(doc: Any) -> Parts | None:
    """The parts of a question, or None if it has no question word or no shape known here."""
    words = list(doc)[:-1]
    wh = _question_word(words)
    if wh is None:
        return None
    fronted = wh > 0 and words[wh - 1].pos_ == "ADP"
    end = _wh_phrase_end(words, wh)
    if end == len(words):
        return None
    wh_word, wh_rest = words[wh].lower_, _kept_beside_mask(words[wh:end])
    wh_type, asks_degree = WH_TYPES[wh_word], wh_word == "how" and end > wh + 1
    auxiliaries = words[end : end + 1] if words[end].lower_ in _AUXILIARIES else []
    tail = words[end + len(auxiliaries) :]
    if auxiliaries and tail and tail[0].lower_ in _NEGATIONS:
        auxiliaries.append(tail.pop(0))
    may_be_subject = not fronted and (wh_type in ("who", "what") or bool(wh_rest))
    if may_be_subject and _asks_for_subject(auxiliaries, tail):
        subject, verb, rest = [], None, tail
    elif auxiliaries and (split := _subject_end(auxiliaries[0], tail, may_be_subject)):
        subject, rest = tail[: split[0]], tail[split[0] :]
        verb = split[1]
        if rest and rest[0].lower_ in _NEGATIONS:
            auxiliaries.append(rest.pop(0))
    else:
        return None
    lead_in, preposition = words[: wh - fronted], words[wh - fronted : wh]
    asks_owner = wh_word == "whose"
    return Parts(lead_in, preposition, wh_type, wh_rest, asks_degree, asks_owner, auxiliaries, subject, verb, rest)


def clause_start(words: Tokens) -> int:
    """Where the first clause of time, cause or condition starts, or else the number of words."""
    for index, word in enumerate(words):
        opens = word.lower_ in CLAUSE_OPENERS or (
            word.lower_ in ("as", "so") and (word.dep_ == "mark" or word.pos_ == "SCONJ")
        )
        if opens and index + 1 < len(words):
            return index - (index > 0 and words[index - 1].text == ",")
    return len(words)


def _question_word(words: Tokens) -> int | None:
    """The first question word that opens the question, or follows a lead-in such as "When it rained,"."""
    openings = [0, *(index + 1 for index, word in enumerate(words[:-1]) if word.text == ",")] if words else []
    places = [index + (words[index].pos_ == "ADP" and words[index].lower_ not in WH_TYPES) for index in openings]
    found = [index for index in places if index < len(words) and words[index].lower_ in WH_TYPES]
    if found[:1] == [0] and words[0].lower_ == "when" and len(words) > 1 and words[1].lower_ not in _AUXILIARIES:
        found = found[1:]
    return found[0] if found and words[0].lower_ not in _AUXILIARIES else None


def _wh_phrase_end(words: Tokens, wh: int) -> int:
    end = wh + 1
    if words[wh].lower_ in ("what", "which", "whose", "how"):
        while (
            end < len(words) and words[end].lower_ not in _AUXILIARIES and words[end].tag_ not in ("VBD", "VBZ", "VBP")
        ):
            end += 1
        # "What frightened the cat" has no finite verb in the parser's eyes.
        if (
            end > wh + 1
            and words[wh].lower_ == "what"
            and (words[wh + 1].pos_ in ("VERB", "ADV") or words[wh + 1].text.endswith("ed"))
        ):
            return wh + 1
    return end + (end < len(words) and words[end].lower_ == "else")


def _kept_beside_mask(phrase: Tokens) -> Tokens:
    """The "apples" of "how many apples", "whose apples" or "which apples"."""
    return [word for word in phrase[1 + (phrase[0].lower_ == "how") :] if word.lower_ != "else"]


def _asks_for_subject(auxiliaries: Tokens, tail: Tokens) -> bool:
    if not auxiliaries:
        return True
    if not tail:
        return False
    first = next((word for word in tail if word.pos_ != "ADV"), tail[0])
    if first.pos_ in ("VERB", "AUX", "ADP", "PART") and not first.is_title and first.dep_ != "amod":
        return True
    if auxiliaries[0].lower_ in _BE:
        return first.pos_ == "ADJ" and first.dep_ != "amod" and not first.is_title
    # "Who had a goat?" and "Who did the work?" have no further verb to help.
    return auxiliaries[0].lower_ in _HAVE | _DO and _main_verb(auxiliaries[0], tail) is None


def _subject_end(auxiliary: Any, tail: Tokens, may_be_whole: bool) -> tuple[int, Any] | None:
    """How many words of the tail are the subject, and the main verb if there is one."""
    verb = _main_verb(auxiliary, tail)
    if verb is not None:
        end = tail.index(verb)
        while end > 1 and (tail[end - 1].pos_ == "ADV" or tail[end - 1].lower_ in _NEGATIONS):
            end -= 1
        return end, verb
    if auxiliary.lower_ not in _BE | _HAVE or not tail:
        return None
    end = clause_start(tail)
    if may_be_whole and not (tail[end - 1].pos_ == "ADP" and end > 1):
        predicates = [index for index in range(1, end) if tail[index].dep_ == "acomp"]
        return (predicates[0] if predicates else end), None
    return _noun_phrase_end(tail, end), None


def _noun_phrase_end(words: Tokens, limit: int) -> int:
    """Where the noun phrase that opens the words ends: after its last noun, with any "of" and "and" parts."""
    for index in range(limit - 1):
        word, following = words[index], words[index + 1]
        is_noun = word.tag_ in _NOUN_TAGS and word.tag_ != "CD"
        continues = following.tag_ in ("POS", "HYPH", "CC") or following.lower_ in ("of", "who")
        compound = following.tag_ in _NOUN_TAGS and word.tag_ not in ("PRP", "EX") and index + 2 < len(words)
        if is_noun and not continues and not compound:
            return index + 1
    return limit


def _main_verb(auxiliary: Any, tail: Tokens) -> Any:
    """The verb that the auxiliary helps."""
    takes_participle = auxiliary.lower_ in _BE | _HAVE
    tags = ("VBN", "VBG", "VBD") if takes_participle else ("VB", "VBP")
    places = [
        index
        for index in range(1, clause_start(tail))
        if tail[index - 1].tag_ not in ("DT", "TO", "POS", "PRP$", "HYPH", "MD", "IN", "WP", "WDT")
        or tail[index - 1].lower_ in ("this", "that", "all")
    ]
    if takes_participle:
        fitting = [
            tail[index]
            for index in places
            if tail[index].tag_ in tags and tail[index].dep_ not in ("amod", "relcl", "ccomp")
        ]
        return next((word for word in fitting if word.tag_ != "VBD" or word == auxiliary.head), None)
    possible = [tail[index] for index in places if _is_bare_verb(tail[index])]
    tagged = [word for word in possible if word.tag_ in tags or word == auxiliary.head]
    after_noun = [word for word in possible if word.nbor(-1).tag_ in _NOUN_TAGS]
    return next(iter(tagged or after_noun), None)


def _is_bare_verb(word: Any) -> bool:
    from lemminflect import getAllLemmas

    return word.is_lower and (word.tag_ == "VB" or word.lower_ in getAllLemmas(word.lower_, "VERB").get("VERB", ()))
