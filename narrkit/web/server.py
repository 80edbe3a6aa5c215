"""Serves the page on loopback, and keeps it from reaching or being reached from anywhere else."""

import json
import os
import signal
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

import narrkit
from narrkit.web.page import Page, Settings
from narrkit.web.views import ASSETS
from narrkit.web.worker import Worker

_HOST = "127.0.0.1"
_MAX_UPLOAD = "250mb"
_OWN_CONTENT_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"


def serve(settings: Settings, port: int | None, on_ready: Callable[[str], object]) -> None:
    """Serve until Ctrl-C or SIGTERM. Uploads and downloads are then deleted."""
    worker = Worker()
    with tempfile.TemporaryDirectory(prefix="narrkit-") as folder:
        os.environ["GRADIO_TEMP_DIR"] = folder
        blocks = Page(settings, worker, Path(folder)).blocks
        # Checking the host's name stops a website that has pointed its own name at this machine.
        middleware = [
            Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=_local_only),
        ]
        try:
            blocks.launch(
                server_name=_HOST,
                server_port=port,
                share=False,
                ssr_mode=False,
                mcp_server=False,
                enable_monitoring=False,
                run_history=False,
                footer_links=[],
                max_file_size=_MAX_UPLOAD,
                app_kwargs={"middleware": middleware},
                theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
                css_paths=ASSETS / "page.css",
                quiet=True,
                prevent_thread_lock=True,
            )
        except OSError as error:
            raise narrkit.InputError("The port is in use, or cannot be opened. Choose another with --port.") from error
        try:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up as after Ctrl-C
            on_ready(blocks.local_url or "")
            blocks.block_thread()
        finally:
            worker.close()


async def _local_only(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    """Gradio would download a URL that is given in place of an upload, and its page would load fonts and scripts."""
    is_upload = request.url.path.endswith("/upload")
    if not is_upload and _names_a_url(await request.body()):
        return PlainTextResponse("Upload the file itself.", status_code=400)
    response = await call_next(request)
    response.headers.setdefault("Content-Security-Policy", _OWN_CONTENT_ONLY)
    return response


def _names_a_url(body: bytes) -> bool:
    """Whether a JSON body has a file whose path is a URL."""
    paths: list[Any] = []
    try:
        json.loads(body, object_hook=lambda fields: paths.append(fields.get("path")))
    except ValueError:
        return False
    return any("://" in str(path) for path in paths)
