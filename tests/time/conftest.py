from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from agent.tools import time
from tests.support.talk import Talk

# A Saturday, hours before the United States changes its clocks, and already Sunday in Tokyo.
NOW = datetime(2026, 3, 7, 15, 30, tzinfo=UTC)


@pytest.fixture(scope="session")
def tool():
    return time.tool()


@pytest.fixture(scope="session")
def talk_in(tool):
    return lambda zone="Europe/Berlin", now=NOW: Talk(tool, now.astimezone(ZoneInfo(zone)))


@pytest.fixture
def talk(talk_in):
    return talk_in()
