"""The page and the HTTP endpoints.

Gradio serves both, with its login form, API documentation and MCP server. The page is one HTML component: its
scripts (`static/`) post to the routes under `page/`, which answer with pieces of HTML (`templates/`).
"""

from agent.ui.server import serve

__all__ = ["serve"]
