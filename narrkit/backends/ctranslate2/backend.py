"""The backend that runs a converted checkpoint with CTranslate2."""

import ctypes
import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

from pydantic import PositiveInt

from narrkit.backends.ctranslate2.conversion import ENCODERS, LANGUAGE_MODELS, converted
from narrkit.backends.local import LocalBackend, Reply, has_mergeable_adapter
from narrkit.core.records import Decoding, Likelihood, Prompt
from narrkit.models import model_cache
from narrkit.models.checkpoint import Checkpoint
from narrkit.models.devices import cores, threads
from narrkit.models.info import ModelSize
from narrkit.models.model import Model, checkpoint_size
from narrkit.models.placement import LARGE, Placement
from narrkit.models.tokens import Encoded, Tokenizer
from narrkit.models.vocabulary import CheckpointVocabulary

_CUBLAS = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
"""CTranslate2 4 loads this only when it first computes. A torch that is built for another CUDA does not bring it."""
_FEW_BATCHES = 6


@dataclass(frozen=True)
class CTranslate2Backend(LocalBackend):
    """Runs a model in float32 or int8 with CTranslate2, the fastest choice on a CPU."""

    # Sampling is left to torch, where a seed is tested to give the same text in every call. Penalties need a
    # logits processor, which CTranslate2 does not take.
    abilities = frozenset({"beams", "scoring", "embedding"})
    auto_priority = 20
    speed_settings = ("workers",)

    batch_tokens: PositiveInt = 1024
    """The most tokens in one batch, padding included."""
    workers: PositiveInt | None = None
    """Batches that run at once, sharing the cores. By default one a core, once a call can keep them busy."""

    def is_fast_for(self, model: Model, needs: frozenset[str]) -> bool:
        if model.precision == "int8":
            return True
        # torch prefills a decoder's shared prefix once, and a prompt once for all the texts scored after it.
        # That outweighs a faster engine, which can do neither.
        is_seq2seq = bool(model.architecture.get("is_encoder_decoder"))
        is_faster = "embedding" in needs or (is_seq2seq and "scoring" not in needs)
        return is_faster and _placement(model) == Placement("cpu", "float32")

    def obstacle(self, model: Model, needs: frozenset[str]) -> str | None:
        obstacle = super().obstacle(model, needs)
        if obstacle:
            return obstacle
        if model.precision not in ("auto", "float32", "int8"):
            return "it runs float32 and int8 only; use backend=torch"
        family = model.architecture.get("model_type")
        convertible = ENCODERS if "embedding" in needs else LANGUAGE_MODELS
        if family not in (convertible if needs else convertible | ENCODERS):
            return f"it cannot convert a {family} model; use backend=torch"
        if not has_mergeable_adapter(model):
            return "its adapter cannot be merged into the weights; use backend=torch"
        if model.named_device not in (None, "cpu") and _device(model) == "cpu":
            return f"it cannot use {model.named_device}, as it needs CUDA with {_CUBLAS}; use backend=torch"
        return None

    def model_size(self, model: Model, input_lengths: Sequence[int]) -> ModelSize:
        tokens_at_once = self.batch_tokens * self._workers(model, batches=cores())
        return checkpoint_size(model, input_lengths, tokens_at_once, Placement(_device(model), _precision(model)))

    def generate_ids(
        self, model: Model, prompts: list[list[int]], decoding: Decoding, ends: list[int]
    ) -> list[list[Reply]]:
        tokenizer = model.tokenizer
        tokens = [_vocabulary(model).to_tokens(ids) for ids in prompts]
        engine, batching = self._engine_for(model, prompts)
        # A beam search takes no callback, so its replies are cut at a stop string afterwards.
        stops_early = decoding.beams == 1 and bool(decoding.stop)
        options = batching | {
            "beam_size": decoding.beams,
            "num_hypotheses": decoding.count,
            "end_token": ends,
            "return_end_token": True,
            "return_scores": True,
            "callback": _StopStrings(tokenizer, decoding.stop) if stops_early else None,
        }
        if tokenizer.is_seq2seq:
            results = engine.translate_batch(
                tokens, **options, max_input_length=0, min_decoding_length=0, max_decoding_length=decoding.max_tokens
            )
            as_ids = _vocabulary(model).to_ids
            return [_replies(list(map(as_ids, result.hypotheses)), result.scores) for result in results]
        results = engine.generate_batch(
            tokens, **options, max_length=decoding.max_tokens, include_prompt_in_result=False
        )
        return [_replies(result.sequences_ids, result.scores) for result in results]

    def score_ids(self, model: Model, pairs: list[Encoded]) -> list[list[float]]:
        as_tokens = _vocabulary(model).to_tokens
        engine, batching = self._engine_for(model, [pair.prompt for pair in pairs])
        if model.checkpoint.is_seq2seq:
            sources = [as_tokens(pair.prompt) for pair in pairs]
            targets = [as_tokens(pair.reply[:-1]) for pair in pairs]  # the engine adds the end token
            results = engine.score_batch(sources, targets, max_input_length=0, **batching)
            return [result.log_probs for result in results]
        texts = [as_tokens(pair.prompt + pair.reply) for pair in pairs]
        results = engine.score_batch(texts, max_input_length=0, **batching)
        return [result.log_probs[len(pair.prompt) - 1 :] for result, pair in zip(results, pairs, strict=True)]

    def score_starts(self, model: Model, pairs: Sequence[tuple[Prompt, str]]) -> list[Likelihood]:
        """Texts of one token, such as an option's letter, all come from one decoding step of their prompt."""
        encoded = self.encode_pairs(model, pairs)
        if not model.checkpoint.is_seq2seq or any(len(pair.reply[:-1]) != 1 for pair in encoded):
            return super().score_starts(model, pairs)
        prompts = list(dict.fromkeys(tuple(pair.prompt) for pair in encoded))
        logprobs = dict(zip(prompts, self._first_token_logprobs(model, list(map(list, prompts))), strict=True))
        return [Likelihood(float(logprobs[tuple(pair.prompt)][pair.reply[0]]), tokens=1) for pair in encoded]

    def _first_token_logprobs(self, model: Model, prompts: list[list[int]]) -> list[Any]:
        import ctranslate2
        import numpy

        engine, batching = self._engine_for(model, prompts)
        results = engine.translate_batch(
            [_vocabulary(model).to_tokens(ids) for ids in prompts],
            **batching,
            beam_size=1,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=1,
            return_end_token=True,
            return_logits_vocab=True,
        )
        logits = [numpy.array(result.logits[0][0].to_device(ctranslate2.Device.cpu)).ravel() for result in results]
        return [row - numpy.logaddexp.reduce(row) for row in logits]

    def embed_ids(self, model: Model, texts: list[list[int]]) -> list[Any]:
        import ctranslate2
        import numpy

        workers = self._workers(model, batches=len(texts))
        engine = self._engine(model, workers)

        # A text at a time is the fastest on a CPU, and its vector then depends on no other text.
        def embed(ids: list[int]) -> Any:
            states = engine.forward_batch([ids]).last_hidden_state
            return numpy.array(states.to_device(ctranslate2.Device.cpu))[0].sum(axis=0)

        with ThreadPoolExecutor(workers) as pool:
            return list(pool.map(embed, texts))

    def _engine_for(self, model: Model, prompts: list[list[int]]) -> tuple[Any, dict[str, Any]]:
        """The engine, and the options that split these prompts into its batches."""
        batches = math.ceil(sum(map(len, prompts)) / self.batch_tokens)
        batching = {"batch_type": "tokens", "max_batch_size": self.batch_tokens}
        if 1 < batches <= _FEW_BATCHES:
            # Equal batches, of an even number, so that no worker is left idle while another does the last.
            batches += batches % 2
            rows = math.ceil(len(prompts) / batches)
            if rows * max(map(len, prompts)) <= self.batch_tokens:
                batching = {"batch_type": "examples", "max_batch_size": rows}
        return self._engine(model, self._workers(model, min(batches, len(prompts)))), batching

    def _workers(self, model: Model, batches: int) -> int:
        """As many as there are batches for, sharing the threads equally."""
        if self.workers:
            return self.workers
        if _device(model) != "cpu":
            return 1
        total = threads()
        return max(count for count in range(1, min(total, batches) + 1) if total % count == 0)

    def _engine(self, model: Model, workers: int) -> Any:
        checkpoint = model.checkpoint
        device = _device(model)
        engine = model_cache.once(
            model.cache_key,
            (checkpoint, _Engine, device, self.workers),
            load=lambda: _Engine(checkpoint, _precision(model), device),
            size=lambda: (converted(checkpoint, _precision(model)) / "model.bin").stat().st_size,
            device=device,
        )
        return engine.with_workers(workers)


class _Engine:
    """A converted model. CTranslate2 fixes its workers as it loads, so it is loaded again when more are wanted."""

    def __init__(self, checkpoint: Checkpoint, precision: str, device: str) -> None:
        self._checkpoint = checkpoint
        self._precision = precision
        self._device = device
        self._loaded: Any = None
        self._workers = 0

    def with_workers(self, workers: int) -> Any:
        if self._loaded is None or workers > self._workers:
            self._loaded = None  # first, so that it is never in memory twice
            with model_cache.counted_as_loading():
                self._loaded = self._load(workers)
            self._workers = workers
        return self._loaded

    def _load(self, workers: int) -> Any:
        import ctranslate2

        if self._checkpoint.config.get("model_type") in ENCODERS:
            engine_class = ctranslate2.Encoder
        else:
            engine_class = ctranslate2.Translator if self._checkpoint.is_seq2seq else ctranslate2.Generator
        kind, _, index = self._device.partition(":")
        return engine_class(
            str(converted(self._checkpoint, self._precision)),
            device=kind,
            device_index=int(index or 0),
            compute_type=self._precision,
            inter_threads=workers,
            intra_threads=max(threads() // workers, 1),
        )


def _vocabulary(model: Model) -> CheckpointVocabulary:
    return cast(CheckpointVocabulary, model.tokenizer.vocabulary)


def _precision(model: Model) -> str:
    return "int8" if model.precision == "int8" else "float32"


def _placement(model: Model) -> Placement:
    """A small model stays on a Mac's CPU, since its GPU needs torch, which takes seconds to import."""
    is_small_on_mac = sys.platform == "darwin" and model.parameter_count < LARGE
    return replace(model, device=model.named_device or "cpu").placement if is_small_on_mac else model.placement


def _device(model: Model) -> str:
    """The one GPU that the model's settings choose, if CTranslate2 can really use it, or else the CPU."""
    kind, _, index = _placement(model).device.partition(":")
    gpu = int(index or 0)
    return f"cuda:{gpu}" if kind == "cuda" and _cuda_works(gpu, _precision(model)) else "cpu"


@cache
def _cuda_works(gpu: int, precision: str) -> bool:
    import ctranslate2

    try:
        if gpu >= ctranslate2.get_cuda_device_count():
            return False
        ctypes.CDLL(_CUBLAS)
        return precision in ctranslate2.get_supported_compute_types("cuda", gpu)
    except (OSError, RuntimeError, ValueError):
        return False


class _StopStrings:
    """A callback that ends a greedy reply at a stop string, which the engine itself does not take."""

    def __init__(self, tokenizer: Tokenizer, stops: Sequence[str]) -> None:
        self._tokenizer = tokenizer
        self._stops = stops
        self._generated: dict[int, list[int]] = defaultdict(list)

    def __call__(self, step: Any) -> bool:
        self._generated[step.batch_id].append(step.token_id)
        return self._tokenizer.has_reached(self._generated[step.batch_id], self._stops)


def _replies(hypotheses: list[list[int]], means: list[float]) -> list[Reply]:
    return [Reply(ids, mean * len(ids)) for ids, mean in zip(hypotheses, means, strict=True)]
