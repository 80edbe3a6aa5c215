"""Converts a checkpoint for CTranslate2, once, into narrkit's cache."""

import os
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from narrkit.core.progress import log
from narrkit.core.storage import digest
from narrkit.models.checkpoint import Checkpoint

# CTranslate2 converts more families. These are the ones whose answers are tested against transformers'.
_FAMILIES = frozenset({"t5", "gpt2", "llama"})


def is_convertible(checkpoint: Checkpoint) -> bool:
    return checkpoint.config.get("model_type") in _FAMILIES


def converted(checkpoint: Checkpoint, precision: str) -> Path:
    """The folder of the converted model. It gets its name only when it is whole."""
    import ctranslate2

    adapter = checkpoint.adapter.revision if checkpoint.adapter else ""
    key = digest(f"{checkpoint.revision}|{adapter}|{ctranslate2.__version__}")
    cache = Path(os.environ.get("NARRKIT_CACHE") or user_cache_path("narrkit")) / "ctranslate2"
    folder = cache / f"{Path(checkpoint.source).name}-{precision}-{key}"
    if folder.is_dir():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():  # another process may have finished it meanwhile
            log.info("Preparing %s for CTranslate2. This happens once.", checkpoint.source)
            partial = Path(f"{folder}.partial")
            try:
                _convert(checkpoint, precision, partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return folder


def _convert(checkpoint: Checkpoint, precision: str, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    from narrkit.models.loading import loading
    from narrkit.models.weights import language_head, load_weights

    class MergingConverter(TransformersConverter):
        def load_model(self, *args: Any, **kwargs: Any) -> Any:
            return load_weights(checkpoint, language_head(checkpoint), "float32", "cpu")

        def load_tokenizer(self, tokenizer_class: Any, source: str, **kwargs: Any) -> Any:
            return tokenizer_class.from_pretrained(source, **checkpoint.options)

    with loading(checkpoint):
        MergingConverter(checkpoint.source).convert(str(folder), quantization=precision, force=True)
    for file in folder.iterdir():  # or a power cut could leave the name without the bytes
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())
