"""Serves a page with the options that keep it private."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio.to_thread
import gradio as gr
from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.routing import Route

from agent.assistant import Assistant
from agent.runtime.threads import THREADS
from agent.runtime.web import environment
from agent.settings import Settings
from agent.text import toml_beside
from agent.ui.http.api import DisconnectMiddleware, OptionalArguments
from agent.ui.http.callers import Authenticator, is_loopback_name
from agent.ui.http.completions import completions
from agent.ui.inbox import Inbox
from agent.ui.page import I18N
from agent.ui.tabs import standard_page
from knowledge.reading import MAX_BYTES

STATIC = Path(__file__).with_name("static")
SESSIONS = 200
"""Gradio keeps a copy of the page for each open tab. No event needs it."""
SANS = ("system-ui", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "sans-serif")
SPACE_PROXIES = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
TUNNEL = ("127.0.0.1",)
"""On a Space and through a share link, every request comes by way of the host's own proxy."""
WEIGHTS = (400, 700)
"""Gradio serves these fonts itself. Its semibold file lacks most Latin letters."""


def launch(assistant: Assistant, demo: gr.Blocks | None, *, open_browser: bool) -> gr.Blocks:
    """Returns once the page is being served."""

    def started() -> None:
        # This server's loop is ours. With the default of 40, files that wait to be indexed would hold up quick turns.
        anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS

    _satisfy_zero_gpu()
    share = os.environ.get("GRADIO_SHARE", "").lower() == "true"
    exposed = share or not is_loopback_name(os.environ.get("GRADIO_SERVER_NAME") or "127.0.0.1")
    blocks = _prepared(demo or standard_page(assistant))
    known = SPACE_PROXIES if os.environ.get("SPACE_ID") else TUNNEL if share else ()
    proxies = ",".join(map(str, assistant.settings.trusted_proxies or known))
    with environment("FORWARDED_ALLOW_IPS", proxies):  # Gradio passes uvicorn no such option.
        blocks.launch(
            inbrowser=open_browser,
            prevent_thread_lock=True,
            quiet=True,
            share=share,
            max_threads=THREADS,
            favicon_path=STATIC / "icon.svg",
            state_session_capacity=SESSIONS,
            **_options(assistant, started, exposed=exposed),
        )
    return blocks


def mount_on(app: FastAPI, assistant: Assistant, path: str) -> FastAPI:
    if not path.startswith("/"):
        raise ValueError(f"path must start with a slash, and is {path!r}.")
    options = _options(assistant, assistant.start, exposed=False)
    gr.mount_gradio_app(app, _prepared(standard_page(assistant)), path, show_error=False, **options)
    return app


def _prepared(blocks: gr.Blocks) -> gr.Blocks:
    blocks.space_id = None  # Or Gradio adds a banner to a Space, which loads from other hosts.
    blocks.state_session_capacity = SESSIONS
    return blocks


def _options(assistant: Assistant, started: Callable[[], None], *, exposed: bool) -> dict[str, Any]:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.inbox = inbox
        started()
        yield

    inbox, script = Inbox(assistant.limits), (STATIC / "page.js").read_text(encoding="utf-8")
    settings = assistant.settings
    public = settings.public or exposed or bool(os.environ.get("SPACE_ID"))
    return {
        "auth": _logins(settings),
        "mcp_server": True,
        "ssr_mode": False,
        "pwa": False,
        "run_history": False,
        "enable_monitoring": False,
        "footer_links": ["api"],
        "theme": gr.themes.Base(
            primary_hue="indigo",
            font=[gr.themes.LocalFont("IBM Plex Sans", WEIGHTS), *SANS],
            font_mono=[gr.themes.LocalFont("IBM Plex Mono", WEIGHTS), "ui-monospace", "monospace"],
        ).set(**toml_beside(__file__, "theme.toml")),
        "i18n": I18N,
        "head": f"<script>{{ const MAX_BYTES = {MAX_BYTES}; {script} }}</script>",
        "app_kwargs": {
            "routes": [Route("/gradio_api/upload", inbox.receive, methods=["POST"]), completions(assistant)],
            "middleware": [
                Middleware(Authenticator, public=public, logins=bool(settings.logins)),
                Middleware(DisconnectMiddleware),
                Middleware(OptionalArguments),
            ],
            "lifespan": lifespan,
        },
    }


def _logins(settings: Settings) -> list[tuple[str, str]] | None:
    if not settings.logins:
        return None
    pairs = (pair.strip().partition(":") for pair in settings.logins.get_secret_value().split(","))
    return [(name, password) for name, _, password in pairs]


def _satisfy_zero_gpu() -> None:
    """A ZeroGPU Space refuses to start unless a function asks for the GPU. This one is never called."""
    if os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true"):
        import spaces

        spaces.GPU(lambda: None)
