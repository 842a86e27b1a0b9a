"""A module for each tab, and for each dialog. A class lays out its components, and its methods answer their events."""

import gradio as gr

from agent.assistant import Assistant
from agent.ui.page import Page, t
from agent.ui.tabs.chat import Chat
from agent.ui.tabs.documents import Documents
from agent.ui.tabs.header import Header
from agent.ui.tabs.insights import Insights
from agent.ui.tabs.routes import Routes

__all__ = ["Chat", "Documents", "Header", "Insights", "Routes", "standard_page"]


def standard_page(assistant: Assistant) -> gr.Blocks:
    """What `serve`, `mount` and the command show. app.py has the same, for you to change."""
    demo = gr.Blocks(title="Switchboard", analytics_enabled=False)
    with demo:
        header = Header(page := Page(assistant, demo))
        with gr.Tabs(elem_id="tabs") as tabs:
            with gr.Tab(t("chat"), id="chat"):
                chat = Chat(page, header)
            with gr.Tab(t("documents"), id="documents") as tab:
                Documents(page, tab)
            with gr.Tab(t("routes"), id="routes") as tab:
                Routes(page, tab, chat)
            with gr.Tab(t("insights"), id="insights") as tab:
                Insights(page, tab, tabs, chat)
    return demo
