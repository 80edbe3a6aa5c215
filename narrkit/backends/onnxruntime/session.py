"""Runs the graph in ONNX Runtime, and keeps its KV cache."""

import os
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy

from narrkit.backends.onnxruntime.saved_prefixes import SavedPrefixes
from narrkit.core.storage import digest

GRAPH_FILE = "model.onnx"
GRAPH_VERSION = 1
"""Part of a conversion's name in the cache. Raise it when graph.py is changed to write something else."""

CHUNK = 32
"""The most tokens in one forward pass. A shared prefix is prefilled and cached in whole chunks."""

_PREFIX_CACHE_BYTES = 400_000_000
_HIDDEN = -1e30
_SLOTS_AT_A_TIME = 512


def runtime() -> Any:
    """The onnxruntime module, with its telemetry off."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read at the import
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Session:
    """A loaded model. Its KV cache has a slot for each token; hold `lock` while you rely on them."""

    def __init__(self, graph: Path, device: str, threads: int) -> None:
        options = runtime().SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")  # leaves the cores to other stages
        providers: list[Any] = ["CPUExecutionProvider"]
        if device != "cpu":
            providers.insert(0, ("CUDAExecutionProvider", {"device_id": int(device.partition(":")[2] or 0)}))
        self.model = runtime().InferenceSession(str(graph), options, providers)
        self.lock = Lock()
        self._saved = SavedPrefixes(f"{graph.parent.name}|{device}|{runtime().__version__}")

        caches = [given for given in self.model.get_inputs() if given.name.startswith("cache.")]
        _, heads, _, head_size = caches[0].shape
        self._cache = numpy.zeros((len(caches), 1, heads, 0, head_size), numpy.float32)
        self._binding = self.model.io_binding()
        self._chunks_in_place: list[str] = []
        self._prefix_cache: OrderedDict[str, Any] = OrderedDict()

    def prefill(self, ids: Sequence[int], on_disk: bool = False) -> int:
        """Fill the first slots with as many whole chunks of these tokens as there are, and return how many slots.

        A chunk is always computed in the same way, so what comes after never depends on what was cached.
        If `on_disk`, the chunks are shared with other processes.
        """
        name = ""
        whole_chunks = len(ids) // CHUNK
        for index in range(whole_chunks):
            start = index * CHUNK
            chunk = list(ids[start : start + CHUNK])
            name = digest(f"{name}{chunk}")
            if name not in self._chunks_in_place[index : index + 1]:
                self._place(name, chunk, start, on_disk)
                self._chunks_in_place[index:] = [name]
            if name in self._prefix_cache:
                self._prefix_cache.move_to_end(name)
        return whole_chunks * CHUNK

    def forward(self, ids: Sequence[int], positions: Sequence[int], visible: Any, wanted: Sequence[int]) -> Any:
        """Run the model on tokens, and return the logits after those at the `wanted` indexes.

        `visible` has a row for each token and a column for each slot in use. The tokens go into the last of those.
        """
        slots = visible.shape[1]
        del self._chunks_in_place[(slots - len(ids)) // CHUNK :]
        self._make_room(slots)
        inputs = {
            "ids": numpy.array([ids], numpy.int64),
            "positions": numpy.array(positions, numpy.float32).reshape(1, -1, 1),
            "mask": numpy.where(visible, 0, _HIDDEN).astype(numpy.float32)[None, None],
            "wanted": numpy.array(wanted, numpy.int64),
            "last_slot": numpy.array([slots - 1], numpy.int32),
            "slots": numpy.array(slots, numpy.int32),
        }
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        self._binding.bind_output("logits")
        self.model.run_with_iobinding(self._binding)
        return self._binding.get_outputs()[-1].numpy()[0]

    def _place(self, name: str, chunk: list[int], start: int, on_disk: bool) -> None:
        end = start + CHUNK
        cached = self._prefix_cache.get(name)
        if cached is None and on_disk:
            cached = self._saved.load(name)
        if cached is None:
            self.forward(chunk, range(start, end), numpy.tri(CHUNK, end, start, dtype=bool), wanted=[])
            cached = self._cache[..., start:end, :].copy()
            if on_disk:
                self._saved.save(name, cached)
        else:
            del self._chunks_in_place[start // CHUNK :]
            self._make_room(end)
            self._cache[..., start:end, :] = cached
        self._prefix_cache[name] = cached
        if len(self._prefix_cache) * self._prefix_cache[name].nbytes > _PREFIX_CACHE_BYTES:
            self._prefix_cache.popitem(last=False)

    def _make_room(self, slots: int) -> None:
        old = self._cache
        *layers_and_heads, capacity, head_size = old.shape
        if slots <= capacity:
            return
        grown = max(slots, capacity + _SLOTS_AT_A_TIME, capacity * 5 // 4)
        self._cache = numpy.zeros((*layers_and_heads, grown, head_size), numpy.float32)
        self._cache[..., :capacity, :] = old
        # With one array bound as both input and output, attention writes the new slots in place.
        for number, cache in enumerate(self._cache):
            value = runtime().OrtValue.ortvalue_from_numpy(cache)
            self._binding.bind_ortvalue_input(f"cache.{number}", value)
            self._binding.bind_ortvalue_output(f"new_cache.{number}", value)
