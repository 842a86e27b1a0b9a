"""Timing and reporting that the benchmarks share. Every figure is a ratio to a baseline from the same run."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def medians(items: Iterable[T], *works: Callable[[T], object]) -> list[float]:
    """Each function's median milliseconds. They take turns on each item, so that drift hits all alike."""
    times: list[list[float]] = [[] for _ in works]
    for item in items:
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work(item)
            taken.append((time.perf_counter() - start) * 1000)
    return [statistics.median(taken) for taken in times]


def report(name: str, ours: float, baseline: float, unit: str, *, at_most: float = 0, at_least: float = 0) -> None:
    """Print one ratio, beside its target if it has one."""
    ratio = ours / baseline
    met, target = (ratio <= at_most, f"<= {at_most}") if at_most else (ratio >= at_least, f">= {at_least}")
    figures = f"{ours:.4g} / {baseline:.4g} {unit}" + (f"; target {target}" if at_most or at_least else "")
    print(f"{'ok  ' if met else 'MISS'} {name}: {ratio:.3g}x ({figures})", flush=True)
