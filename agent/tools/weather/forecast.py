"""Open-Meteo's forecast, checked and turned from columns into hours and days."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import Any, TypeVar

from pydantic import BaseModel, Field, NaiveDatetime

MOST_DAYS = 16
"""Today and fifteen more."""
WET_CODE = 51
"""From this WMO code upwards something falls: drizzle, rain, snow, showers, thunderstorms."""
SNOW_CODES = frozenset({71, 73, 75, 77, 85, 86})
LIKELY = 40
"""The chance of precipitation, in percent, from which a time does not count as dry."""


class Conditions(BaseModel):
    """The weather at a moment or over a day, in metric units. The service gives null for what it lacks."""

    code: int | None = Field(None, alias="weather_code")
    chance: float | None = None
    precipitation: float | None = None

    @property
    def is_wet(self) -> bool:
        return (self.code or 0) >= WET_CODE or (self.chance or 0) >= LIKELY or (self.precipitation or 0) > 0.1


class Hour(Conditions):
    time: NaiveDatetime
    temperature: float | None = Field(None, alias="temperature_2m")
    feels_like: float | None = Field(None, alias="apparent_temperature")
    humidity: float | None = Field(None, alias="relative_humidity_2m")
    wind: float | None = Field(None, alias="wind_speed_10m")
    chance: float | None = Field(None, alias="precipitation_probability")


class DailyForecast(Conditions):
    time: date
    low: float | None = Field(None, alias="temperature_2m_min")
    high: float | None = Field(None, alias="temperature_2m_max")
    wind: float | None = Field(None, alias="wind_speed_10m_max")
    chance: float | None = Field(None, alias="precipitation_probability_max")
    precipitation: float | None = Field(None, alias="precipitation_sum")
    uv: float | None = Field(None, alias="uv_index_max")
    sunrise: NaiveDatetime | None = None
    sunset: NaiveDatetime | None = None


Entry = TypeVar("Entry", Hour, DailyForecast)


def _variables(model: type[Conditions], *left_out: str) -> str:
    return ",".join(each.alias or name for name, each in model.model_fields.items() if name not in ("time", *left_out))


VARIABLES = {
    "now": {
        "current": _variables(Hour, "chance"),
        "daily": _variables(DailyForecast, "wind", "precipitation", "uv", "sunrise", "sunset"),
    },
    "hours": {"hourly": _variables(Hour)},
    "days": {"daily": _variables(DailyForecast)},
}
"""A request for each. The service counts one of more than ten variables, or 14 days, as several calls."""


@dataclass(frozen=True)
class Forecast:
    """Times are the place's own, with no offset. An hour or day without conditions or a temperature is left out."""

    current: Hour | None = None
    hours: dict[datetime, Hour] = field(default_factory=dict)
    days: dict[date, DailyForecast] = field(default_factory=dict)

    def __or__(self, other: "Forecast") -> "Forecast":
        return Forecast(self.current or other.current, self.hours | other.hours, self.days | other.days)

    @classmethod
    def of(cls, zone: tzinfo, reply: dict[str, Any]) -> "Forecast":
        seconds = reply.get("utc_offset_seconds")
        offset = zone if seconds is None else timezone(timedelta(seconds=seconds))

        def on_the_clock(entry: Entry, *names: str) -> Entry:
            """The service writes every time with the offset of the moment of the request."""
            times = {name: time for name in names if (time := getattr(entry, name))}
            local = {name: time.replace(tzinfo=offset).astimezone(zone) for name, time in times.items()}
            return entry.model_copy(update={name: time.replace(tzinfo=None) for name, time in local.items()})

        hours = (on_the_clock(Hour.model_validate(row), "time") for row in _rows(reply.get("hourly", {})))
        days = (
            on_the_clock(DailyForecast.model_validate(row), "sunrise", "sunset")
            for row in _rows(reply.get("daily", {}))
        )
        current = Hour.model_validate(reply["current"]) if "current" in reply else None
        return cls(
            current if current and None not in (current.code, current.temperature) else None,
            {hour.time: hour for hour in hours if None not in (hour.code, hour.temperature)},
            {day.time: day for day in days if None not in (day.code, day.low, day.high)},
        )


def _rows(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
