"""The engines that run language models, by the names that overrides use."""

from narrkit.backends.auto import AutoBackend
from narrkit.backends.ctranslate2 import CTranslate2Backend
from narrkit.backends.onnxruntime import OnnxRuntimeBackend
from narrkit.backends.openai import OpenAIBackend
from narrkit.backends.torch import TorchBackend
from narrkit.core.interfaces import Component

COMPONENTS: dict[str, type[Component]] = {
    "auto": AutoBackend,
    "ctranslate2": CTranslate2Backend,
    "onnxruntime": OnnxRuntimeBackend,
    "openai": OpenAIBackend,
    "torch": TorchBackend,
}
