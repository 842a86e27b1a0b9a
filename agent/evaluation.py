"""Measuring the router on labelled messages."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from time import perf_counter

import numpy as np

from agent.assistant import Assistant
from agent.labelled import Labelled
from agent.records import Record
from knowledge.common.users import LOCAL

BINS = 10


class RoutedMessage(Record):
    """A labelled message, and where the router sent it."""

    row: Labelled
    got: str
    stage: str
    confidence: float
    reached_model: bool
    elapsed_ms: float

    @property
    def right(self) -> bool:
        return self.got == self.row.tool


class ToolFigures(Record):
    precision: float
    recall: float
    f1: float
    messages: int


class Bin(Record):
    """The decisions within one tenth of the range of confidence."""

    confidence: float
    accuracy: float
    messages: int


class Report(Record):
    """Every share is from 0 to 1."""

    messages: int
    accuracy: float
    macro_f1: float
    tools: dict[str, ToolFigures]
    confusion: dict[str, dict[str, int]]
    """By the right tool, then by the chosen one."""
    calibration_error: float
    calibration: list[Bin]
    stages: dict[str, float]
    model_share: float
    """The messages that reached the model stage, whether or not there was a model to ask."""
    latency_ms: dict[str, float]
    misses: list[RoutedMessage]


def evaluate(assistant: Assistant, rows: Sequence[Labelled], *, user: str = LOCAL) -> Report:
    """Route each message with no history. The user's documents and corrections count, as they do in the chat."""
    assistant.route("warm up, so that loading is not timed", user=user)
    outcomes = [_outcome(assistant, row, user) for row in rows]
    pairs = Counter((outcome.row.tool, outcome.got) for outcome in outcomes)
    labels = sorted({label for pair in pairs for label in pair})
    tools = {label: _figures(label, pairs) for label in labels}
    bins = _bins(outcomes)
    times = [outcome.elapsed_ms for outcome in outcomes]
    return Report(
        messages=len(rows),
        accuracy=fmean(outcome.right for outcome in outcomes),
        macro_f1=fmean(figures.f1 for figures in tools.values() if figures.messages),
        tools=tools,
        confusion={wanted: {got: pairs[wanted, got] for got in labels} for wanted in labels},
        calibration_error=sum(abs(bin.confidence - bin.accuracy) * bin.messages for bin in bins) / len(rows),
        calibration=bins,
        stages={stage: count / len(rows) for stage, count in Counter(o.stage for o in outcomes).most_common()},
        model_share=fmean(outcome.reached_model for outcome in outcomes),
        latency_ms={"mean": fmean(times), "p50": np.percentile(times, 50), "p95": np.percentile(times, 95)},
        misses=[outcome for outcome in outcomes if not outcome.right],
    )


def _outcome(assistant: Assistant, row: Labelled, user: str) -> RoutedMessage:
    began = perf_counter()
    decision = assistant.route(row.text, user=user)
    return RoutedMessage(
        row=row,
        got="+".join(sorted(call.tool for call in decision.calls)),
        stage=decision.stage,
        confidence=decision.confidence,
        reached_model=any(attempt.stage == "model" for attempt in decision.evidence.attempts),
        elapsed_ms=(perf_counter() - began) * 1000,
    )


def _figures(label: str, pairs: Counter[tuple[str, str]]) -> ToolFigures:
    right = pairs[label, label]
    wanted = sum(count for (tool, _), count in pairs.items() if tool == label)
    got = sum(count for (_, tool), count in pairs.items() if tool == label)
    return ToolFigures(
        precision=right / (got or 1), recall=right / (wanted or 1), f1=2 * right / (wanted + got), messages=wanted
    )


def _bins(outcomes: Sequence[RoutedMessage]) -> list[Bin]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[min(int(outcome.confidence * BINS), BINS - 1)].append(outcome)
    return [
        Bin(confidence=fmean(o.confidence for o in group), accuracy=fmean(o.right for o in group), messages=len(group))
        for _, group in sorted(groups.items())
    ]


def printed(report: Report) -> str:
    """The report for a terminal."""
    tools = [(name, f"{t.precision:.1%}", f"{t.recall:.1%}", t.messages) for name, t in report.tools.items()]
    confusion = [(wanted, *row.values()) for wanted, row in report.confusion.items()]
    calibration = [(f"{b.confidence:.1%}", f"{b.accuracy:.1%}", b.messages) for b in report.calibration]
    sections = [
        f"{report.messages} messages: accuracy {report.accuracy:.1%}, macro-F1 {report.macro_f1:.1%}",
        _table([("tool", "precision", "recall", "messages"), *tools]),
        "Confusion matrix\n" + _table([("wanted / got", *report.confusion), *confusion]),
        f"Calibration error {report.calibration_error:.3f}\n"
        + _table([("confidence", "accuracy", "messages"), *calibration]),
        "Stages: " + ", ".join(f"{stage} {share:.1%}" for stage, share in report.stages.items()),
        f"Reached the model stage: {report.model_share:.1%}",
        "Latency: " + ", ".join(f"{name} {ms:.2f} ms" for name, ms in report.latency_ms.items()),
        f"Misses: {len(report.misses)}"
        + "".join(
            f"\nline {miss.row.line}: {miss.row.text[:100]!r}: wanted {miss.row.tool}, got {miss.got} "
            f"({miss.stage}, {miss.confidence:.0%})"
            for miss in report.misses
        ),
    ]
    return "\n\n".join(sections)


def _table(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([str(row[0]).ljust(widths[0]), *map(str.rjust, map(str, row[1:]), widths[1:])]) for row in rows
    )
