"""Switchboard beside semantic-router and a language model as router, on a labelled file, with a picture."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import venv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from agent import Assistant, Router, Settings
from agent.evaluation import evaluate
from agent.labelled import Labelled, read_labelled
from knowledge.models.encoder import Encoder

RIVAL = Path(__file__).parent / "baselines" / "with_semantic_router.py"
STYLES = (("#4f46e5", (0, -22), "center"), ("#64748b", (12, 0), "left"), ("#64748b", (-12, 0), "right"))
"""Each point's colour, and where its label stands: ours is at the top left, and a model's at the right."""


@dataclass(frozen=True)
class Point:
    name: str
    note: str
    messages: int
    accuracy: float
    milliseconds: float


def measured(name: str, note: str, assistant: Assistant, rows: list[Labelled]) -> Point:
    report = evaluate(assistant, rows)
    return Point(name, note, len(rows), report.accuracy, report.latency_ms["mean"])


def semantic_router(examples: Mapping[str, Sequence[str]], rows: list[tuple[str, str]], environment: Path) -> Point:
    python = environment / "bin" / "python"
    if not python.exists():
        venv.create(environment, with_pip=True)
    needs = [
        "semantic-router==1.1.*",
        "torch>=2.8,<=2.13.0",
        f"sentence-transformers=={version('sentence-transformers')}",
    ]
    subprocess.run([python, "-m", "pip", "install", "-q", *needs], check=True)
    job = {"encoder": Encoder().name, "examples": examples, "rows": rows}
    result = json.loads(subprocess.check_output([python, RIVAL], input=json.dumps(job).encode()))
    chosen, milliseconds = zip(*result["outcomes"], strict=True)
    accuracy = fmean(tool == wanted for tool, (_, wanted) in zip(chosen, rows, strict=True))
    return Point("semantic-router", result["setting"], len(rows), accuracy, fmean(milliseconds))


def on_routes(data: dict[str, Any], environment: Path) -> None:
    """`data` has a `set`'s name, and its `examples` and `messages` as pairs of a text and a route or null."""
    examples = defaultdict(list)
    for text, route in data["examples"]:
        examples[route].append(text)
    rows, router = [(text, route) for text, route in data["messages"] if route], Router(examples, threshold=0)
    decisions = [router.route(text) for text, _ in rows]
    right = fmean(decision.calls[0].tool == route for decision, (_, route) in zip(decisions, rows, strict=True))
    ours = Point("Switchboard", "Router", len(rows), right, fmean(decision.elapsed_ms for decision in decisions))
    for point in (ours, semantic_router(examples, rows, environment)):
        print(f"{data['set']}, {point.name} ({point.note}): {point.accuracy:.1%}, {point.milliseconds:.1f} ms")


def draw(points: list[Point], path: Path) -> None:
    figure = Figure(figsize=(7, 3.6), dpi=160, layout="constrained")
    axes = figure.subplots()
    for point, (colour, offset, side) in zip(points, STYLES, strict=False):
        place = (point.milliseconds, point.accuracy * 100)
        axes.scatter(*place, s=90, color=colour)
        label = f"{point.name}\n{point.accuracy:.1%}, {point.milliseconds:,.0f} ms"
        axes.annotate(label, place, offset, textcoords="offset points", ha=side, va="center", color=colour)
    axes.set(xscale="log", xlabel="mean time for a message (ms, log scale)", ylabel="right tool (%)")
    axes.margins(0.18, 0.3)
    axes.set_ylim(top=101)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="as for `switchboard eval`, with one tool for each message")
    parser.add_argument("--picture", type=Path, default=Path("routers.png"))
    parser.add_argument("--model-rows", type=int, default=100, help="how many messages the model is asked about")
    parser.add_argument("--environment", type=Path, help="semantic-router's; by default in the cache folder")
    parser.add_argument("--routes", action="store_true", help="the file has routes of its own, for `Router`")
    options = parser.parse_args()
    environment = options.environment or Settings().cache_dir / "semantic-router"
    if options.routes:
        for line in options.file.read_text(encoding="utf-8").splitlines():
            on_routes(json.loads(line), environment)
        return
    with tempfile.TemporaryDirectory() as folder:
        with Assistant(Settings(data_dir=folder, model="none")) as assistant:
            rows = read_labelled(options.file, assistant.tools)
            # semantic-router knows no documents, so it is given the examples of the tools that the file names.
            examples = {tool: assistant.tools[tool].examples for tool in {row.tool for row in rows}}
            points = [
                measured("Switchboard", "no model", assistant, rows),
                semantic_router(examples, [(row.text, row.tool) for row in rows], environment),
            ]
        if (settings := Settings(data_dir=folder, router="model")).has_server:
            with Assistant(settings) as assistant:
                sample = random.Random(0).sample(rows, min(options.model_rows, len(rows)))
                name = f"{Path(settings.model or 'A model').name} as router"
                points.append(measured(name, "llm where its reply is unusable", assistant, sample))
        else:
            print("Set OPENAI_BASE_URL or OPENAI_API_KEY to compare with a model as router.", file=sys.stderr)
    for point in points:
        print(f"{point.name} ({point.note}): {point.accuracy:.1%} of {point.messages}, {point.milliseconds:.1f} ms")
    draw(points, options.picture)


if __name__ == "__main__":
    main()
