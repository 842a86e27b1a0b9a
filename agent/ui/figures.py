"""What the Insights tab plots."""

from bisect import bisect_right, insort_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agent.records import ModelCall, Turn

EDGES_MS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
LEAST_SURE = 6


@dataclass(frozen=True)
class Latency:
    median: float
    p95: float
    counts: Sequence[int]
    """The turns below each of `EDGES_MS`, then those above the last."""


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def add(self, call: ModelCall) -> None:
        self.calls += 1
        self.input_tokens += call.input_tokens
        self.output_tokens += call.output_tokens


@dataclass(frozen=True)
class Figures:
    turns: int
    tools: Sequence[tuple[str, int]]
    stages: Sequence[tuple[str, int]]
    routing: Latency
    answering: Latency
    least_sure: Sequence[Turn]
    without_model: int
    """The turns that neither called a model nor lacked one."""
    usage: Sequence[tuple[tuple[str, str], Usage]]
    """By model and route, the most tokens first. The router's own calls have the route ""."""
    edges: Sequence[int] = EDGES_MS


def figures_of(turns: Iterable[Turn]) -> Figures | None:
    """In one pass, keeping no more of a turn than its two times."""
    tools, stages = Counter[str](), Counter[str]()
    routing, answering, least_sure = list[float](), list[float](), list[Turn]()
    without_model, usage = 0, defaultdict[tuple[str, str], Usage](Usage)
    for turn in turns:
        without_model += not (turn.model_calls or any(result.needs_model for result in turn.results))
        for call in turn.model_calls:
            usage[call.model, _route_of(call, turn)].add(call)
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
        turns=len(routing),
        tools=tools.most_common(),
        stages=stages.most_common(),
        routing=_latency(routing),
        answering=_latency(answering),
        least_sure=least_sure,
        without_model=without_model,
        usage=sorted(usage.items(), key=lambda item: -item[1].tokens),
    )


def _route_of(call: ModelCall, turn: Turn) -> str:
    """A user's route, or a workflow, calls the model through one of the default tools."""
    if call.purpose == "route":
        return ""
    chosen = [each.tool for each in turn.decision.calls]
    return call.purpose if call.purpose in chosen or not chosen else chosen[0]


def _latency(times: list[float]) -> Latency:
    times.sort()
    bins = Counter(bisect_right(EDGES_MS, time) for time in times)
    counts = [bins[index] for index in range(len(EDGES_MS) + 1)]
    return Latency(times[len(times) // 2], times[int(len(times) * 0.95)], counts)
