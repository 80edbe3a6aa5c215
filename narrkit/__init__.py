"""narrkit answers questions about stories, and writes stories by asking questions."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from narrkit.api import *  # noqa: F403
else:
    # The API is imported on first use, so that `narrkit --help` waits for no library.
    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            api = import_module("narrkit.api")
            if name in ("__all__", *api.__all__):
                return getattr(api, name)
        raise AttributeError(f"module 'narrkit' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return import_module("narrkit.api").__all__
