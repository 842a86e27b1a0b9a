"""The way of a message: route, guard, the chosen tools side by side, compose."""

import operator
from collections.abc import Awaitable, Callable, Mapping
from time import perf_counter
from typing import Annotated, Any, Required, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send

from agent.answers import compose_answer, failure
from agent.draft import Draft
from agent.records import Call, Decision, Result
from agent.router.cascade import Router
from agent.router.guard import guarded
from agent.tools.base import Tool


class State(TypedDict, total=False):
    message: Required[str]
    decision: Decision
    results: Annotated[list[Result], operator.add]
    answer: str


class Job(TypedDict):
    """One of the decision's calls, on its way to its tool."""

    index: int
    call: Call


Graph = CompiledStateGraph[State, Draft, State, State]


def build_graph(router: Router, tools: Mapping[str, Tool]) -> Graph:
    """Each run's context is a `Draft`, which holds the request and shows the turn to whoever is watching."""

    async def route(state: State, runtime: Runtime[Draft]) -> dict[str, Decision]:
        draft = runtime.context
        with draft.timing("route"):
            # A turn that waited for the user's yes comes back with its decision made.
            return {"decision": state.get("decision") or await router.decide(draft.request, draft.forced)}

    async def guard(state: State, runtime: Runtime[Draft]) -> dict[str, Decision]:
        draft = runtime.context
        with draft.timing("guard"):
            decision = guarded(state["decision"], draft.request, tools)
        draft.decide(decision)
        return {"decision": decision}

    async def dispatch(state: State) -> list[Send]:
        answered = {result.call for result in state["results"]}
        calls = enumerate(state["decision"].calls)
        return [Send(call.tool, Job(index=index, call=call)) for index, call in calls if index not in answered]

    async def compose(state: State, runtime: Runtime[Draft]) -> dict[str, str]:
        with runtime.context.timing("compose"):
            return {"answer": compose_answer(state["results"], state["decision"], runtime.context.request.language)}

    graph = StateGraph(State, context_schema=Draft)
    graph.add_node(route).add_node(guard).add_node(compose)
    graph.add_edge(START, "route").add_edge("route", "guard").add_edge("compose", END)
    graph.add_conditional_edges("guard", dispatch, list(tools))
    for name, tool in tools.items():
        graph.add_node(name, _node_for(tool), input_schema=Job).add_edge(name, "compose")
    return graph.compile(name="turn")


def _node_for(tool: Tool) -> Callable[..., Awaitable[dict[str, Any]]]:
    async def run(job: Job, runtime: Runtime[Draft]) -> dict[str, Any]:
        draft, index, began = runtime.context, job["index"], perf_counter()
        request = draft.request_for(index)
        try:
            outcome = await tool.ainvoke({"input": job["call"].input, "request": request})
        except Exception as error:
            outcome = failure(tool.name, error, request.language)
        elapsed_ms = (perf_counter() - began) * 1000
        results = [
            result.model_copy(update={"call": index, "elapsed_ms": result.elapsed_ms or elapsed_ms})
            for result in ([outcome] if isinstance(outcome, Result) else outcome)
        ]
        draft.finish(index, results, elapsed_ms)
        return {"results": results}

    return run
