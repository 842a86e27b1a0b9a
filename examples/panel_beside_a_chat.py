"""The routing panel beside a plain `gr.ChatInterface`."""

import gradio as gr

from agent import Assistant, Turn
from agent.ui import RoutingPanel

assistant = Assistant()


def reply(message: str, history: list[gr.MessageDict], request: gr.Request) -> tuple[str, Turn]:
    turn = assistant.ask(message, conversation=request.session_hash)
    return turn.answer, turn


with gr.Blocks(title="My assistant", analytics_enabled=False) as demo:
    panel = RoutingPanel(assistant=assistant, render=False)
    with gr.Row():
        with gr.Column(scale=3):
            gr.ChatInterface(reply, additional_outputs=[panel], analytics_enabled=False)
        with gr.Column(scale=2):
            panel.render()

if __name__ == "__main__":
    with assistant:
        demo.launch()
