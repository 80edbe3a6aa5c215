"""Two checks by questions: whether an answer makes sense, and whether a told story still answers what it should."""

from collections.abc import Sequence

from narrkit import Chat, Model, Question, Reader, read
from narrkit_edgar.additions.chain import Chain, Link
from narrkit_edgar.text import telling_words

_VERDICTS = ("Yes", "No")


def plausibilities(model: Model, chain: Chain, answers: Sequence[Link]) -> list[float]:
    """The log-odds that the model says each answer makes sense. All are 0 if it gives no likelihoods."""
    if not model.can({"scoring"}):
        return [0.0] * len(answers)
    known = "".join(f"Earlier: {link.event}\n" for link in chain.links)
    pairs = []
    for answer in answers:
        # The event comes last, so that the backend reads all the rest once.
        request = (
            f"A story ends: {chain.ending}\n{known}Question: {answer.question}\n"
            "Does this earlier event answer the question in a way that makes sense? Say Yes or No.\n"
            f"Event: {answer.event}"
        )
        pairs += [(Chat(request), verdict) for verdict in _VERDICTS]
    totals = [likelihood.total for likelihood in model.score(pairs)]
    return [yes - no for yes, no in zip(totals[0::2], totals[1::2], strict=True)]


def answered(reader: Reader, text: str, links: Sequence[Link]) -> list[bool]:
    """For each question, whether the Reader's answer from the text has something of the event that was planned."""
    answers = read(reader, [Question(link.question, text) for link in links])
    return [
        bool(telling_words(answer.text) & telling_words(link.event))
        for answer, link in zip(answers, links, strict=True)
    ]
