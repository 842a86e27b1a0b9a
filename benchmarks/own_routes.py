"""Routes made on the page: saving one beside embedding its examples, and routing with 50 beside routing with none."""

import tempfile
from pathlib import Path

from agent import Assistant, Settings
from agent.routes.route import Route
from agent.tools.registry import default_training_data
from benchmarks.measure import medians, report
from knowledge.common.users import LOCAL

ROUTES, EXAMPLES = 50, 10

if __name__ == "__main__":
    talk = default_training_data().examples["llm"]
    with tempfile.TemporaryDirectory() as folder, Assistant(Settings(data_dir=Path(folder), model="none")) as assistant:
        encoder = assistant.encoder
        assistant.ask("Why is the sky blue?")
        routes = [Route(name=f"r{n}", examples=talk[n * EXAMPLES :][:EXAMPLES], reply="Yes.") for n in range(ROUTES)]
        assistant.routes.save(LOCAL, [], routes[:-9])
        saving, embedding, one = medians(
            routes[-9:],
            lambda route: assistant.routes.save(LOCAL, [], [route]),
            lambda route: encoder.embed_all(route.examples),
            lambda route: encoder.embed(route.examples[0]),
        )
        report(
            "saving a route, beside 2x its examples and 20 embeddings",
            saving,
            2 * embedding + 20 * one,
            "ms",
            at_most=1,
        )
        messages = [text for text, _ in default_training_data().validation]
        for name, texts in {"all kinds of message": messages[::5], "sums": [f"{n}*23" for n in range(200)]}.items():
            # The endings differ, so that neither finds the other's embedding.
            with_routes, without = medians(
                texts,
                lambda text: assistant.route(f"{text} "),
                lambda text: assistant.route(text, user="ann"),
            )
            report(f"routing {name} with {ROUTES} routes, beside none", with_routes, without, "ms", at_most=1.2)
