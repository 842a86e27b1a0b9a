"""Builds the Gradio app and serves it."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

import anyio.to_thread
import gradio as gr
from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.routing import Mount

from agent.assistant import Assistant
from agent.settings import Settings
from agent.threads import THREADS
from agent.ui.api import Departures, OptionalArguments, add_endpoints
from agent.ui.callers import Authenticator, is_loopback_name
from agent.ui.completions import completions
from agent.ui.page import build_page
from agent.web import environment

MOUNT = "import(new URL('page/static/main.js', document.baseURI)).then((page) => page.mount(element));"
SANS = ("system-ui", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "sans-serif")
SPACE_PROXIES = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
TUNNEL = ("127.0.0.1",)
"""On a Space and through a share link, every request comes by way of the host's own proxy."""
WEIGHTS = (400, 700)
"""Gradio serves these fonts itself. Its semibold file lacks most Latin letters."""


def launch(assistant: Assistant, *, open_browser: bool) -> gr.Blocks:
    """Returns once the page is being served."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # This server's loop is ours. With the default of 40, files that wait to be indexed would hold up quick turns.
        anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
        yield

    _satisfy_zero_gpu()
    share = os.environ.get("GRADIO_SHARE", "").lower() == "true"
    exposed = share or not is_loopback_name(os.environ.get("GRADIO_SERVER_NAME") or "127.0.0.1")
    blocks = _blocks(assistant)
    known = SPACE_PROXIES if os.environ.get("SPACE_ID") else TUNNEL if share else ()
    proxies = ",".join(map(str, assistant.settings.trusted_proxies or known))
    with environment("FORWARDED_ALLOW_IPS", proxies):  # Gradio passes uvicorn no such option.
        blocks.launch(
            inbrowser=open_browser,
            prevent_thread_lock=True,
            quiet=True,
            share=share,
            max_threads=THREADS,
            favicon_path=Path(__file__).with_name("static") / "icon.svg",
            **_options(assistant, lifespan, exposed=exposed),
        )
    return blocks


def mount_on(app: FastAPI, assistant: Assistant, path: str) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        assistant.start()
        yield

    if not path.startswith("/"):
        raise ValueError(f"path must start with a slash, and is {path!r}.")
    gr.mount_gradio_app(app, _blocks(assistant), path, show_error=False, **_options(assistant, lifespan, exposed=False))
    return app


def _blocks(assistant: Assistant) -> gr.Blocks:
    blocks = gr.Blocks(title="Switchboard", analytics_enabled=False, fill_width=True)
    with blocks:
        gr.HTML(js_on_load=MOUNT, apply_default_css=False)
        add_endpoints(assistant)
    blocks.space_id = None  # Or Gradio adds a banner to a Space, which loads from other hosts.
    return blocks


def _options(
    assistant: Assistant, lifespan: Callable[[FastAPI], AbstractAsyncContextManager[None]], *, exposed: bool
) -> dict[str, Any]:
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
        ),
        "app_kwargs": {
            "routes": [Mount("/page", build_page(assistant)), completions(assistant)],
            "middleware": [
                Middleware(Authenticator, public=public, logins=bool(settings.logins)),
                Middleware(Departures),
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
