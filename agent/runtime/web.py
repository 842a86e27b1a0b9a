"""Reaching other servers, with calls to this machine kept away from any proxy."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx


@lru_cache
def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def client(base_url: str, timeout: float) -> httpx.AsyncClient:
    """A client that honours the environment's proxy, unless the server is on this machine."""
    return httpx.AsyncClient(base_url=base_url, timeout=timeout, trust_env=not is_loopback(base_url))


def keep_loopback_direct() -> None:
    """Tell other libraries' clients the same, for good: Langfuse or a mirror of the Hub may be on this machine."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if getproxies().keys() - {"no"} and listed != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(
            filter(None, [listed, "localhost,127.0.0.1,::1,0.0.0.0"])
        )


def without_proxies() -> AbstractContextManager[None]:
    """Hide every proxy for a while. httpx makes no client at all if it sees a kind that it does not know."""
    return environment("no_proxy", "*")


@contextmanager
def environment(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]
        if before is not None:
            os.environ[name] = before
