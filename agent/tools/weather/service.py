"""Calls to Open-Meteo: short, tried a few times, and remembered briefly."""

import asyncio
import re
from collections.abc import Callable, Collection
from datetime import date, datetime, timedelta
from functools import cached_property, partial
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import httpx

from agent.language.places import Place
from agent.runtime import web
from agent.text import Language
from agent.tools.weather.forecast import MOST_DAYS, VARIABLES, Forecast

T = TypeVar("T")

TIMEOUT = 4.0
"""Seconds for one try. A try that timed out is not repeated."""
PAUSES = (0.2, 0.6)
"""Seconds before the second and the third try, after a 429 or a 5xx."""
LONGEST_PAUSE = 2
"""A service that asks for a longer one is left in peace."""
FRESH_FOR = timedelta(minutes=10)
MOST_CACHED = 64
ONE_CALL_DAYS = 14


class ServiceError(Exception):
    """`cause` is a key of phrases.toml."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail


class WeatherEndpoint:
    def __init__(self, base_url: str, path: str, key: str) -> None:
        # The paid tier has hosts of its own.
        self.base_url = re.sub(r"(?<=//)(?=(?:geocoding-)?api\.open-meteo\.com)", "customer-" if key else "", base_url)
        self.path, self._key = path, key
        self.cache: dict[str, tuple[datetime, Any]] = {}

    @cached_property
    def client(self) -> httpx.AsyncClient:
        return web.client(self.base_url, TIMEOUT)

    async def get(self, query: dict[str, Any], read: Callable[[Any], T], now: datetime) -> T:
        """The reply as `read` makes it. Only a reply that could be read is remembered."""
        key = f"{now.date()} {query}"
        self.cache = {key: kept for key, kept in self.cache.items() if abs(now - kept[0]) < FRESH_FOR}
        if key not in self.cache:
            response = await self._response(query)
            try:
                value = read(response.json())
            except (ValueError, KeyError, TypeError, AttributeError):
                raise ServiceError("garbled") from None
            self.cache = dict([*self.cache.items(), (key, (now, value))][-MOST_CACHED:])
        cached: T = self.cache[key][1]
        return cached

    async def _response(self, query: dict[str, Any]) -> httpx.Response:
        response = await self._try(query)
        for pause in PAUSES:
            asked = response.headers.get("retry-after", "")
            wait = max(pause, int(asked)) if asked.isdecimal() else pause
            if not (response.status_code == 429 or response.is_server_error) or wait > LONGEST_PAUSE:
                break
            await asyncio.sleep(wait)
            response = await self._try(query)
        if response.is_success:
            return response
        cause = "limited" if response.status_code == 429 else "down" if response.is_server_error else "refused"
        reason = _reason(response).replace(self._key, "[key]") if self._key else _reason(response)
        raise ServiceError(cause, f"HTTP {response.status_code}{reason[:200]}")

    async def _try(self, query: dict[str, Any]) -> httpx.Response:
        try:
            async with asyncio.timeout(TIMEOUT):  # httpx's own time-out starts anew with each byte.
                return await self.client.get(self.path, params=query | ({"apikey": self._key} if self._key else {}))
        except (TimeoutError, httpx.TimeoutException):
            raise ServiceError("slow") from None
        except httpx.HTTPError:
            raise ServiceError("unreachable") from None

    async def close(self) -> None:
        if "client" in vars(self):
            await self.client.aclose()


def _reason(response: httpx.Response) -> str:
    try:
        return f": {response.json()['reason']}"
    except (ValueError, KeyError, TypeError):
        return ""


class OpenMeteo:
    def __init__(self, weather_url: str, geocoding_url: str, key: str = "") -> None:
        self.forecasts = WeatherEndpoint(weather_url, "/v1/forecast", key)
        self.geocoder = WeatherEndpoint(geocoding_url, "/v1/search", key)

    async def forecast(self, place: Place, parts: Collection[str], last: date, now: datetime) -> Forecast:
        """Each part reaches as far as still counts as one call, so that a follow-up on another day costs none."""
        where = {"latitude": place.latitude, "longitude": place.longitude, "timezone": place.zone}
        days = ONE_CALL_DAYS if (last - now.date()).days < ONE_CALL_DAYS - 1 else MOST_DAYS
        forecast, read = Forecast(), partial(Forecast.of, ZoneInfo(place.zone))
        for part, variables in VARIABLES.items():
            if part in parts:
                forecast |= await self.forecasts.get({**where, **variables, "forecast_days": days}, read, now)
        return forecast

    async def search(self, name: str, language: Language, now: datetime) -> list[Place]:
        """Places with this name or one like it, largest first: the service may rank a village above a capital."""
        return await self.geocoder.get({"name": name, "language": language, "count": 20}, _places, now)

    async def close(self) -> None:
        await self.forecasts.close()
        await self.geocoder.close()


def _places(reply: dict[str, Any]) -> list[Place]:
    places = [_place(entry) for entry in reply.get("results", []) if "timezone" in entry]
    return sorted(places, key=lambda place: -place.population)


def _place(entry: dict[str, Any]) -> Place:
    """The service names a place in the language asked for, and leaves out the fields that are empty."""
    where = (float(entry["latitude"]), float(entry["longitude"]), ZoneInfo(entry["timezone"]).key)
    code = entry.get("country_code", "")
    region = Place("region", entry["admin1"], "", *where, 0, code) if "admin1" in entry else None
    country = Place("country", entry["country"], "", *where, 0, code) if "country" in entry else None
    return Place("city", entry["name"], "", *where, entry.get("population", 0), code, region, country)
