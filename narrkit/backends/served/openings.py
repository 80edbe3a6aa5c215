"""Has a chat server go on from the first words of its reply, though the API has no common way to supply them."""

from dataclasses import replace

from narrkit.core.records import Chat


def as_request(chat: Chat) -> Chat:
    """The chat with its opening put as a request. Whole lines of the opening become a turn already taken."""
    if not chat.opening:
        return chat
    finished, _, begun = chat.opening.rpartition("\n")
    beginning = f'Begin your reply with "{begun}".' if begun else ""
    if not finished:
        return replace(chat, request=f"{chat.request}\n\n{beginning}".rstrip(), opening="")
    examples = (*chat.examples, (chat.request, finished))
    return replace(chat, examples=examples, request=f"Go on from there. {beginning}".rstrip(), opening="")


def continuation(reply: str, opening: str) -> str:
    """What a reply adds to the opening, of which it may repeat all, the last lines or nothing."""
    lines = [line.strip() for line in opening.splitlines() if line.strip()]
    for line in lines:
        reply = reply.lstrip()
        after = reply[len(line) :]
        splits_a_word = line[-1].isalnum() and after[:1].isalnum()
        if reply.lower().startswith(line.lower()) and not splits_a_word:
            reply = after
    return reply.lstrip()
