"""The way of a message: route, guard, the chosen tools side by side, compose.

In a chain, compose hands the results back to the guard for the next step. Each call runs once.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send

from agent.contract import Request, Tool
from agent.records import Result
from agent.router.cascade import Cascade
from agent.router.guard import guarded, guarded_step
from agent.router.stages.rules import is_proved
from agent.runtime import chain
from agent.runtime.answers import compose_answer, failure
from agent.runtime.progress import Monitor
from agent.runtime.threads import in_thread
from agent.state import TurnState
from agent.text import say
from knowledge.common.errors import Unavailable

Graph = CompiledStateGraph[TurnState, Monitor, TurnState, TurnState]
Update = dict[str, Any]
ROUTES = "your_routes"
"""The one node that answers for all the routes which users make while the graph runs."""
OWN_NODES = ("route", "guard", "compose", ROUTES)


class PendingCall(TypedDict):
    """One of the decision's calls, on its way to its tool."""

    index: int
    tool: str
    input: str
    request: Request


def build_graph(cascade_of: Callable[[str], Cascade], tools: Mapping[str, Tool]) -> Graph:
    if taken := tools.keys() & OWN_NODES:
        raise ValueError(f"A tool cannot be named {taken.pop()!r}, which is a step of every turn.")

    async def route(state: TurnState) -> Update:
        began = perf_counter()
        # A turn that waited for the user's yes comes back with its decision made.
        decision = state.decision or await Cascade.adecide(cascade_of, state.request, state.forced)
        return {"decision": decision, "timings": {"route": _since(began)}}

    async def guard(state: TurnState) -> Update:
        began = perf_counter()
        assert state.decision
        decision = state.decision if state.results else guarded(state.decision, state.request, tools)
        for index in state.ready:
            if index < len(decision.calls) and (step := decision.calls[index]).chained:  # The guard may leave some out.
                request, tool = state.request_for(index), tools[step.tool]
                if not await in_thread(is_proved, tool, request):
                    step = await (await in_thread(cascade_of, request.user)).completed(step, request)
                decision = await in_thread(guarded_step, decision, index, step, request, tool)
        return {"decision": decision, "timings": {"guard": _since(began)}}

    async def dispatch(state: TurnState) -> list[Send]:
        assert state.decision
        sends = []
        for index in state.ready:
            call = state.decision.calls[index]
            pending = PendingCall(index=index, tool=call.tool, input=call.input, request=state.request_for(index))
            sends.append(Send(call.tool if call.tool in tools else ROUTES, pending))
        return sends or [Send("compose", state)]

    async def call(pending: PendingCall, request: Request) -> Any:
        tool = tools.get(pending["tool"]) or (await in_thread(cascade_of, request.user)).tools.get(pending["tool"])
        if not tool:
            raise Unavailable(say.both("route_gone", name=pending["tool"]))
        return await tool.ainvoke({"input": pending["input"], "request": request})

    async def compose(state: TurnState) -> Update:
        began = perf_counter()
        assert state.decision
        answer, update = compose_answer(state.ordered_results, state.decision, state.request.language), Update()
        if not state.ready and (unproved := chain.open_calls(state, tools)):
            update = await in_thread(chain.continued, state, unproved, tools)
        return {**update, "answer": answer, "timings": {"compose": _since(began)}}

    async def onward(state: TurnState) -> str:
        return "guard" if state.ready else END

    graph = StateGraph(TurnState, context_schema=Monitor)
    graph.add_node(route).add_node(guard).add_node(compose)
    graph.add_edge(START, "route").add_edge("route", "guard")
    graph.add_conditional_edges("guard", dispatch, [*tools, ROUTES])
    graph.add_conditional_edges("compose", onward, ["guard", END])
    for name in (*tools, ROUTES):
        graph.add_node(name, _node_for(call), input_schema=PendingCall).add_edge(name, "compose")
    return graph.compile(name="turn", checkpointer=False)  # Inside a host's graph, it would inherit the host's.


def _node_for(call: Callable[[PendingCall, Request], Awaitable[Any]]) -> Callable[..., Awaitable[Update]]:
    async def run(pending: PendingCall, runtime: Runtime[Monitor]) -> Update:
        monitor, index, began = runtime.context, pending["index"], perf_counter()
        request = replace(pending["request"], emit=partial(monitor.write, index), queued=partial(monitor.queue, index))
        try:
            outcome = await call(pending, request)
        except Exception as error:
            outcome = failure(pending["tool"], error, request.language)
        elapsed_ms = _since(began)
        results = [
            result.model_copy(update={"call": index, "elapsed_ms": result.elapsed_ms or elapsed_ms})
            for result in ([outcome] if isinstance(outcome, Result) else outcome)
        ]
        return {"results": {index: results}, "timings": {"tools": elapsed_ms}}

    return run


def _since(began: float) -> float:
    return (perf_counter() - began) * 1000
