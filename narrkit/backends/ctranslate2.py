"""The backend that runs a converted checkpoint with CTranslate2."""

from dataclasses import dataclass
from typing import Any

from pydantic import PositiveInt

from narrkit.backends.conversion import converted, is_convertible
from narrkit.backends.local import LocalBackend, Reply
from narrkit.core.records import Decoding
from narrkit.models import memory
from narrkit.models.model import Model


@dataclass(frozen=True)
class CTranslate2Backend(LocalBackend):
    """Runs a model in float32 or int8 with CTranslate2, the fastest choice on a CPU."""

    # Sampling is left to torch, where a seed is tested to give the same text in every call. Penalties need a
    # logits processor, which CTranslate2 does not take.
    abilities = frozenset({"beams", "scoring"})

    batch_tokens: PositiveInt = 1024
    """The most in one batch, padding included."""
    workers: PositiveInt | None = None
    """Batches that run at once, sharing the cores. By default one a core, if the first call can keep them busy."""

    def obstacle(self, model: Model, needs: frozenset[str]) -> str | None:
        if obstacle := super().obstacle(model, needs):
            return obstacle
        if model.precision not in ("float32", "int8"):
            return "it runs float32 and int8 only; use backend=torch"
        if not is_convertible(model.checkpoint):
            return f"it cannot convert a {model.checkpoint.config.get('model_type')} model; use backend=torch"
        return None

    def generate_ids(
        self, model: Model, prompts: list[list[int]], decoding: Decoding, ends: list[int]
    ) -> list[list[Reply]]:
        engine, vocabulary = self._engine(model, prompts), model.tokenizer.hf
        tokens = [vocabulary.convert_ids_to_tokens(ids) for ids in prompts]
        options = {
            "beam_size": decoding.beams,
            "num_hypotheses": decoding.count,
            "end_token": ends,
            "return_end_token": True,
            "return_scores": True,
            "max_batch_size": self.batch_tokens,
            "batch_type": "tokens",
        }
        if model.checkpoint.is_seq2seq:
            limits = {"max_input_length": 0, "min_decoding_length": 0, "max_decoding_length": decoding.max_tokens}
            results = engine.translate_batch(tokens, **options, **limits)
            written = [[vocabulary.convert_tokens_to_ids(text) for text in result.hypotheses] for result in results]
        else:
            results = engine.generate_batch(
                tokens, **options, max_length=decoding.max_tokens, include_prompt_in_result=False
            )
            written = [result.sequences_ids for result in results]
        return [
            [Reply(ids, mean * len(ids)) for ids, mean in zip(group, result.scores, strict=True)]
            for group, result in zip(written, results, strict=True)
        ]

    def score_ids(self, model: Model, pairs: list[tuple[list[int], list[int]]]) -> list[float]:
        engine, as_tokens = self._engine(model, [ids for ids, _ in pairs]), model.tokenizer.hf.convert_ids_to_tokens
        options = {"max_input_length": 0, "max_batch_size": self.batch_tokens, "batch_type": "tokens"}
        if model.checkpoint.is_seq2seq:
            targets = [as_tokens(reply[:-1]) for _, reply in pairs]  # the engine adds the end token
            results = engine.score_batch([as_tokens(prompt) for prompt, _ in pairs], targets, **options)
            return [sum(result.log_probs) for result in results]
        results = engine.score_batch([as_tokens(prompt + reply) for prompt, reply in pairs], **options)
        return [sum(result.log_probs[len(prompt) - 1 :]) for result, (prompt, _) in zip(results, pairs, strict=True)]

    def _engine(self, model: Model, prompts: list[list[int]]) -> Any:
        checkpoint = model.checkpoint

        def load() -> Any:
            import ctranslate2
            import torch

            engine = ctranslate2.Translator if checkpoint.is_seq2seq else ctranslate2.Generator
            cores, batches = torch.get_num_threads(), sum(map(len, prompts)) // self.batch_tokens
            workers = self.workers or (1 if torch.cuda.is_available() else max(min(cores, batches // 2), 1))
            return engine(
                str(converted(checkpoint, model.precision)),
                device="cuda" if torch.cuda.is_available() else "cpu",
                compute_type=model.precision,
                inter_threads=workers,
                intra_threads=max(cores // workers, 1),
            )

        key = (checkpoint, "ctranslate2", model.precision, self.workers)
        return memory.once(model.id, key, load, label=f"Loading {model.id}")
