"""The handling of text that several stages share."""

from collections.abc import Sequence, Set

from narrkit import Narrative, content_words, is_whole_sentence, names, sentences


def lines_of(text: str) -> list[str]:
    """The text's sentences, each on one line."""
    return [" ".join(span.text.split()) for span in sentences(text)]


def whole_sentences(text: str) -> str:
    """The text without a last sentence that a token limit cut short."""
    lines = lines_of(text)
    if lines and not is_whole_sentence(lines[-1]):
        lines.pop()
    return " ".join(lines)


def cast_of(story: Sequence[str]) -> set[str]:
    """The content words that are the story's names, which an event may repeat without restating anything."""
    story_names = names(" ".join(story))
    return content_words(" ".join(story_names))


def telling_words(text: str, cast: Set[str] = frozenset()) -> set[str]:
    """The content words, without the names in the `cast` and without the "s" that a possessive leaves."""
    return {word for word in content_words(text) - cast if len(word) > 1}


def distinct_tellings(narratives: Sequence[Narrative]) -> dict[str, str]:
    """Each text once, though it may stand in several pairs, with the id of its story."""
    story_ids = {}
    for narrative in narratives:
        for text in (narrative.text, narrative.parallel):
            if text:
                story_ids[text] = narrative.story_id
    return story_ids
