import asyncio

import pytest

from agent.contract import Tool
from agent.records import Result
from agent.tools import time
from agent.tools.calculator.checking import EXPRESSION
from agent.tools.workflows import Beside, Plan, Task, Verdict, Workflow, build

MESSAGE = "  do it\tall "


class Bench:
    """Tools that note what they were given."""

    def __init__(self):
        self.requests = []
        self.meeting_point = asyncio.Barrier(2)
        names = ["a", "b", "c", "d", "fails", "raises", "asks", "left", "right", "calculator"]
        self.tools = {name: Tool(name=name, description=name, answer=self.answer_of(name)) for name in names}
        self.tools["calculator"].input_check = EXPRESSION

    def answer_of(self, name):
        async def answer(request):
            self.requests.append((name, request))
            if name == "raises":
                raise RuntimeError("secret")
            if name in ("left", "right"):
                await asyncio.wait_for(self.meeting_point.wait(), 10)
            return Result(tool=name, ok=name not in ("fails", "asks"), asks=name == "asks", text=name, value=name)

        return answer

    def build(self, *steps, read=lambda _: Plan(summary="all")):
        return build(Workflow("flow", "Does it all.", read, steps), self.tools)

    async def run(self, *steps):
        return await self.build(*steps).ainvoke({"input": MESSAGE})

    @property
    def called(self):
        return sorted(name for name, _ in self.requests)


@pytest.fixture
def bench():
    return Bench()


def statuses(results):
    return {step.name: step.status for result in results for step in result.steps}


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ([Task("a", needs=("b",)), Task("b", after=("a",))], "cycle: a -> b -> a"),
        ([Task("a", needs=("a",))], "cycle"),
        ([Task("a", needs=("z",))], "unknown step: z"),
        ([Task("z")], "unknown tool: z"),
        ([Task("a"), Task("a")], "a name of its own"),
        ([], "one or more steps"),
    ],
)
def test_a_wrong_declaration_is_refused_when_it_is_built(bench, steps, fault):
    with pytest.raises(ValueError, match=fault):
        bench.build(*steps)


async def test_each_step_runs_once_and_results_come_in_the_order_of_their_needs(bench):
    results = await bench.run(Task("d", needs=("a", "c")), Task("c", needs=("b",)), Task("b", needs=("a",)), Task("a"))
    assert [result.tool for result in results] == bench.called == ["a", "b", "c", "d"]


async def test_independent_steps_run_together(bench):
    assert [result.ok for result in await bench.run(Task("left"), Task("right"))] == [True, True]


@pytest.mark.parametrize("broken", ["fails", "raises"])
async def test_a_failed_step_skips_only_those_that_need_it(bench, broken):
    steps = Task(broken), Task("a", needs=(broken,)), Task("b", needs=("a",)), Task("c"), Task("d", after=(broken,))
    results = await bench.run(*steps)
    assert bench.called == ["c", "d", broken]
    assert statuses(results) == {broken: "failed", "a": "skipped", "b": "skipped", "c": "done", "d": "done"}
    assert "secret" not in str(results)


async def test_a_question_holds_up_what_comes_after_it(bench):
    [result] = await bench.run(Task("asks"), Task("a", after=("asks",)))
    assert bench.called == ["asks"]
    assert result.memo["workflow"]["flow"]["summary"] == "all"


async def test_a_rule_that_stops_a_step_says_why(bench):
    [result] = await bench.run(Task("a"), Task("b", needs=("a",), condition=lambda *_: Verdict("if so", False, "No.")))
    assert result.text == "a\n\nNo."
    assert [(step.name, step.status) for step in result.steps] == [("a", "done"), ("if so", "done"), ("b", "skipped")]


async def test_a_step_gets_no_number_that_the_conversation_lacks(bench):
    [result] = await bench.run(Task("a"), Task("calculator", ("a",), beside=lambda *_: Beside(expression="2*97")))
    assert bench.called == ["a"] and "a number that the conversation does not" in result.text


async def test_only_the_calculator_receives_anything_but_the_message(bench):
    def beside(_, found):
        return Beside(expression="pi+e", memo={"from": found["a"].value})

    await bench.run(Task("a"), Task("b", ("a",), beside=beside), Task("calculator", ("a",), beside=beside))
    requests = dict(bench.requests)
    assert {name: request.input for name, request in requests.items()} == {
        "a": MESSAGE,
        "b": MESSAGE,
        "calculator": "pi+e",
    }
    assert requests["b"].earlier("a").value == "a"
    assert requests["b"].earlier("b").memo == {"from": "a"}


async def test_a_workflow_picked_for_a_message_that_it_cannot_read_runs_nothing(bench):
    [result] = await bench.build(Task("a"), read=lambda _: None).ainvoke({"input": MESSAGE})
    assert not result.ok
    assert bench.called == []


def test_the_diagram_shows_the_steps(bench):
    edges = bench.build(Task("a"), Task("b", needs=("a",))).subgraph.get_graph().edges
    assert {(edge.source, edge.target) for edge in edges} == {("__start__", "a"), ("a", "b"), ("b", "__end__")}


@pytest.mark.parametrize(("message", "value"), [("days in May", "31"), ("time in Lima and Oslo", None)])
async def test_a_tool_that_gives_a_list_of_results_can_be_a_step(message, value):
    workflow = Workflow("clock", "Tells the time.", lambda _: Plan(summary=""), [Task("time")])
    [result] = await build(workflow, {"time": time.tool()}).ainvoke({"input": message})
    assert (result.ok, result.value) == (True, value)
    assert all(word in result.text for word in message.split() if word.istitle())
