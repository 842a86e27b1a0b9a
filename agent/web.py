"""Reaching other servers, with calls to this machine kept away from any proxy."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import httpx


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def client(base_url: str, timeout: float) -> httpx.AsyncClient:
    """A client that honours the environment's proxy, unless the server is on this machine."""
    return httpx.AsyncClient(base_url=base_url, timeout=timeout, trust_env=not is_loopback(base_url))
