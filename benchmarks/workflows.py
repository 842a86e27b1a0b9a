"""What a workflow costs beyond its longest chain of steps, where a step takes 100 ms."""

import asyncio

from agent.contract import Request, Tool
from agent.records import Result
from agent.tools.workflows import Plan, Task, Workflow, build
from benchmarks.measure import medians, report

STEP_SECONDS = 0.1
RUNS = 10
SHAPES: dict[str, tuple[int, dict[str, str]]] = {
    # The longest chain, and each step with the steps that it needs.
    "two in a row": (2, {"a": "", "b": "a"}),
    "six side by side": (1, dict.fromkeys("abcdef", "")),
    "branches of unequal length": (4, {"a": "", "b": "a", "c": "b", "d": "a", "e": "cd"}),
}


async def wait(_: Request) -> Result:
    await asyncio.sleep(STEP_SECONDS)
    return Result(tool="wait", ok=True, text="")


async def chain(length: int) -> None:
    for _ in range(length):
        await wait(Request("go"))


def measure(name: str, longest: int, needs: dict[str, str]) -> None:
    steps = [Task("wait", needs=tuple(earlier), label=label) for label, earlier in needs.items()]
    workflow = Workflow("timed", "Waits.", lambda _: Plan(summary=""), steps)
    tool = build(workflow, {"wait": Tool(name="wait", description="Waits.", answer=wait)})
    with asyncio.Runner() as runner:
        ours, bare = medians(
            range(RUNS),
            lambda _: runner.run(tool.ainvoke({"input": "go"})),
            lambda _: runner.run(chain(longest)),
        )
    report(f"workflow, {name}", ours, bare, "ms", at_most=1.2)


if __name__ == "__main__":
    for name, shape in SHAPES.items():
        measure(name, *shape)
