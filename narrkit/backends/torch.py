"""The backend that runs transformers itself."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import PositiveInt

from narrkit.backends.local import LocalBackend, Reply
from narrkit.backends.prefixes import Prefixes, by_opening, common_length
from narrkit.core.records import Decoding
from narrkit.models import memory
from narrkit.models.batching import in_batches
from narrkit.models.model import Model


@dataclass(frozen=True)
class TorchBackend(LocalBackend):
    """Runs any transformers language model on a CPU, CUDA or MPS, whichever is best."""

    abilities = frozenset({"beams", "sampling", "penalties", "scoring", "heads", "training"})

    device: str | None = None
    """Such as cpu or cuda:1. By default the best there is."""
    batch_tokens: PositiveInt = 8192
    """The most in one batch, padding included."""

    def obstacle(self, model: Model, needs: frozenset[str]) -> str | None:
        if model.precision == "int8":
            reason = (
                f", and ctranslate2 does not offer {' or '.join(sorted(needs))}" if needs - {"beams", "scoring"} else ""
            )
            return f"int8 needs ctranslate2{reason}; use precision=float32"
        return super().obstacle(model, needs)

    def generate_ids(
        self, model: Model, prompts: list[list[int]], decoding: Decoding, ends: list[int]
    ) -> list[list[Reply]]:
        import torch
        from transformers import GenerationConfig

        from narrkit.backends.growing import make_room
        from narrkit.backends.penalties import processors

        network, is_seq2seq = self._network(model), model.checkpoint.is_seq2seq
        prefixes = memory.once(model.id, (network, Prefixes), lambda: Prefixes(network))
        rows = max(decoding.beams, decoding.count)
        sampling = {"do_sample": True, "temperature": decoding.temperature, "top_p": decoding.top_p, "top_k": 0}
        # This replaces the checkpoint's own settings, which would otherwise fill in what is left unset.
        network.generation_config = GenerationConfig(
            max_new_tokens=decoding.max_tokens,
            num_beams=decoding.beams,
            num_return_sequences=decoding.count,
            length_penalty=decoding.length_penalty if decoding.beams > 1 else None,
            eos_token_id=ends,
            pad_token_id=ends[0],
            decoder_start_token_id=network.generation_config.decoder_start_token_id,
            use_cache=True,
            return_dict_in_generate=True,
            output_logits=True,
            **(sampling if decoding.temperature else {}),
        )

        def write(batch: list[list[int]]) -> list[list[Reply]]:
            if is_seq2seq:
                inputs, start = _padded(batch, "right", network.device), 1
            else:
                inputs, start = _prefilled(network, prefixes, batch, rows), max(map(len, batch))
                if "cache" in inputs:
                    make_room(inputs["cache"], decoding.max_tokens)
            output = network.generate(**inputs, logits_processor=processors(decoding, model.tokenizer, start))
            beams = getattr(output, "beam_indices", None)
            logprobs = network.compute_transition_scores(output.sequences, output.logits, beams, normalize_logits=True)
            written = output.sequences[:, start:].tolist()
            replies = [_up_to_end(ids, row, ends) for ids, row in zip(written, logprobs.tolist(), strict=True)]
            return [replies[first : first + decoding.count] for first in range(0, len(replies), decoding.count)]

        def write_group(group: list[list[int]]) -> list[list[Reply]]:
            return in_batches(write, group, lambda ids: (len(ids) + decoding.max_tokens) * rows, self.batch_tokens)

        with torch.inference_mode(), torch.random.fork_rng():
            torch.manual_seed(decoding.seed)
            return write_group(prompts) if is_seq2seq else by_opening(write_group, prompts)

    def score_ids(self, model: Model, pairs: list[tuple[list[int], list[int]]]) -> list[float]:
        import torch

        network, is_seq2seq = self._network(model), model.checkpoint.is_seq2seq

        def score(batch: list[tuple[list[int], list[int]]]) -> list[float]:
            if is_seq2seq:
                start = network.generation_config.decoder_start_token_id
                source = _padded([prompt for prompt, _ in batch], "right", network.device)
                shifted = _padded([[start, *reply] for _, reply in batch], "right", network.device)
                logits = network(**source, decoder_input_ids=shifted["input_ids"]).logits
            else:
                logits = network(**_padded([prompt + reply for prompt, reply in batch], "right", network.device)).logits
            totals = []
            for row, (prompt, reply) in zip(logits, batch, strict=True):
                first = 0 if is_seq2seq else len(prompt) - 1
                logprobs = row[first : first + len(reply)].float().log_softmax(-1)
                totals.append(logprobs[range(len(reply)), reply].sum().item())
            return totals

        with torch.inference_mode():
            return in_batches(score, pairs, lambda pair: len(pair[0]) + len(pair[1]), self.batch_tokens)

    def _network(self, model: Model) -> Any:
        from narrkit.models.packing import pack, packable_precision
        from narrkit.models.weights import best_device, language_head, load_weights

        checkpoint, head = model.checkpoint, language_head(model.checkpoint)
        saved = None if checkpoint.adapter else packable_precision(checkpoint.config)
        if saved is None or model.precision != "float32" or (self.device or best_device()) != "cpu":
            return model.network(head, self.device)
        return memory.once(
            model.id,
            (checkpoint, pack),
            lambda: pack(load_weights(checkpoint, head, saved, "cpu", mapped=False)),
            f"Loading {model.id}",
        )


def _padded(rows: list[list[int]], side: Literal["left", "right"], device: Any) -> dict[str, Any]:
    import torch
    from torch.nn.utils.rnn import pad_sequence

    ids = [torch.tensor(row, device=device) for row in rows]
    return {
        "input_ids": pad_sequence(ids, batch_first=True, padding_side=side),
        "attention_mask": pad_sequence([torch.ones_like(row) for row in ids], batch_first=True, padding_side=side),
    }


def _prefilled(network: Any, prefixes: Prefixes, prompts: list[list[int]], rows: int) -> dict[str, Any]:
    """A decoder-only model's inputs with a cache, in which nothing is computed twice.

    Left to itself, transformers reads a prompt again for each of its `rows` of beams or samples, and reads the
    tokens that open every prompt again for each. Here those come first, ahead of the padding.
    """
    import torch

    shared = common_length([ids[:-1] for ids in prompts])  # the last token is left for `generate` to start from
    if not shared or not prefixes.can_share:
        return _padded(prompts, "left", network.device)
    cache = prefixes.cache(prompts[0][:shared])
    cache.batch_repeat_interleave(len(prompts))
    prefix = _padded([prompts[0][:shared]] * len(prompts), "left", network.device)
    suffixes = _padded([ids[shared:] for ids in prompts], "left", network.device)
    inputs = {key: torch.cat([prefix[key], suffixes[key]], dim=1) for key in prefix}
    if (unread := suffixes["input_ids"][:, :-1]).numel():
        mask = inputs["attention_mask"][:, :-1]
        network.base_model(unread, attention_mask=mask, position_ids=(mask.cumsum(1) - 1)[:, shared:], cache=cache)
    cache.batch_repeat_interleave(rows)
    return inputs | {"cache": cache}


def _up_to_end(ids: list[int], logprobs: list[float], ends: list[int]) -> Reply:
    length = next((position + 1 for position, token in enumerate(ids) if token in ends), len(ids))
    return Reply(ids[:length], sum(logprobs[:length]))
