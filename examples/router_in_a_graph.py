"""The router alone, as the conditional edge of a LangGraph graph."""

from typing import TypedDict

from langgraph.graph import START, StateGraph

from agent import Router

router = Router(
    {
        "billing": ["I was charged twice", "can I get an invoice?", "my card was declined", "I want my money back"],
        "delivery": ["where is my parcel", "my order has not arrived", "when will it ship?", "the courier never came"],
    }
)


class Ticket(TypedDict, total=False):
    message: str
    team: str


def choose(ticket: Ticket) -> str:
    decision = router.route(ticket["message"])
    return decision.calls[0].tool if decision.calls else "person"


builder = StateGraph(Ticket).add_conditional_edges(START, choose)
for team in ("billing", "delivery", "person"):
    builder.add_node(team, lambda _, team=team: {"team": team})
graph = builder.compile()

if __name__ == "__main__":
    for message in ("my package never arrived", "you charged my card two times", "who painted the Mona Lisa?"):
        print(message, "->", graph.invoke({"message": message})["team"])
