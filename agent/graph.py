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

from agent import chain
from agent.answers import compose_answer, failure
from agent.contract import Request, Tool
from agent.progress import Monitor
from agent.records import Result
from agent.router.cascade import Cascade
from agent.router.guard import guarded, guarded_step
from agent.router.rules import is_proved
from agent.state import TurnState
from agent.text import say
from agent.threads import in_thread
from knowledge.errors import Unavailable

Graph = CompiledStateGraph[TurnState, Monitor, TurnState, TurnState]
Update = dict[str, Any]
ROUTES = "your_routes"
"""The one node that answers for all the routes which users make while the graph runs."""
OWN_NODES = ("route", "guard", "compose", ROUTES)


class Job(TypedDict):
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
        calls = [(index, state.decision.calls[index]) for index in state.ready]
        jobs = [Job(index=i, tool=call.tool, input=call.input, request=state.request_for(i)) for i, call in calls]
        return [Send(job["tool"] if job["tool"] in tools else ROUTES, job) for job in jobs] or [Send("compose", state)]

    async def call(job: Job, request: Request) -> Any:
        tool = tools.get(job["tool"]) or (await in_thread(cascade_of, request.user)).tools.get(job["tool"])
        if not tool:
            raise Unavailable(say.both("route_gone", name=job["tool"]))
        return await tool.ainvoke({"input": job["input"], "request": request})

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
        graph.add_node(name, _node_for(call), input_schema=Job).add_edge(name, "compose")
    return graph.compile(name="turn", checkpointer=False)  # Inside a host's graph, it would inherit the host's.


def _node_for(call: Callable[[Job, Request], Awaitable[Any]]) -> Callable[..., Awaitable[Update]]:
    async def run(job: Job, runtime: Runtime[Monitor]) -> Update:
        monitor, index, began = runtime.context, job["index"], perf_counter()
        request = replace(job["request"], emit=partial(monitor.write, index), queued=partial(monitor.queue, index))
        try:
            outcome = await call(job, request)
        except Exception as error:
            outcome = failure(job["tool"], error, request.language)
        elapsed_ms = _since(began)
        results = [
            result.model_copy(update={"call": index, "elapsed_ms": result.elapsed_ms or elapsed_ms})
            for result in ([outcome] if isinstance(outcome, Result) else outcome)
        ]
        return {"results": {index: results}, "timings": {"tools": elapsed_ms}}

    return run


def _since(began: float) -> float:
    return (perf_counter() - began) * 1000
