"""The page and the HTTP endpoints.

Gradio serves both, with its login form, API documentation and MCP server. The page is one HTML component: its
scripts (`static/`) post to the routes under `page/`, which answer with pieces of HTML (`templates/`).
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from agent.assistant import Assistant

__all__ = ["serve"]


def serve(assistant: Assistant, *, open_browser: bool = False) -> None:
    """Serve until interrupted. The models begin to load once the page is up, so that they do not hold it back."""
    with _without_proxies():
        from agent.ui.server import launch

        blocks = launch(assistant, open_browser=open_browser)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that either signal closes the assistant.
    print(f"\n* Running on local URL:  {blocks.local_url}", flush=True)
    assistant.start()
    blocks.block_thread()


@contextmanager
def _without_proxies() -> Iterator[None]:
    """Gradio makes HTTP clients as it is imported and launched, and they fail on a kind of proxy they do not know."""
    before = os.environ.get("no_proxy")
    os.environ["no_proxy"] = "*"
    try:
        yield
    finally:
        del os.environ["no_proxy"]
        if before is not None:
            os.environ["no_proxy"] = before
