"""An attention cache that grows in place.

transformers' own copies itself whole for each new token. With a long prompt and several samples on a CPU, that can
take as long as the model does. Its static cache would attend to the empty places too.
"""

from typing import Any

from transformers import DynamicLayer


class GrowingLayer(DynamicLayer):
    """One layer's keys and values, as views of tensors that have room for more tokens."""

    keys: Any
    values: Any

    def __init__(self, filled: Any, room: int) -> None:
        super().__init__()
        self.__dict__.update(vars(filled))
        self._room = room
        self._stores: list[Any] = []
        self._view: Any = None

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        start = self.get_seq_length()
        end = start + keys.shape[-2]
        # A beam search replaces the keys when it reorders its rows.
        if self.keys is not self._view or end > self._stores[0].shape[-2]:
            self._stores = [_with_room(states, end + self._room) for states in (self.keys, self.values)]
        for store, states in zip(self._stores, (keys, values), strict=True):
            store[..., start:end, :] = states
        self.keys, self.values = (store[..., :end, :] for store in self._stores)
        self._view = self.keys
        return self.keys, self.values


def make_room(cache: Any, tokens: int) -> None:
    """Lets a filled cache take this many more tokens without being copied."""
    for place, layer in enumerate(cache.layers):
        if type(layer) is DynamicLayer and layer.is_initialized:
            cache.layers[place] = GrowingLayer(layer, tokens)


def _with_room(states: Any, length: int) -> Any:
    store = states.new_empty((*states.shape[:-2], length, states.shape[-1]))
    store[..., : states.shape[-2], :] = states
    return store
