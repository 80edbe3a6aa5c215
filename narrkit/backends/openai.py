"""The backend that calls an OpenAI-compatible server."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from narrkit.core.errors import InputError, NarrkitError, RefusedError, UnavailableError, first_line
from narrkit.core.records import BLANK, Chat, Completion, Decoding, Prompt
from narrkit.models.model import Backend, Model

KEY, ADDRESS = "OPENAI_API_KEY", "OPENAI_BASE_URL"

_USUAL_INPUT = 4096
_BYTES_A_TOKEN = 3
"""Fewer than English has, since the server's tokenizer is not known."""


@dataclass(frozen=True)
class OpenAIBackend(Backend):
    """Calls any OpenAI-compatible server, such as vLLM, llama.cpp or Ollama. A key comes from OPENAI_API_KEY."""

    abilities = frozenset({"sampling"})
    served = True

    base_url: str | None = None
    """Such as http://localhost:8000/v1. By default OPENAI_BASE_URL, or else OpenAI's own."""
    concurrency: PositiveInt = 8
    """The most requests at once."""
    retries: NonNegativeInt = 5
    """After a timeout, a rate limit or a server error, waiting as Retry-After says."""
    timeout: PositiveFloat = 300.0
    """In seconds, for each try."""
    logprobs: bool = False
    """Ask for them, which gives a reader its confidence. Some servers refuse."""
    length_key: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    """What the server calls its limit on a reply."""

    def __post_init__(self) -> None:
        address = urlsplit(self.base_url or "http://unset")
        if address.scheme not in ("http", "https") or address.username or address.password or address.query:
            raise InputError(f"backend.base_url must be a plain http(s) address, as it is saved. A key goes in {KEY}.")

    def obstacle(self, model: Model, needs: frozenset[str]) -> str | None:
        if obstacle := super().obstacle(model, needs):
            return f"{obstacle}; run this model here with backend=torch, or leave that setting out"
        if model.precision != "float32" or model.revision or model.prefix or model.adapter not in (None, "none"):
            return "the server chooses the precision, revision, prefix and adapter; leave those out"
        if not (self.base_url or os.environ.get(ADDRESS) or os.environ.get(KEY)):
            return f"it has no server; set backend.base_url, or {KEY} for OpenAI's own"
        return None

    def fits(self, model: Model, prompt: Prompt, reply_tokens: int) -> bool:
        texts = [prompt] if isinstance(prompt, str) else [message["content"] for message in _messages(prompt)]
        return sum(len(text.encode()) for text in texts) / _BYTES_A_TOKEN + reply_tokens <= (
            model.max_input or _USUAL_INPUT
        )

    def generate(self, model: Model, prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        from openai import OpenAI

        if any(isinstance(prompt, str) and BLANK in prompt for prompt in prompts):
            raise RefusedError("A served model has no mask tokens to fill in. Use reader=prompt, or a local backend.")
        key = os.environ.get(KEY) or "none"  # the client wants one even where the server does not
        with OpenAI(api_key=key, base_url=self.base_url, max_retries=self.retries, timeout=self.timeout) as client:
            pool = ThreadPoolExecutor(self.concurrency)
            try:  # a request a sample, since several servers ignore `n`
                replies = [
                    [pool.submit(self._complete, client, model, prompt, decoding, n) for n in range(decoding.count)]
                    for prompt in prompts
                ]
                return [[reply.result() for reply in group] for group in replies]
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def _complete(self, client: Any, model: Model, prompt: Prompt, decoding: Decoding, sample: int) -> Completion:
        import openai

        request: dict[str, Any] = {"model": model.id, "temperature": decoding.temperature}
        if decoding.temperature:
            request |= {"top_p": decoding.top_p, "seed": (decoding.seed * decoding.count + sample) % 2**31}
        try:
            if isinstance(prompt, str):
                request |= {"max_tokens": decoding.max_tokens} | ({"logprobs": 1} if self.logprobs else {})
                response = client.completions.create(prompt=prompt, **request)
            else:
                request |= {self.length_key: decoding.max_tokens} | ({"logprobs": True} if self.logprobs else {})
                response = client.chat.completions.create(messages=_messages(prompt), **request)
        except (openai.APIError, ValueError) as error:
            raise _failure(error, client) from None  # a traceback could show the key
        if not (choices := getattr(response, "choices", None)):
            raise NarrkitError("The server's reply has no text. Check that backend.base_url ends in /v1.")
        return _completion(choices[0], prompt, decoding)


def _messages(chat: Chat) -> list[dict[str, str]]:
    # The API has no common way to start a reply for the model.
    request = f'{chat.request}\n\nBegin your reply with "{chat.opening}".' if chat.opening else chat.request
    return replace(chat, request=request).messages


def _completion(choice: Any, prompt: Prompt, decoding: Decoding) -> Completion:
    if isinstance(prompt, str):
        text, logprobs = choice.text or "", getattr(choice.logprobs, "token_logprobs", None) or []
    else:
        text = (choice.message.content or "").strip().removeprefix(prompt.opening)
        logprobs = [token.logprob for token in getattr(choice.logprobs, "content", None) or []]
    if not text.strip() and choice.finish_reason in ("length", "content_filter"):
        raise NarrkitError(f"The server wrote nothing, and stopped for '{choice.finish_reason}'. Try more max_tokens.")
    first, has_more, _ = text.strip().partition("\n") if decoding.one_line else (text, "", "")
    return Completion(first.strip(), fmean(logprobs or [0.0]), bool(has_more) or choice.finish_reason != "length")


def _failure(error: Exception, client: Any) -> NarrkitError:
    reason = first_line(error)
    reason = (reason.replace(key, "...") if (key := os.environ.get(KEY)) else reason)[:300]
    status, server = getattr(error, "status_code", None), client.base_url.host
    if status in (401, 403):
        return RefusedError(f"{server} refused the key ({reason}). Check {KEY}.")
    if status in (404, 405):
        return RefusedError(f"{server} has no such model or path ({reason}). Check model.id and backend.base_url.")
    if status in (400, 413, 422):
        return InputError(f"{server} refused a request ({reason}). If it was too long, lower model.max_input.")
    return UnavailableError(f"{server} cannot be used ({reason}). The same command goes on from here once it can.")
