"""The whole assistant, as one node of a LangGraph graph that keeps its own messages."""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from agent import Assistant

if __name__ == "__main__":
    with Assistant() as assistant:
        builder = StateGraph(MessagesState).add_node("switchboard", assistant.as_runnable())
        graph = builder.add_edge(START, "switchboard").compile(checkpointer=InMemorySaver())
        for message in ("what is 15% of 240?", "now double that"):
            state = graph.invoke({"messages": [("user", message)]}, {"configurable": {"thread_id": "1"}})
            print(message, "->", state["messages"][-1].text)
