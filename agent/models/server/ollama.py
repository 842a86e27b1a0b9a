"""Ollama's context, which goes by the machine, the model and its settings, and is told only by Ollama's own API."""

from contextlib import suppress

import httpx

from agent.runtime.web import client


async def context(url: str, key: str, model: str, timeout: float) -> int | None:
    """In tokens, or None if the server does not say."""
    with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
        async with client(url.removesuffix("/v1"), timeout) as server:
            if key:
                server.headers["Authorization"] = f"Bearer {key}"
            if not (found := await _of_loaded(server, model)):
                await server.post("/api/generate", json={"model": model})  # With no prompt, this only loads it.
                found = await _of_loaded(server, model)
            return found
    return None


async def _of_loaded(server: httpx.AsyncClient, model: str) -> int | None:
    loaded = (await server.get("/api/ps")).raise_for_status().json()["models"]
    names = (model.lower(), f"{model.lower()}:latest")
    return next((int(each["context_length"]) for each in loaded if each["name"].lower() in names), None)
