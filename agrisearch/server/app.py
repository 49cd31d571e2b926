"""The pages and the API on one port."""

import gc
import logging
import socket
import ssl
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import streamlit as st
import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from streamlit import config, net_util

from agrisearch.errors import InputError
from agrisearch.server import api, background
from agrisearch.server.bundle import CompressedBundle
from agrisearch.server.listening import LOOP
from agrisearch.server.ui import shell
from agrisearch.server.ui.console import cookie
from agrisearch.settings.tables import ServeSettings
from agrisearch.workspace import Workspace

_FONT = '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "Noto Sans SC", system-ui, sans-serif'

_OPTIONS = {
    "theme.base": "light",
    "theme.primaryColor": "#1f7a45",
    "theme.backgroundColor": "#ffffff",
    "theme.secondaryBackgroundColor": "#f3f6f1",
    "theme.textColor": "#1d2620",
    "theme.linkColor": "#17663a",
    "theme.borderColor": "#dde4da",
    "theme.font": _FONT,
    "theme.baseRadius": "0.5rem",
    "theme.showWidgetBorder": True,
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "runner.postScriptGC": False,  # A full collection after each tap would stall every visitor.
    "server.enableAgentApi": False,
    "server.enableWebsocketCompression": True,
    "server.fileWatcherType": "none",
    "server.headless": True,
}
# A search gives up the interpreter at each call to SQLite or Tantivy. By default a busy background
# thread would then keep it for 5 ms, every time.
# Windows cuts the wait down to whole milliseconds, and with none a thread would spin.
_SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0003
# Each search leaves hundreds of objects in the caches, which by default start a collection.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000
# Room for an overlong query to reach the search, which refuses it with the limit.
_LONGEST_REQUEST_HEAD = 256 * 1024


@asynccontextmanager
async def _lifespan(_: st.App) -> AsyncIterator[None]:
    yield
    await run_in_threadpool(background.stop_sharing)


def prepare() -> dict[str, Any]:
    """Set this process up to serve, and give the arguments of `st.App`."""
    for name, value in _OPTIONS.items():
        config.set_option(name, value)
    # Streamlit asks outside hosts for these when another site opens a socket, and has no option against it.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    script = Path(__file__).with_name("ui") / "app.py"
    return {
        "script_path": script,
        "routes": [*api.ROUTES, *cookie.ROUTES, *shell.routes()],
        "middleware": [Middleware(CompressedBundle)],
        "lifespan": _lifespan,
    }


def _tls(folder: Path, settings: ServeSettings) -> dict[str, Any]:
    if not settings.certificate and not settings.key:
        return {}
    certificate, key = folder / settings.certificate, folder / (settings.key or settings.certificate)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(
            "The certificate or its key is missing or cannot be used. Set serve.certificate and serve.key"
            " to a matching pair of PEM files with no password.",
            "证书或私钥不存在或无法使用。请把 serve.certificate 和 serve.key 设为配对且无口令的 PEM 文件。",
        ) from error
    return {"ssl_certfile": str(certificate), "ssl_keyfile": str(key)}


def serve(workspace: Workspace, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the address to open."""
    tls = _tls(workspace.folder, workspace.settings().serve)
    app = st.App(**prepare())
    host, port = listener.getsockname()[:2]
    config.set_option("server.port", port)
    if tls:
        config.set_option("server.sslCertFile", tls["ssl_certfile"])  # Marks its cookies Secure.
    # Below "warning", uvicorn logs each visitor's address.
    options = uvicorn.Config(
        app,
        loop=LOOP,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=3,
        h11_max_incomplete_event_size=_LONGEST_REQUEST_HEAD,
        **tls,
    )
    background.share(workspace)
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    announce(f"{'https' if tls else 'http'}://{shown}:{port}")
    with suppress(KeyboardInterrupt):
        uvicorn.Server(options).run([listener])
