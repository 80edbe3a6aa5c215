"""Keeps transformers quiet while it loads, and its failures short."""

import errno
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pickle import UnpicklingError

import huggingface_hub
import transformers
from safetensors import SafetensorError

from narrkit.core.errors import RefusedError, first_line
from narrkit.models.checkpoint import TRUSTED, Checkpoint


@contextmanager
def quiet() -> Iterator[None]:
    """Silence transformers, but for the bars that show a download."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    if transformers.logging.is_progress_bar_enabled():
        transformers.logging.disable_progress_bar()
        huggingface_hub.utils.enable_progress_bars()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        transformers.logging.set_verbosity(verbosity)


@contextmanager
def loading(checkpoint: Checkpoint) -> Iterator[None]:
    """Load quietly, and turn a failure into a message that names the checkpoint."""
    try:
        with quiet():
            yield
    except UnpicklingError as error:
        raise RefusedError(f"{checkpoint.source} has a pickle of more than weights, which is never run.") from error
    except (OSError, ValueError, SafetensorError) as error:
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise
        if "trust_remote_code" in str(error):
            raise RefusedError(
                f"{checkpoint.source} would run code of its own. If you trust it, set {TRUSTED}={checkpoint.source}."
            ) from error
        raise RefusedError(
            f"Cannot load {checkpoint.source}: {first_line(error)}. "
            "Check that it is complete and the right sort of model for this component."
        ) from error
