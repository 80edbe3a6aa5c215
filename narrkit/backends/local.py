"""What the backends that run a checkpoint on this machine have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from narrkit.core.errors import InputError
from narrkit.core.records import Completion, Decoding, Likelihood, Prompt
from narrkit.models.model import Backend, Model


class Reply(NamedTuple):
    """The ids that a model wrote, with its end token if it reached one, and their total log-probability."""

    ids: list[int]
    logprob: float


class CheckpointBackend(Backend):
    """A backend whose models are transformers checkpoints."""

    def fits(self, model: Model, prompt: Prompt, reply_tokens: int) -> bool:
        tokenizer = model.tokenizer
        return tokenizer.has_room(len(tokenizer.encode(prompt)), reply_tokens)

    def provenance(self, model: Model) -> dict[str, str | int]:
        from narrkit.models.shapes import count_parameters

        checkpoint = model.checkpoint
        adapter = {"adapter_revision": checkpoint.adapter.revision} if checkpoint.adapter else {}
        return {"revision": checkpoint.revision, **adapter, "parameters": count_parameters(checkpoint)}


class LocalBackend(CheckpointBackend):
    """Does the tokenizing, so that an engine deals in ids alone."""

    @abstractmethod
    def generate_ids(
        self, model: Model, prompts: list[list[int]], decoding: Decoding, ends: list[int]
    ) -> list[list[Reply]]:
        """`decoding.count` replies to each prompt, each stopping at one of the `ends`."""

    @abstractmethod
    def score_ids(self, model: Model, pairs: list[tuple[list[int], list[int]]]) -> list[float]:
        """The total log-probability of each reply after its prompt."""

    def generate(self, model: Model, prompts: Sequence[Prompt], decoding: Decoding) -> list[list[Completion]]:
        tokenizer = model.tokenizer
        ends = _end_tokens(model) + (tokenizer.line_ends if decoding.one_line else [])
        encoded = [_encode(model, prompt, decoding.max_tokens) for prompt in prompts]

        def completion(reply: Reply, prompt: Prompt) -> Completion:
            text = tokenizer.decode(reply.ids, prompt)
            text = text.partition("\n")[0] if decoding.one_line else text
            return Completion(text.strip(), reply.logprob / len(reply.ids), finished=reply.ids[-1] in ends)

        replies = self.generate_ids(model, encoded, decoding, ends)
        return [[completion(reply, prompt) for reply in group] for prompt, group in zip(prompts, replies, strict=True)]

    def score(self, model: Model, pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        replies = [model.tokenizer.encode_reply(text) for _, text in pairs]
        encoded = [(_encode(model, prompt, len(ids)), ids) for (prompt, _), ids in zip(pairs, replies, strict=True)]
        totals = self.score_ids(model, encoded)
        return [Likelihood(total, len(ids)) for total, ids in zip(totals, replies, strict=True)]

    def obstacle(self, model: Model, needs: frozenset[str]) -> str | None:
        if model.precision == "float16" and model.checkpoint.config.get("model_type") in ("t5", "mt5"):
            return "T5 overflows in float16; use precision=bfloat16"
        obstacle = super().obstacle(model, needs)
        return obstacle and f"{obstacle}; use backend=torch"


def _encode(model: Model, prompt: Prompt, reply_tokens: int) -> list[int]:
    ids = model.tokenizer.encode(prompt)
    if not model.tokenizer.has_room(len(ids), reply_tokens):
        raise InputError(
            f"A prompt of {len(ids)} tokens and its reply do not fit in the {model.tokenizer.limit} that {model.id} "
            "takes. Shorten the text or choose a model with a longer input. (`narrkit.read` splits a long passage.)"
        )
    return ids


def _end_tokens(model: Model) -> list[int]:
    configured = model.checkpoint.config.get("eos_token_id")
    ends = {model.tokenizer.hf.eos_token_id, *(configured if isinstance(configured, list) else [configured])}
    return sorted(ends - {None})
