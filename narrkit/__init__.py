"""narrkit answers questions about stories, and writes stories by asking questions.

The public names are those of `narrkit.api`. It is imported on first use, so that `narrkit --help` waits for no library.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from narrkit.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        is_private = name.startswith("_") and name != "__all__"
        # `from narrkit import readers` asks here before it imports the folder, perhaps while the API is half imported.
        if not is_private and find_spec(f"narrkit.{name}") is None:
            api = import_module("narrkit.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'narrkit' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return import_module("narrkit.api").__all__
