"""Words a forecast, in the message's language alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from agent.language.dates import write_date, write_moment, write_time
from agent.language.places import Place
from agent.text import Language, Phrases, literal
from agent.tools.weather.forecast import SNOW_CODES, Conditions, DailyForecast, Forecast, Hour
from agent.tools.weather.periods import DAY, HOUR, ForecastPeriod
from agent.tools.weather.reading import WeatherQuestion

say = Phrases(Path(__file__).with_name("phrases.toml"))
condition = Phrases(Path(__file__).with_name("conditions.toml"))

CLOTHES = {"coat": 8, "jacket": 17}
"""What to wear below each temperature, in °C."""


def covered(period: ForecastPeriod, forecast: Forecast, now: datetime) -> Sequence[Hour] | Sequence[DailyForecast]:
    """What the forecast has for a period."""
    if period.unit == "days":
        return [day for day in forecast.days.values() if period.first.date() <= day.time <= period.last.date()]
    if period.unit == "now" and forecast.current and forecast.current.time.date() >= (now - HOUR).date():
        return [forecast.current]
    return [hour for hour in forecast.hours.values() if period.first <= hour.time <= period.last]


def needs(asked: Sequence[ForecastPeriod], topic: str | None, now: datetime) -> set[str]:
    """The parts of a forecast that a report takes. Advice for today goes by the hours that are left of it."""
    is_advice = topic in ("rain", "snow", "clothes") and any(period.first.date() == now.date() for period in asked)
    return {period.unit for period in asked} | ({"hours"} if is_advice else {"days"} if topic == "sun" else set())


@dataclass(frozen=True)
class WeatherReport:
    question: WeatherQuestion
    place: Place
    forecast: Forecast
    now: datetime
    """In the place's zone."""
    language: Language

    def write(self, period: ForecastPeriod) -> str:
        entries = covered(period, self.forecast, self.now)
        title = say("title", self.language, place=self._where(), when=self._when(period, entries))
        parts = [title, self._advice(period, entries), self._table(entries) if entries[1:] else self.line(entries[0])]
        if period.unit == "now" and (today := self.forecast.days.get(self.now.date())):
            parts.append(say("today", self.language, weather=self.line(today)))
        if period.unit == "days" and entries[-1].time != period.last.date():
            parts.append(say("ends", self.language, date=self._date(entries[-1].time)))
        return "\n\n".join(filter(None, parts))

    def line(self, entry: Hour | DailyForecast) -> str:
        """All that is known of an hour or a day, in one sentence."""
        details = [self._condition(entry), self._temperatures(entry)]
        if isinstance(entry, Hour):
            details += self._detail("feels_like", entry.feels_like, self._degrees(entry.feels_like))
            details += self._detail("humidity", entry.humidity)
        details += self._detail("chance", entry.chance)
        details += self._detail("amount", entry.precipitation or None, f"{entry.precipitation or 0:g}")
        details += self._detail("wind" if isinstance(entry, Hour) else "top_wind", entry.wind)
        return say("sentence", self.language, text=say("comma", self.language).join(details))

    def _detail(self, key: str, value: float | None, written: str = "") -> list[str]:
        return [] if value is None else [say(key, self.language, value=written or round(value))]

    def _where(self) -> str:
        """A country or a region has no one weather, so the city that stands for it is named."""
        return literal((self.place.seat or self.place).label(self.language))

    def _when(self, period: ForecastPeriod, entries: Sequence[Hour | DailyForecast]) -> str:
        first, last = entries[0].time, entries[-1].time
        if period.unit == "now":
            return say("now", self.language, time=write_time(self.now))
        if isinstance(first, datetime) and isinstance(last, datetime):
            start, end = (write_moment(moment, self.language, year=False) for moment in (first, last))
            if first != last and first.date() == last.date():
                return say(
                    "hours", self.language, date=self._date(first), first=write_time(first), last=write_time(last)
                )
        else:
            start, end = self._date(first), self._date(last)
        return start if first == last else say("range", self.language, first=start, last=end)

    def _date(self, day: date) -> str:
        return write_date(day, self.language, year=False)

    def _table(self, entries: Sequence[Hour | DailyForecast]) -> str:
        rows = [
            say("day_header" if isinstance(entries[0], DailyForecast) else "hour_header", self.language),
            "|---" * 5 + "|",
        ]
        for entry in entries:
            when = write_time(entry.time) if isinstance(entry, Hour) else self._date(entry.time)
            chance = "–" if entry.chance is None else f"{entry.chance:.0f}%"
            wind = "–" if entry.wind is None else say("speed", self.language, value=round(entry.wind))
            rows.append(f"| {when} | {self._condition(entry)} | {self._temperatures(entry)} | {chance} | {wind} |")
        return "\n".join(rows)

    def _condition(self, entry: Conditions) -> str:
        return condition(str(entry.code) if str(entry.code) in condition.table else "unknown", self.language)

    def _temperatures(self, entry: Hour | DailyForecast) -> str:
        if isinstance(entry, Hour):
            return self._degrees(entry.temperature)
        return say("range", self.language, first=self._degrees(entry.low), last=self._degrees(entry.high))

    def _degrees(self, celsius: float | None) -> str:
        if celsius is None:
            return ""
        return f"{round(celsius * 1.8 + 32)}°F" if self.question.fahrenheit else f"{round(celsius)}°C"

    def _advice(self, period: ForecastPeriod, entries: Sequence[Hour | DailyForecast]) -> str:
        """The direct answer to "do I need an umbrella?" and its kin."""
        ahead = self._still_to_come(period, entries)
        match self.question.topic:
            case "rain":
                wet = [entry for entry in ahead if entry.is_wet]
                key = "dry" if not wet else "snow" if all(entry.code in SNOW_CODES for entry in wet) else "wet"
                return say(key, self.language)
            case "snow":
                return say("snow" if any(entry.code in SNOW_CODES for entry in ahead) else "no_snow", self.language)
            case "clothes":
                lowest = min((entry.temperature if isinstance(entry, Hour) else entry.low) or 0 for entry in ahead)
                key = next((key for key, below in CLOTHES.items() if lowest < below), "light_clothes")
                return say(key, self.language, value=self._degrees(lowest))
            case "sun" if period.first.date() == period.last.date():
                return self._sun(self.forecast.days.get(period.first.date()))
        return ""

    def _still_to_come(
        self, period: ForecastPeriod, entries: Sequence[Hour | DailyForecast]
    ) -> Sequence[Hour | DailyForecast]:
        """Rain that fell this morning calls for no umbrella now, while rain due this evening does."""
        if period.unit == "hours" or period.first.date() != self.now.date():
            return entries
        start = self.now.replace(tzinfo=None) - HOUR
        today = [
            hour for hour in self.forecast.hours.values() if start < hour.time and hour.time.date() == self.now.date()
        ]
        return [*today, *entries[period.unit == "days" :]] if today else entries

    def _sun(self, day: DailyForecast | None) -> str:
        if not (day and day.sunrise and day.sunset):
            return ""
        # In a polar day or night the service gives midnights.
        rises = day.sunrise != day.sunset and day.sunset - day.sunrise < DAY
        times = {"sunrise": write_time(day.sunrise), "sunset": write_time(day.sunset)}
        details = [say("daylight" if rises else "polar", self.language, **times), *self._detail("uv", day.uv)]
        return say("sentence", self.language, text=say("comma", self.language).join(details))
