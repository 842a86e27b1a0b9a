"""What the Insights tab plots."""

from bisect import bisect_right, insort_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agent.records import Turn

EDGES_MS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
LEAST_SURE = 6


@dataclass(frozen=True)
class Latency:
    median: float
    p95: float
    counts: Sequence[int]
    """The turns below each of `EDGES_MS`, then those above the last."""


@dataclass(frozen=True)
class Figures:
    turns: int
    tools: Sequence[tuple[str, int]]
    stages: Sequence[tuple[str, int]]
    routing: Latency
    answering: Latency
    least_sure: Sequence[Turn]
    edges: Sequence[int] = EDGES_MS


def figures_of(turns: Iterable[Turn]) -> Figures | None:
    """In one pass, keeping no more of a turn than its two times."""
    tools, stages = Counter[str](), Counter[str]()
    routing, answering, least_sure = list[float](), list[float](), list[Turn]()
    for turn in turns:
        decision = turn.decision
        tools.update(call.tool for call in decision.calls)
        stages[decision.stage] += 1
        routing.append(decision.elapsed_ms)
        answering.append(sum(turn.timings.values()))
        if decision.stage != "user":
            insort_left(least_sure, turn, key=lambda turn: turn.decision.confidence)
            del least_sure[LEAST_SURE:]
    if not routing:
        return None
    return Figures(
        len(routing), tools.most_common(), stages.most_common(), _latency(routing), _latency(answering), least_sure
    )


def _latency(times: list[float]) -> Latency:
    times.sort()
    bins = Counter(bisect_right(EDGES_MS, time) for time in times)
    counts = [bins[index] for index in range(len(EDGES_MS) + 1)]
    return Latency(times[len(times) // 2], times[int(len(times) * 0.95)], counts)
