"""Sums and dates told as stories: a whole turn beside one embedding."""

import tempfile
from pathlib import Path

from agent import Assistant, Settings
from agent.language.roles import NONE, unlabelled
from agent.tools.calculator.stories import solving as sum_stories
from agent.tools.time.stories import solving as time_stories
from benchmarks.measure import medians, report

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Assistant(Settings(data_dir=Path(folder), model="none")) as assistant:
        for name, package in {"sum": sum_stories, "date": time_stories}.items():
            texts = [text for asked, text, _ in map(unlabelled, package.training_examples()[:2000:10]) if asked != NONE]
            read = [text for text in texts if assistant.route(text).stage == "rule"]
            turn, embedding = medians(read, lambda text: assistant.ask(f"{text} "), assistant.encoder.embed)
            report(
                f"a {name} in a story, routed and answered, beside one embedding", turn, embedding, "ms", at_most=1.5
            )
