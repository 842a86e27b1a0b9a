from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from agent.settings import Settings
from agent.tools import weather
from tests.support.talk import Talk
from tests.support.weather import WeatherService

# Wednesday evening in Berlin, and already Thursday in China.
NOW = datetime(2026, 3, 4, 18, 30, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.fixture
def service():
    with WeatherService(lambda: NOW) as service:
        yield service


@pytest.fixture
async def talk(service):
    tool = weather.tool(Settings(weather_url=service.url, geocoding_url=service.url))
    yield Talk(tool, NOW)
    await tool.close()
