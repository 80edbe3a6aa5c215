"""Has a decoder-only model read once what several prompts open with, such as a passage or a few examples."""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

Result = TypeVar("Result")

_WORTH_A_PASS = 64
"""The fewest tokens that prompts must share to be better off in a batch of their own."""
_REMEMBERED = 4


def common_length(prompts: Sequence[list[int]]) -> int:
    """How many tokens they all open with."""
    first, last = min(prompts), max(prompts)
    differences = (place for place, (one, other) in enumerate(zip(first, last, strict=False)) if one != other)
    return next(differences, len(first))


def by_opening(work: Callable[[list[list[int]]], list[Result]], prompts: Sequence[list[int]]) -> list[Result]:
    """The results of `work` in the prompts' order. It gets each group that shares a long opening, then the rest."""
    order = sorted(range(len(prompts)), key=prompts.__getitem__)
    enough = common_length(prompts) + _WORTH_A_PASS
    runs = [order[:1]]
    for before, index in pairwise(order):
        if common_length([prompts[before], prompts[index]]) < enough:
            runs.append([])
        runs[-1].append(index)
    rest = [run[0] for run in runs if len(run) == 1]
    results: dict[int, Result] = {}
    for group in filter(None, [*(run for run in runs if len(run) > 1), rest]):
        results.update(zip(group, work([prompts[index] for index in group]), strict=True))
    return [results[index] for index in range(len(prompts))]


class Prefixes:
    """A transformers model's attention caches for the last few openings that it read."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._known: deque[tuple[list[int], Any]] = deque(maxlen=_REMEMBERED)

    @property
    def can_share(self) -> bool:
        """Padding after the opening would shift a sliding window, and a recurrent state cannot be cut back."""
        config = self._network.config
        layers = set(getattr(config, "layer_types", None) or ["full_attention"])
        is_recurrent = getattr(self._network, "_is_stateful", False)
        return layers == {"full_attention"} and not getattr(config, "sliding_window", None) and not is_recurrent

    def cache(self, ids: list[int]) -> Any:
        """A cache of these tokens that the caller may extend. Only what no earlier opening had is computed."""
        import torch

        matches = [(common_length([ids, known]), cache) for known, cache in self._known]
        reused, nearest = max(matches, key=lambda match: match[0], default=(0, None))
        cache = copy.deepcopy(nearest) if reused else None
        if cache is not None and (surplus := cache.get_seq_length() - reused):
            cache.crop(-surplus)
        if reused < len(ids):
            rest = torch.tensor([ids[reused:]], device=self._network.device)
            cache = self._network.base_model(rest, cache=cache, use_cache=True).cache
            self._known.append((ids, copy.deepcopy(cache)))
        return cache
