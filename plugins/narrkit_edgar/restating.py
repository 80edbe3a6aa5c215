"""Tells from their words whether an event only says again what a sentence of the story says.

An event that explains a sentence names the same people and things, so sharing those is no sign of restating it.
"""

from itertools import pairwise

from narrkit import content_words, words

_MOST_OF_EVENT = 0.6
_MOST_OF_SENTENCE = 0.8
_AUXILIARIES = {"be", "have", "do"}
_BEFORE_ADJECTIVE = {"the", "a", "an", "s", "my", "his", "our", "their"}

Deed = tuple[str, str]
"""A verb's lemma, and the content word that follows it, if any."""


def restates(event: str, sentence: str, cast: set[str]) -> bool:
    new, old = _said(event, cast), _said(sentence, cast)
    shared, deeds = len(new & old), _deeds(event, cast)
    return (
        shared >= _MOST_OF_EVENT * len(new)
        or shared >= max(_MOST_OF_SENTENCE * len(old), 3)
        or (bool(deeds) and deeds[0] in _deeds(sentence, cast))
    )


def _said(text: str, cast: set[str]) -> set[str]:
    return {word for word in content_words(text) - cast if len(word) > 1}  # a possessive leaves an "s"


def _deeds(sentence: str, cast: set[str]) -> list[Deed]:
    """What the sentence says was done, in order."""
    found = words(sentence)
    return [
        (verb, next((own for later in found[place + 1 :] for own in _said(later, cast)), ""))
        for place, (previous, word) in enumerate(pairwise(["", *found]))
        if previous not in _BEFORE_ADJECTIVE and (verb := _past_of(word))
    ]


def _past_of(word: str) -> str | None:
    """The verb whose past tense or participle this is."""
    from lemminflect import getAllLemmas, getInflection

    for verb in getAllLemmas(word, "VERB").get("VERB", ()):
        if verb not in _AUXILIARIES and word in (*getInflection(verb, "VBD"), *getInflection(verb, "VBN")):
            return verb
    return None
