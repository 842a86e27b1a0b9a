"""A LangGraph graph of the same shape as a turn's, whose nodes do nothing. Run as a script, Gradio serves it."""

from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

TOOLS = ("rag", "calculator", "time", "weather", "meeting", "translate", "llm")


class State(TypedDict):
    message: str


async def nothing(state: State) -> dict[str, str]:
    return {}


async def dispatch(state: State) -> list[Send]:
    return [Send("calculator", state)]


def empty_graph() -> Any:
    graph = StateGraph(State)
    for name in ("route", "guard", *TOOLS, "compose"):
        graph.add_node(name, nothing)
    graph.add_edge(START, "route").add_edge("route", "guard").add_edge("compose", END)
    graph.add_conditional_edges("guard", dispatch, list(TOOLS))
    for name in TOOLS:
        graph.add_edge(name, "compose")
    return graph.compile()


if __name__ == "__main__":
    import gradio as gr

    graph = empty_graph()

    async def ask(message: str) -> dict[str, str]:
        return await graph.ainvoke({"message": message})

    with gr.Blocks(analytics_enabled=False) as blocks:
        gr.api(ask, queue=False, concurrency_limit=None)
    blocks.launch()
