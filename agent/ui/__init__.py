"""The page and the HTTP endpoints.

The page is a Gradio app: `tabs/` lays it out and answers its events, `templates/` draws an answer and the panel, and
`static/page.js` does what only a browser can. Gradio is imported only once it is needed.
"""

import signal
import threading
from typing import TYPE_CHECKING

from agent.assistant import Assistant
from agent.runtime.web import without_proxies

if TYPE_CHECKING:
    import gradio as gr
    from fastapi import FastAPI

    from agent.ui.panel import RoutingPanel

__all__ = ["RoutingPanel", "mount", "serve"]


def __getattr__(name: str) -> object:
    if name != "RoutingPanel":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agent.ui.panel import RoutingPanel

    return RoutingPanel


def serve(assistant: Assistant, *, open_browser: bool = False, demo: "gr.Blocks | None" = None) -> None:
    """Serve until interrupted. The models begin to load once the page is up, so that they do not hold it back."""
    with without_proxies():  # Gradio makes clients as it is imported and launched, and calls its own address.
        from agent.ui.server import launch

        blocks = launch(assistant, demo, open_browser=open_browser)

    def interrupt(*_: object) -> None:
        assistant.close()  # First, since its turns run on the server's loop.
        raise KeyboardInterrupt

    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {stop: signal.signal(stop, interrupt) for stop in stops}
    try:
        print(f"\n* Running on local URL:  {blocks.local_url}", flush=True)
        assistant.start()
        blocks.block_thread()
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


def mount(app: "FastAPI", assistant: Assistant, path: str = "/assistant") -> "FastAPI":
    """Add the page and the endpoints to an app, under a path. The models begin to load when the app starts."""
    with without_proxies():
        from agent.ui.server import mount_on

        return mount_on(app, assistant, path)
