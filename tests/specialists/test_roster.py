"""A wrong entry in the specialists' file is named at start."""

import json

import pytest

from agent import Assistant
from agent.settings import SettingError, Settings
from tests.support.travel import EXAMPLE


def load(tmp_path, text):
    (tmp_path / "file.json").write_text(text)
    with pytest.raises(SettingError) as raised:
        Assistant(Settings(specialists=tmp_path / "file.json"))
    message = str(raised.value)
    assert message.startswith("SWITCHBOARD_SPECIALISTS: ")
    assert "\n" not in message
    return message


@pytest.fixture
def roster():
    return json.loads((EXAMPLE / "specialists.json").read_bytes())


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"name": "weather"}, "specialists.weather: this name is taken"),
        ({"name": "weather_then_meeting"}, "this name is taken"),
        ({"name": "guard"}, "this name is taken"),
        ({"name": "flight"}, "two specialists are named flight"),
        ({"name": "My\nHotel"}, "specialists.My Hotel.name"),
        ({"examples": []}, "specialists.hotel.examples"),
        ({"promt": "x"}, "specialists.hotel.promt"),
        ({"tools": {"trvel": ["book_hotel"]}}, "specialists.hotel.tools: mcpServers has no server trvel"),
        ({"allow": ["buy_airplane_ticket"]}, "specialists.hotel: allow names buy_airplane_ticket"),
        ({"steps": 0}, "specialists.hotel.steps"),
    ],
)
def test_a_wrong_specialist_is_named(tmp_path, roster, change, named):
    roster["specialists"][0] |= change
    assert named in load(tmp_path, json.dumps(roster))


@pytest.mark.parametrize(
    ("server", "named"),
    [
        ({}, "mcpServers.travel: needs either a command or a url"),
        ({"url": "localhost/hush"}, "mcpServers.travel: the url must start"),
        ({"url": "http://localhost/hush", "type": "sse"}, "mcpServers.travel.type"),
        ({"command": "x", "args": "hush"}, "mcpServers.travel.args"),
        ({"command": "x", "env": {"KEY": "hush${NOT_SET_ANYWHERE}"}}, "env.KEY: the variable NOT_SET_ANYWHERE is not"),
    ],
)
def test_a_wrong_server_is_named_and_its_values_are_not_shown(tmp_path, roster, server, named):
    roster["mcpServers"]["travel"] = server
    message = load(tmp_path, json.dumps(roster))
    assert named in message
    assert "hush" not in message


@pytest.mark.parametrize(
    ("text", "named"),
    [('{\n"a" 1}', "line 2"), ("[]", "dictionary"), ('{"mcpServers": {}, "specialists": [3]}', "specialists.0")],
)
def test_a_file_of_the_wrong_shape_is_refused(tmp_path, text, named):
    assert named in load(tmp_path, text)
