"""The feelings that a clause can state, each under the plain adjective that would answer "How did she feel?"."""

from typing import Any

_WORDS = {
    "happy": "happy glad delighted pleased overjoyed joyful joyfully joy delight rejoice merry gladly happily elated",
    "sad": "sad sadly sorrow sorrowful sorrowfully unhappy grieve grief weep miserable lament mourn despair",
    "angry": "angry angrily anger rage enraged enrage furious fury vexed vex wrath indignant annoyed irritated",
    "scared": "afraid frightened frighten scared terrified terrify terror fright alarmed fearful tremble panic",
    "surprised": "surprised surprise astonished astonish astonishment amazed amaze amazement shocked startled stunned",
    "worried": "worried worry anxious uneasy nervous troubled concerned",
    "ashamed": "ashamed embarrassed shame guilty",
    "jealous": "jealous envious envy jealousy",
    "proud": "proud flattered",
    "grateful": "grateful thankful gratitude thank",
    "sorry": "pity compassion sorry",
    "upset": "upset disappointed distressed frustrated dismayed",
    "excited": "excited eager thrilled",
    "confused": "confused puzzled bewildered perplexed",
    "relieved": "relieved comforted",
    "tired": "tired weary exhausted",
}
_FEELINGS = {word: feeling for feeling, listed in _WORDS.items() for word in listed.split()}


def feeling_in(verb: Any, predicate: Any) -> str | None:
    """What the clause's subject feels, if the predicate says so near its verb and does not deny it."""
    if any(word.dep_ == "neg" or word.lower_ == "no" for word in predicate):
        return None
    for word in predicate:
        feeling = _FEELINGS.get(word.lower_) or _FEELINGS.get(word.lemma_)
        # "The dog frightened her" is not the dog's feeling.
        acts_on_another = (
            word.pos_ == "VERB" and feeling != "grateful" and any(child.dep_ == "dobj" for child in word.rights)
        )
        if feeling and not acts_on_another and word.dep_ != "amod" and verb in (word, word.head, word.head.head):
            return feeling
    return None
