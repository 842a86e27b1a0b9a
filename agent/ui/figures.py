"""What the Insights tab plots."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nsmallest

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


def figures_of(turns: Sequence[Turn]) -> Figures | None:
    if not turns:
        return None
    routed = (turn for turn in reversed(turns) if turn.decision.stage != "user")
    return Figures(
        turns=len(turns),
        tools=Counter(call.tool for turn in turns for call in turn.decision.calls).most_common(),
        stages=Counter[str](turn.decision.stage for turn in turns).most_common(),
        routing=_latency([turn.decision.elapsed_ms for turn in turns]),
        answering=_latency([sum(turn.timings.values()) for turn in turns]),
        least_sure=nsmallest(LEAST_SURE, routed, key=lambda turn: turn.decision.confidence),
    )


def _latency(times: list[float]) -> Latency:
    times.sort()
    bins = Counter(bisect_right(EDGES_MS, time) for time in times)
    counts = [bins[index] for index in range(len(EDGES_MS) + 1)]
    return Latency(times[len(times) // 2], times[int(len(times) * 0.95)], counts)
