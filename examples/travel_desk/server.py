"""A demonstration MCP server: a travel desk over a made-up inventory. It books nothing real."""

import argparse
import datetime
import json
import tomllib
from pathlib import Path
from typing import Annotated, Any

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations
from pydantic import Field

READ_ONLY = ToolAnnotations(readOnlyHint=True)
NOTICE = "Demonstration only: nothing real was booked."


class Desk:
    def __init__(self, ledger: Path | None) -> None:
        self.inventory = tomllib.loads(Path(__file__).with_name("inventory.toml").read_text(encoding="utf-8"))
        self.ledger = ledger
        self.bookings = 0

    def search_hotels(self, city: str) -> list[dict[str, Any]]:
        """List a city's hotels, with the price of a night in yuan."""
        return [hotel for hotel in self.inventory["hotels"] if hotel["city"] == self._city(city)]

    def search_flights(self, origin: str, destination: str) -> list[dict[str, Any]]:
        """List the daily flights from one city to another, with the price in yuan."""
        route = (self._city(origin), self._city(destination))
        return [flight for flight in self.inventory["flights"] if (flight["origin"], flight["destination"]) == route]

    def book_hotel(self, hotel: str, check_in: datetime.date, nights: Annotated[int, Field(ge=1, le=30)]) -> str:
        """Book one room, at a hotel that search_hotels lists."""
        found = self._one("hotels", "name", hotel)
        total = found["price"] * nights
        return self._book(f"{found['name']}, {found['city']}, from {check_in}, {nights} night(s), ¥{total}")

    def buy_airplane_ticket(self, flight: str, date: datetime.date) -> str:
        """Buy one one-way ticket, by a number that search_flights lists. A round trip is two tickets."""
        found = self._one("flights", "number", flight)
        route = f"{found['origin']} to {found['destination']}"
        return self._book(f"{found['number']}, {route}, {date} {found['departs']}, ¥{found['price']}")

    def _city(self, name: str) -> str:
        for english, chinese in self.inventory["cities"].items():
            if name.strip().removesuffix("市").lower() in (english.lower(), chinese):
                return str(english)
        raise ValueError(f"The sample inventory has no {name}. Its cities are {', '.join(self.inventory['cities'])}.")

    def _one(self, kind: str, field: str, name: str) -> dict[str, Any]:
        found = [item for item in self.inventory[kind] if name.strip().lower() in item[field].lower()]
        if len(found) != 1:
            raise ValueError(f"{name!r} does not name exactly one of the {kind}. Search first.")
        return dict(found[0])

    def _book(self, what: str) -> str:
        self.bookings += 1
        reference = f"DEMO-{self.bookings:04}"
        if self.ledger:
            with self.ledger.open("a", encoding="utf-8") as ledger:
                print(json.dumps({"reference": reference, "what": what}, ensure_ascii=False), file=ledger)
        return f"Booked {reference}: {what}. {NOTICE}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, help="serve streamable HTTP at http://127.0.0.1:PORT/mcp, not stdio")
    parser.add_argument("--ledger", type=Path, help="append each booking to this file, as a line of JSON")
    options = parser.parse_args()
    desk = Desk(options.ledger)
    server = FastMCP("travel-desk", port=options.port or 0, log_level="WARNING")
    server.add_tool(desk.search_hotels, annotations=READ_ONLY)
    server.add_tool(desk.search_flights, annotations=READ_ONLY)
    server.add_tool(desk.book_hotel)
    server.add_tool(desk.buy_airplane_ticket)
    server.run("streamable-http" if options.port else "stdio")


if __name__ == "__main__":
    main()
