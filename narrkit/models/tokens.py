"""Turns prompts into token ids and ids into text, the same way for every local backend."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

from transformers import AutoTokenizer

from narrkit.core.errors import InputError
from narrkit.core.records import BLANK, Chat, Prompt
from narrkit.models.checkpoint import Checkpoint
from narrkit.models.loading import loading

_SENTINEL = re.compile(r"<extra_id_(\d+)>")
_FOREIGN_WORD = re.compile(r"\b(?=\w*[^\W\x00-\x7f])\w+")
_T5_INPUT = 512
_NO_LIMIT = 10**9
# Some chat templates tell the model today's date, which would change a seed's result from day to day.
_FIXED_DATE = "{% macro strftime_now(format) %}01 July 2025{% endmacro %}"


class Tokenizer:
    """A model's tokenizer and its input limit. It never cuts a text."""

    def __init__(self, checkpoint: Checkpoint, max_input: int | None, prefix: str = "") -> None:
        with loading(checkpoint):
            self.hf = AutoTokenizer.from_pretrained(checkpoint.source, **checkpoint.options)
        self.checkpoint, self._prefix = checkpoint, prefix
        config = checkpoint.config
        positions = config.get("max_position_embeddings") or config.get("n_positions") or _NO_LIMIT
        limit = min(positions, self.hf.model_max_length)
        self.limit: int = max_input or (limit if limit < _NO_LIMIT else _T5_INPUT)
        if self.limit > limit and "relative_attention_num_buckets" not in config:
            raise InputError(f"{checkpoint.source} reads at most {limit} tokens. Lower model.max_input.")
        self._declared_limit = self.hf.model_max_length
        self.hf.model_max_length = _NO_LIMIT  # or it warns whenever a long text is measured
        if self.hf.is_fast and type(self.hf.backend_tokenizer.model).__name__ == "BPE":
            self.hf.clean_up_tokenization_spaces = False  # transformers would ignore it here too, with a warning
        specials = {
            *self.hf.all_special_tokens,
            *(t.content for t in self.hf.added_tokens_decoder.values() if t.special),
        }
        self._special = re.compile("|".join(map(re.escape, sorted(specials, key=len, reverse=True))) or "$^")
        numbered = sorted((int(match[1]), match[0]) for token in specials if (match := _SENTINEL.fullmatch(token)))
        self.sentinels: list[str] = [token for _, token in numbered]
        self._sentinel_ids = frozenset(self.hf.convert_tokens_to_ids(self.sentinels))

    def save(self, folder: Path) -> None:
        self.hf.model_max_length = self._declared_limit
        self.hf.save_pretrained(folder)
        self.hf.model_max_length = _NO_LIMIT

    def plain(self, text: str) -> str:
        """The text with anything that spells a special token, such as `</s>`, broken up so that it stays text."""
        return self._special.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)

    def encode(self, prompt: Prompt) -> list[int]:
        if isinstance(prompt, Chat) and self.hf.chat_template:
            return self.hf(self._prefix + self._in_chat_format(prompt), add_special_tokens=False).input_ids
        text = self._with_sentinels(prompt if isinstance(prompt, str) else _as_text(prompt))
        ids = self.hf(self._prefix + text).input_ids
        return ids or [self.hf.eos_token_id if self.hf.bos_token_id is None else self.hf.bos_token_id]

    def encode_reply(self, text: str) -> list[int]:
        """The ids of a text that follows a prompt. An encoder-decoder's reply includes its end token."""
        return self.hf(self._with_sentinels(text), add_special_tokens=self.checkpoint.is_seq2seq).input_ids

    def has_room(self, prompt_tokens: int, reply_tokens: int) -> bool:
        return prompt_tokens + (0 if self.checkpoint.is_seq2seq else reply_tokens) <= self.limit

    def decode(self, ids: Sequence[int], prompt: Prompt) -> str:
        """The text of a reply, with a BLANK for each sentinel and with names spelt as in the prompt."""
        pieces = [
            BLANK * len(list(run)) if is_sentinel else self.hf.decode(list(run), skip_special_tokens=True)
            for is_sentinel, run in groupby(ids, self._sentinel_ids.__contains__)
        ]
        return self._respell("".join(pieces), prompt if isinstance(prompt, str) else prompt.request)

    @cached_property
    def line_ends(self) -> list[int]:
        """The ids of the tokens that hold a line break."""
        texts = self.hf.batch_decode([[index] for index in range(len(self.hf))])
        return [index for index, text in enumerate(texts) if "\n" in text]

    def _respell(self, reply: str, prompt: str) -> str:
        # T5's vocabulary lacks many accented letters, so it reads and writes "Zoë" as "Zo".
        for word in sorted(set(_FOREIGN_WORD.findall(prompt)), key=lambda word: (-len(word), word)):
            mangled = self.hf.decode(self.hf(word).input_ids, skip_special_tokens=True).strip()
            as_word = re.compile(rf"\b{re.escape(mangled)}\b")
            if mangled and not as_word.search(prompt):
                reply = as_word.sub(word, reply)
        return reply

    def _with_sentinels(self, text: str) -> str:
        first, *rest = self.plain(text).split(BLANK)
        if len(rest) > len(self.sentinels):
            raise InputError(f"{self.checkpoint.source} has too few mask tokens to fill in blanks. Use a T5 model.")
        return first + "".join(sentinel + piece for sentinel, piece in zip(self.sentinels, rest, strict=False))

    def _in_chat_format(self, chat: Chat) -> str:
        messages = [message | {"content": self.plain(message["content"])} for message in chat.messages]
        text = self.hf.apply_chat_template(
            messages,
            chat_template=_FIXED_DATE + self.hf.get_chat_template(),
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,  # it would use up a short reply's tokens
        )
        return text + self.plain(chat.opening)


def _as_text(chat: Chat) -> str:
    turns = [" ".join(filter(None, turn)) for turn in (*chat.examples, (chat.request, chat.opening))]
    return "\n\n".join(filter(None, [chat.instruction, *turns]))
