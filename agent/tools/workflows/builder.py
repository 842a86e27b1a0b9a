"""Makes a LangGraph subgraph, and a tool around it, from any declared workflow."""

import logging
import operator
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from time import perf_counter
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph

from agent.contract import Reading, Request, Tool
from agent.records import Call, Result, Step
from agent.router.decisions import explain
from agent.router.guard import refusal_of
from agent.runtime.threads import in_thread
from agent.text import Phrases, literal
from agent.tools.workflows.declaration import Beside, Found, P, Plan, Task, Workflow

log = logging.getLogger(__name__)
say = Phrases(Path(__file__).with_name("phrases.toml"))


@dataclass(frozen=True)
class StepOutcome:
    """How a step ended. One that was skipped has no result, and may have a note for the answer."""

    records: tuple[Step, ...]
    result: Result | None = None
    note: str = ""


class WorkflowState(TypedDict):
    request: Request
    plan: Plan
    outcomes: Annotated[dict[str, StepOutcome], operator.or_]


def build(workflow: Workflow[P], tools: Mapping[str, Tool]) -> Tool:
    """Raises a ValueError, naming the steps, if they form a cycle or refer to an unknown step or tool."""
    order = _order(workflow, tools)
    awaited = {name for step in workflow.steps for name in step.waits_for}
    graph = StateGraph(WorkflowState)
    for step in workflow.steps:
        graph.add_node(step.name, _node(step, tools[step.tool]))
    for step in workflow.steps:
        # An edge from a list waits for all of it, so a step runs once however many lead to it.
        graph.add_edge(list(step.waits_for) or START, step.name)
        if step.name not in awaited:
            graph.add_edge(step.name, END)
    subgraph = graph.compile(name=workflow.name)

    def parse(request: Request) -> Reading | None:
        plan = workflow.read(request)
        return Reading(plan.summary, follows=plan.follows) if plan else None

    async def answer(request: Request) -> list[Result]:
        if (plan := await in_thread(workflow.read, request)) is None:
            text = say("unread", request.language, example=literal(workflow.showcase.get(request.language, "…")))
            return [Result(tool=workflow.name, ok=False, text=text, offers=workflow.refines)]
        state = await subgraph.ainvoke(WorkflowState(request=request, plan=plan, outcomes={}))
        return _results(workflow.name, plan, [state["outcomes"][name] for name in order])

    return Tool(
        name=workflow.name,
        description=workflow.description,
        description_zh=workflow.description_zh,
        icon=workflow.icon,
        showcase=workflow.showcase,
        refines=workflow.refines,
        parse=parse,
        answer=answer,
        subgraph=subgraph,
    )


def earlier_plan(request: Request, workflow: str) -> dict[str, Any] | None:
    """The plan of the turn before, if that was this workflow's."""
    results = request.history[-1].results if request.history else ()
    return next((result.memo["workflow"].get(workflow) for result in results if "workflow" in result.memo), None)


def _order(workflow: Workflow[P], tools: Mapping[str, Tool]) -> list[str]:
    waits = {step.name: step.waits_for for step in workflow.steps}
    if not waits or len(waits) < len(workflow.steps):
        raise ValueError(f"Workflow {workflow.name} needs one or more steps, each with a name of its own.")
    for step in workflow.steps:
        if step.tool not in tools:
            raise ValueError(f"Workflow {workflow.name} calls an unknown tool: {step.tool}.")
        if unknown := [name for name in step.waits_for if name not in waits]:
            raise ValueError(f"In workflow {workflow.name}, {step.name} waits for an unknown step: {unknown[0]}.")
    try:
        return list(TopologicalSorter(waits).static_order())
    except CycleError as cycle:
        raise ValueError(f"Workflow {workflow.name} has a cycle: {' -> '.join(cycle.args[1])}.") from None


def _node(step: Task[Any], tool: Tool) -> Callable[..., Awaitable[dict[str, Any]]]:
    async def run(state: WorkflowState) -> dict[str, Any]:
        earlier = {name: state["outcomes"][name].result for name in step.waits_for}
        found = {name: result for name, result in earlier.items() if result}
        return {"outcomes": {step.name: await _take(step, tool, state["request"], state["plan"], found)}}

    return run


async def _take(step: Task[Any], tool: Tool, request: Request, plan: Plan, found: Found) -> StepOutcome:
    missing = [name for name in step.needs if name not in found or not found[name].ok]
    if blockers := [*missing, *(name for name, result in found.items() if result.asks)]:
        reason = say("blocked", plan.language, step=blockers[0])
        return StepOutcome((Step(name=step.name, status="skipped", output=reason),))
    verdict = step.condition(plan, found) if step.condition else None
    ruled = (Step(name=verdict.rule, status="done", output=verdict.reason),) if verdict else ()
    if verdict and not verdict.holds:
        return StepOutcome((*ruled, Step(name=step.name, status="skipped")), note=literal(verdict.reason))
    beside = step.beside(plan, found) if step.beside else Beside()
    given = beside.expression if tool.input_check and beside.expression else request.message
    own = _request_for(step.tool, request, beside, found)
    if tool.input_check and beside.expression and (refusal := refusal_of(Call(tool=tool.name, input=given), own, tool)):
        reason = explain(refusal, plan.language)
        return StepOutcome((*ruled, Step(name=step.name, status="failed", input=given)), note=literal(reason))
    result = await _call(tool, given, own)
    record = Step(
        name=step.name,
        status="done" if result.ok or result.asks else "failed",
        input=given,
        output=result.value or "",
        elapsed_ms=result.elapsed_ms,
    )
    return StepOutcome((*ruled, *result.steps, record), result)


def _request_for(tool: str, request: Request, beside: Beside, found: Found) -> Request:
    given = [] if beside.memo is None else [Result(tool=tool, ok=True, text="", memo=beside.memo)]
    return replace(request, steps=(*found.values(), *given), span=beside.span or request.span, follows=bool(given))


async def _call(tool: Tool, given: str, request: Request) -> Result:
    began = perf_counter()
    try:
        result = _as_one(await tool.ainvoke({"input": given, "request": request}))
    except Exception as error:  # The other steps' results must not be lost with it.
        kind = type(error).__name__  # Its own words may hold the message or a secret.
        log.error("%s raised %s", tool.name, kind)
        result = Result(tool=tool.name, ok=False, text=say("failed", request.language, tool=tool.name, kind=kind))
    return result.model_copy(update={"elapsed_ms": (perf_counter() - began) * 1000})


def _as_one(outcome: Result | Sequence[Result]) -> Result:
    """A step has one result. Where its tool gave several, no one value can stand for them."""
    first, *others = results = [outcome] if isinstance(outcome, Result) else outcome
    if not others:
        return first
    together = {
        "ok": all(result.ok for result in results),
        "text": "\n\n".join(result.text for result in results),
        "files": tuple(file for result in results for file in result.files),
    }
    return first.model_copy(update=together | {"value": None})


def _results(workflow: str, plan: Plan, outcomes: list[StepOutcome]) -> list[Result]:
    """The steps' results. What is known of a skipped step goes on the result before it, or else on the first."""
    groups: list[list[StepOutcome]] = [[]]
    for outcome in outcomes:
        if outcome.result and any(earlier.result for earlier in groups[-1]):
            groups.append([])
        groups[-1].append(outcome)
    return [_merged(workflow, plan, group) for group in groups]


def _merged(workflow: str, plan: Plan, group: list[StepOutcome]) -> Result:
    result = next((outcome.result for outcome in group if outcome.result), Result(tool=workflow, ok=False, text=""))
    texts = (outcome.result.text if outcome.result else outcome.note for outcome in group)
    # With the plan at hand, a reply or a change comes back to the workflow, and not to one of its tools alone.
    kept = {"workflow": {workflow: plan.model_dump(mode="json")}}
    return result.model_copy(
        update={
            "text": "\n\n".join(filter(None, texts)),
            "steps": tuple(record for outcome in group for record in outcome.records),
            "memo": result.memo | kept,
        }
    )
