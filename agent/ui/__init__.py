"""The page and the HTTP endpoints.

Gradio serves both, with its login form, API documentation and MCP server. The page is one HTML component: its
scripts (`static/`) post to the routes under `page/`, which answer with pieces of HTML (`templates/`).
"""

import signal

from agent.assistant import Assistant
from agent.web import without_proxies

__all__ = ["serve"]


def serve(assistant: Assistant, *, open_browser: bool = False) -> None:
    """Serve until interrupted. The models begin to load once the page is up, so that they do not hold it back."""
    with without_proxies():  # Gradio makes clients as it is imported and launched, and calls its own address.
        from agent.ui.server import launch

        blocks = launch(assistant, open_browser=open_browser)

    def interrupt(*_: object) -> None:
        assistant.close()  # First, since its turns run on the server's loop.
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    print(f"\n* Running on local URL:  {blocks.local_url}", flush=True)
    assistant.start()
    blocks.block_thread()
