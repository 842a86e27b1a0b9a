"""A calculator turn through OpenAI's protocol, beside the same turn through /ask."""

import tempfile

import httpx

from benchmarks.measure import medians, report
from tests.support.app import App

TURNS = 200

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, App(folder) as app:
        app.wait_until_loaded()
        with httpx.Client(base_url=app.url, timeout=60, trust_env=False) as http:

            def complete(*texts: str) -> str:
                messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
                reply = http.post("/v1/chat/completions", json={"model": "switchboard", "messages": messages})
                return reply.raise_for_status().json()["choices"][0]["message"]["content"]

            def ask(message: str, conversation: str = "") -> None:
                http.post("/gradio_api/run/ask", json={"data": [message, conversation]}).raise_for_status()

            first = medians(range(TURNS), lambda n: complete(f"{n}*23"), lambda n: ask(f"{n}*29", str(n)))
            report("a first turn", *first, "ms", at_most=1.2)
            answers = {n: complete(f"{n}*31") for n in range(TURNS)}
            later = medians(
                answers, lambda n: complete(f"{n}*31", answers[n], "plus 1"), lambda n: ask("plus 2", str(n))
            )
            report("a follow-up", *later, "ms", at_most=1.2)
