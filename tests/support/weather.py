"""A stand-in for Open-Meteo on loopback, which refuses what the real service documents as wrong.

    with WeatherService(clock) as service:
        Settings(weather_url=service.url, geocoding_url=service.url)

Its weather can be told from the answer: an hour is as many degrees warm as the clock says, and a day's high is its
day of the month. It is clear and dry but for the local hours in `rain`.
"""

import json
import threading
from datetime import UTC, datetime, time, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo

STALL = "stall"
"""As a fault: no reply until the service is closed."""


class WeatherService:
    def __init__(self, clock=lambda: datetime.now(UTC)):
        self.clock = clock
        self.forecasts, self.searches = [], []
        """The queries that came, as dictionaries."""
        self.rain = set()
        self.places = []
        """What the geocoder knows, as its results."""
        self.faults = []
        """(status, body) or (status, body, headers) or STALL, each served once in place of the next reply."""
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.service = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def reply(self, path, query):
        queries, answer = {"/v1/forecast": (self.forecasts, self.forecast), "/v1/search": (self.searches, self.search)}[
            path
        ]
        queries.append(query)
        if self.faults:
            return self.faults.pop(0)
        try:
            return 200, answer(**query)
        except (TypeError, KeyError, ValueError) as error:
            return 400, {"error": True, "reason": repr(error)}

    def search(self, name, language="en", count="10", apikey=""):
        """Like the real one it matches loosely, and finds a Chinese name only when asked in Chinese."""
        found = [place for place in self.places if place["name"].casefold().startswith(name[:4].casefold())]
        found = [place for place in found if (place["name"][0] >= "\u3400") == (language == "zh")]
        return {"results": found[: int(count)]} if found else {"generationtime_ms": 0.1}

    def forecast(self, latitude, longitude, timezone, current="", hourly="", daily="", forecast_days="7", apikey=""):
        """Like the real one, it writes all times with the offset of this moment, even past a change of the clocks."""
        if abs(float(latitude)) > 90 or abs(float(longitude)) > 180 or not 0 <= int(forecast_days) <= 16:
            raise ValueError("out of range")
        now = self.clock().astimezone(ZoneInfo(timezone))
        midnight, offset = datetime.combine(now.date(), time()), now.utcoffset()

        def hour(written):
            on_the_clock = (written - offset).replace(tzinfo=UTC).astimezone(now.tzinfo).replace(tzinfo=None)
            return self.hour(on_the_clock) | {"time": written.isoformat(timespec="minutes")}

        hours = [hour(midnight + timedelta(hours=count)) for count in range(24 * int(forecast_days))]
        days = [self.day(midnight + timedelta(days=day)) for day in range(int(forecast_days))]
        parts = {"hourly": (hourly, hours), "daily": (daily, days)}
        present = {name: hours[now.hour][name] for name in ["time", *current.split(",")]} if current else None
        return (
            ({"current": present} if present else {})
            | {
                "latitude": float(latitude),
                "longitude": float(longitude),
                "timezone": timezone,
                "utc_offset_seconds": int(offset.total_seconds()),
            }
            | {
                part: {name: [row[name] for row in rows] for name in ["time", *names.split(",")]}
                for part, (names, rows) in parts.items()
                if names
            }
        )

    def hour(self, moment):
        wet = moment in self.rain
        return {
            "time": moment.isoformat(timespec="minutes"),
            "weather_code": 63 if wet else 0,
            "temperature_2m": float(moment.hour),
            "apparent_temperature": moment.hour - 2.0,
            "relative_humidity_2m": 55,
            "wind_speed_10m": 12.0,
            "precipitation": 2.5 if wet else 0.0,
            "precipitation_probability": 90 if wet else 5,
        }

    def day(self, midnight):
        wet = sum(moment.date() == midnight.date() for moment in self.rain)
        return {
            "time": midnight.date().isoformat(),
            "weather_code": 63 if wet else 0,
            "temperature_2m_min": midnight.day - 10.0,
            "temperature_2m_max": float(midnight.day),
            "wind_speed_10m_max": 20.0,
            "precipitation_sum": 2.5 * wet,
            "precipitation_probability_max": 90 if wet else 5,
            "uv_index_max": 3.0,
            "sunrise": f"{midnight.date()}T06:30",
            "sunset": f"{midnight.date()}T18:15",
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        reply = self.server.service.reply(address.path, dict(parse_qsl(address.query)))
        if reply == STALL:
            self.server.service.closing.wait()
            return
        status, body, *headers = reply
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(content),
            **dict(*headers),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
