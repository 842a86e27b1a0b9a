"""The Gradio app, and the entry point of the Hugging Face Space. `gradio app.py` reloads the page as you change it."""

import sys

from agent import cli

with cli.environment_for_gradio():
    import gradio as gr

    from agent.ui.page import Page, t
    from agent.ui.tabs import Chat, Documents, Header, Insights, Routes

if gr.NO_RELOAD:  # The models stay loaded.
    assistant = cli.open_assistant()

with gr.Blocks(title="Switchboard", analytics_enabled=False) as demo:
    page = Page(assistant, demo)
    header = Header(page)
    with gr.Tabs(elem_id="tabs") as tabs:
        with gr.Tab(t("chat"), id="chat"):
            chat = Chat(page, header)
        with gr.Tab(t("documents"), id="documents") as tab:
            Documents(page, tab)
        with gr.Tab(t("routes"), id="routes") as tab:
            Routes(page, tab, chat)
        with gr.Tab(t("insights"), id="insights") as tab:
            Insights(page, tab, tabs, chat)

if __name__ == "__main__" and gr.NO_RELOAD:
    sys.exit(cli.main(assistant=assistant, demo=demo))
