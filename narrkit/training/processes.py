"""Where this process stands among those that `accelerate launch` started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def is_main_process() -> bool:
    return int(os.environ.get("RANK", 0)) == 0


@contextmanager
def main_process_first() -> Iterator[None]:
    """The others wait while the main process does the block, and then do it themselves."""
    if process_count() == 1:
        yield
        return
    from datetime import timedelta

    import torch
    from accelerate import PartialState

    # Preparing a corpus can take far longer than the default wait of ten minutes.
    with PartialState(cpu=not torch.cuda.is_available(), timeout=timedelta(days=1)).main_process_first():
        yield
