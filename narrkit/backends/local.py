"""What the backends that run a model on this machine have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from narrkit.backends.replies import after_reasoning, before_stop
from narrkit.core.errors import InputError, NarrkitError
from narrkit.core.records import Chat, Completion, Decoding, Likelihood, Prompt
from narrkit.models.adapters import is_mergeable
from narrkit.models.chats import as_plain_text
from narrkit.models.checkpoint import is_gguf, published_config
from narrkit.models.devices import has_device
from narrkit.models.model import Backend, Model
from narrkit.models.tokens import Encoded, Tokenizer
from narrkit.text.final_answer import is_lead_in


class Reply(NamedTuple):
    """The ids that a model generated, with its end token if it reached one, and their total log-probability."""

    ids: list[int]
    logprob: float


class LocalBackend(Backend):
    """Does the tokenizing, so that an engine deals in ids alone."""

    @abstractmethod
    def generate_ids(
        self, model: Model, prompts: list[list[int]], decoding: Decoding, ends: list[int]
    ) -> list[list[Reply]]:
        """`decoding.count` replies to each prompt, each stopping at one of the `ends`."""

    @abstractmethod
    def score_ids(self, model: Model, pairs: list[Encoded]) -> list[list[float]]:
        """The log-probability of each token of each reply."""

    def embed_ids(self, model: Model, texts: list[list[int]]) -> list[Any]:
        """For each text, an array with the sum of the last hidden states of its tokens."""
        raise NotImplementedError

    def tokenizer(self, model: Model) -> Tokenizer:
        return model.tokenizer

    def generate(self, model: Model, prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        tokenizer = self.tokenizer(model)
        ends = tokenizer.end_tokens + (tokenizer.line_ends if decoding.one_line else [])
        encoded = [tokenizer.encode(prompt) for prompt in prompts]
        for ids in encoded:
            _require_room(model, tokenizer, len(ids), decoding.max_tokens)
        completions = []
        generated = self.generate_ids(model, encoded, decoding, ends)
        for prompt, ids, first_replies in zip(prompts, encoded, generated, strict=True):
            replies = first_replies
            if decoding.one_line and any(_stopped_before_answer(tokenizer, prompt, reply) for reply in replies):
                (replies,) = self.generate_ids(model, [ids], decoding, tokenizer.end_tokens)
            completions.append([_completion(tokenizer, prompt, reply, decoding, ends) for reply in replies])
        return completions

    def score(self, model: Model, pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        likelihoods = []
        for logprobs in self.score_ids(model, self.encode_pairs(model, pairs)):
            end = logprobs[-1] if self.tokenizer(model).is_seq2seq and logprobs else None
            likelihoods.append(Likelihood(sum(logprobs), len(logprobs), end))
        return likelihoods

    def encode_pairs(self, model: Model, pairs: Sequence[tuple[Prompt, str]]) -> list[Encoded]:
        tokenizer = self.tokenizer(model)
        encoded = [tokenizer.encode_pair(prompt, text) for prompt, text in pairs]
        for pair in encoded:
            _require_room(model, tokenizer, len(pair.prompt), len(pair.reply))
        return encoded

    def embed(self, model: Model, texts: Sequence[str]) -> Any:
        import numpy

        tokenizer = self.tokenizer(model)
        pieces, text_of_piece = [], []
        for index, text in enumerate(texts):
            for piece in tokenizer.encode_pieces(text):
                pieces.append(piece)
                text_of_piece.append(index)
        if not pieces:
            return numpy.zeros((0, model.shape.hidden_size), numpy.float32)
        sums = numpy.stack(self.embed_ids(model, pieces))
        vectors = numpy.zeros((len(texts), sums.shape[1]), numpy.float32)
        numpy.add.at(vectors, text_of_piece, sums)
        return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)

    def accepts(self, model: Model) -> bool:
        return not is_gguf(model.id)

    def obstacle(self, model: Model, needs: frozenset[str]) -> str | None:
        if not self.accepts(model):
            return "it is a GGUF file; use backend=llama-cpp, or give the transformers checkpoint"
        if reason := missing_device(model):
            return reason
        if model.precision == "float16" and model.architecture.get("model_type") in ("t5", "mt5"):
            return "T5 overflows in float16; use precision=bfloat16"
        obstacle = super().obstacle(model, needs)
        return obstacle and f"{obstacle}; use backend=torch"

    def fits(self, model: Model, prompt: Prompt, reply_tokens: int) -> bool:
        tokenizer = self.tokenizer(model)
        return tokenizer.has_room(len(tokenizer.encode(prompt)), reply_tokens)

    def render(self, model: Model, prompt: Prompt) -> str:
        return self.tokenizer(model).render(prompt)

    def provenance(self, model: Model) -> dict[str, str | int]:
        checkpoint = model.checkpoint
        adapter = {"adapter_revision": checkpoint.adapter.revision} if checkpoint.adapter else {}
        return {"revision": checkpoint.revision, **adapter, "parameters": model.parameter_count}


def missing_device(model: Model) -> str | None:
    """The reason to give if the model's settings name a device that is not there."""
    if model.named_device and not has_device(model.named_device):
        return f"torch finds no {model.named_device} here; leave the device out"
    return None


def has_mergeable_adapter(model: Model) -> bool:
    """Whether its adapter, if it has one, can be merged. A large preset without one needs no hub to say so."""
    if model.adapter in (None, "none") and published_config(model.id):
        return True
    return is_mergeable(model.checkpoint)


def _require_room(model: Model, tokenizer: Tokenizer, prompt_tokens: int, reply_tokens: int) -> None:
    if not tokenizer.has_room(prompt_tokens, reply_tokens):
        raise InputError(
            f"A prompt of {prompt_tokens} tokens and its reply do not fit in the {tokenizer.limit} that {model.id} "
            "takes. Shorten the text or choose a model with a longer input. (`narrkit.read` splits a long passage.)"
        )


def _raw_text(tokenizer: Tokenizer, prompt: Prompt, reply: Reply) -> str:
    """The reply without its end token. Other special tokens are left out too, unless they mark its reasoning."""
    ids = reply.ids[:-1] if reply.ids[-1] in tokenizer.end_tokens else reply.ids
    specials = {token_id: token for token, token_id in tokenizer.config.special_tokens.items()}
    if not tokenizer.has_chat_format or specials.keys().isdisjoint(ids):
        return tokenizer.decode(ids, prompt)
    marked = ""
    for is_special, group in groupby(ids, specials.__contains__):
        run = list(group)
        marked += "".join(specials[token_id] for token_id in run) if is_special else tokenizer.decode(run, prompt)
    return marked if after_reasoning(marked, as_plain_text(prompt)).was_cut else tokenizer.decode(ids, prompt)


def _stopped_before_answer(tokenizer: Tokenizer, prompt: Prompt, reply: Reply) -> bool:
    """Whether a line break ended a chat model's reply in its lead-in or its reasoning."""
    is_chat_reply = isinstance(prompt, Chat) and tokenizer.has_chat_format and not prompt.prefill
    if not is_chat_reply or reply.ids[-1] not in tokenizer.line_ends:
        return False
    return is_lead_in(after_reasoning(_raw_text(tokenizer, prompt, reply), as_plain_text(prompt)).text)


def _completion(tokenizer: Tokenizer, prompt: Prompt, reply: Reply, decoding: Decoding, ends: list[int]) -> Completion:
    raw = _raw_text(tokenizer, prompt, reply)
    answer = after_reasoning(raw, as_plain_text(prompt))
    if answer.was_cut and not answer.text.strip():
        raise NarrkitError(
            "The model's reply ended within its reasoning, so it holds no answer. Allow it more tokens and several "
            "lines, or choose a model that answers at once."
        )
    text, has_stopped = before_stop(answer.text, decoding)
    return Completion(
        text.strip(),
        reply.logprob / len(reply.ids),
        finished=has_stopped or reply.ids[-1] in ends,
        raw=raw,
    )
