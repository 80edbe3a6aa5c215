"""How much memory there is for a model, and the refusal of one that cannot fit."""

from pathlib import Path

import psutil

from narrkit.core.errors import RefusedError

BYTES = {"float32": 4, "bfloat16": 2, "float16": 2, "int8": 1}

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def total_memory(device: str) -> int:
    """In bytes: of all the GPUs, or of the machine or container."""
    if device.startswith("cuda"):
        import torch

        return sum(torch.cuda.get_device_properties(index).total_memory for index in range(torch.cuda.device_count()))
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.is_file() else "max"
    return min(psutil.virtual_memory().total, int(limit)) if limit.isdigit() else psutil.virtual_memory().total


def require_room(name: str, needed: float, device: str, fix: str) -> None:
    if needed > (total := total_memory(device)):
        raise RefusedError(f"{name} needs at least {needed / 1e9:.1f} GB, and there are {total / 1e9:.1f}. {fix}")
