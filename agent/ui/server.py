"""Builds the Gradio app and serves it."""

import asyncio
import gc
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import anyio.to_thread
import gradio as gr
from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.routing import Mount

from agent.assistant import Assistant
from agent.run import THREADS
from agent.settings import Settings
from agent.ui.api import Blocks, add_endpoints
from agent.ui.asking import Authenticator, is_loopback_name
from agent.ui.page import build_page

MOUNT = "import(new URL('page/static/main.js', document.baseURI)).then((page) => page.mount(element));"
SANS = ("system-ui", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "sans-serif")
WEIGHTS = (400, 700)
"""Gradio serves these fonts itself. Its semibold file lacks most Latin letters."""


def launch(assistant: Assistant, *, open_browser: bool) -> gr.Blocks:
    """Returns once the page is being served."""
    _tune_for_a_crowd()
    _satisfy_zero_gpu()
    blocks = Blocks(title="Switchboard", analytics_enabled=False, fill_width=True)
    with blocks:
        gr.HTML(js_on_load=MOUNT, apply_default_css=False)
        add_endpoints(assistant)
    blocks.space_id = None  # Or Gradio adds a banner to a Space, which loads from other hosts.
    settings = assistant.settings
    share = os.environ.get("GRADIO_SHARE", "").lower() == "true"
    exposed = not is_loopback_name(os.environ.get("GRADIO_SERVER_NAME") or "127.0.0.1")
    public = settings.public or share or exposed or bool(os.environ.get("SPACE_ID"))
    blocks.launch(
        inbrowser=open_browser,
        prevent_thread_lock=True,
        quiet=True,
        share=share,
        auth=_logins(settings),
        max_threads=THREADS,
        mcp_server=True,
        ssr_mode=False,
        pwa=False,
        run_history=False,
        enable_monitoring=False,
        footer_links=["api"],
        favicon_path=Path(__file__).with_name("static") / "icon.svg",
        theme=gr.themes.Base(
            primary_hue="indigo",
            font=[gr.themes.LocalFont("IBM Plex Sans", WEIGHTS), *SANS],
            font_mono=[gr.themes.LocalFont("IBM Plex Mono", WEIGHTS), "ui-monospace", "monospace"],
        ),
        app_kwargs={
            "routes": [Mount("/page", build_page(assistant))],
            "middleware": [Middleware(Authenticator, public=public, logins=bool(settings.logins))],
            "lifespan": partial(_hosting, assistant),
        },
    )
    blocks.freeze_configs()
    return blocks


def _tune_for_a_crowd() -> None:
    # Gradio sums up its last 10,000 events with pandas after each one, for a dashboard that is switched off.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(10**12))
    os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "100")
    # A turn passes between threads several times, and by default waits 5 ms for a busy interpreter at each.
    sys.setswitchinterval(0.001)
    # By default the collector runs several times in each turn, over objects that the turn's end would free.
    gc.set_threshold(50_000)


def _logins(settings: Settings) -> list[tuple[str, str]] | None:
    if not settings.logins:
        return None
    pairs = (pair.strip().partition(":") for pair in settings.logins.get_secret_value().split(","))
    return [(name, password) for name, _, password in pairs]


@asynccontextmanager
async def _hosting(assistant: Assistant, _: FastAPI) -> AsyncIterator[None]:
    assistant.loop.move_to(asyncio.get_running_loop())
    # With the default of 40, files that wait to be indexed would hold up quick turns.
    anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
    yield


def _satisfy_zero_gpu() -> None:
    """A ZeroGPU Space refuses to start unless a function asks for the GPU. This one is never called."""
    if os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true"):
        import spaces

        spaces.GPU(lambda: None)
