"""The tool's request, and the stand-in's reply, against Open-Meteo's own OpenAPI file.

Set OPEN_METEO_SPEC to a copy of that file, which is in the open-meteo/open-meteo repository.
"""

import os
from datetime import datetime
from pathlib import Path

import jsonschema
import pytest
import yaml

SPEC = os.environ.get("OPEN_METEO_SPEC") and Path(os.environ["OPEN_METEO_SPEC"]).resolve()
pytestmark = pytest.mark.skipif(not SPEC, reason="OPEN_METEO_SPEC does not name Open-Meteo's OpenAPI file")


@pytest.fixture(scope="module")
def operation():
    return yaml.safe_load(SPEC.read_text(encoding="utf-8"))["paths"]["/v1/forecast"]["get"]


def reply_schema(operation, status):
    return operation["responses"][str(status)]["content"]["application/json"]["schema"]


async def test_the_request_holds_only_what_the_service_documents(talk, service, operation):
    await talk.say("weather in Oslo")
    [query] = service.forecasts
    parameters = {parameter["name"]: parameter for parameter in operation["parameters"]}
    assert {name for name in parameters if parameters[name].get("required")} <= query.keys() <= parameters.keys()
    for name, text in query.items():
        schema = parameters[name]["schema"]
        value = text.split(",") if schema["type"] == "array" else int(text) if schema["type"] == "integer" else text
        jsonschema.validate(value, schema)


async def test_the_stand_in_replies_as_the_service_documents(talk, service, operation):
    service.rain = {datetime(2026, 3, 4, 18)}
    await talk.say("weather in Oslo")
    query = service.forecasts[0]
    status, reply = service.reply("/v1/forecast", query)
    schema = reply_schema(operation, status)
    jsonschema.validate(reply, schema)
    assert reply.keys() <= schema["properties"].keys()
    for block in ("current", "daily"):
        assert reply[block].keys() <= schema["properties"][block]["properties"].keys()
    status, refusal = service.reply("/v1/forecast", query | {"forecast_days": "17"})
    assert refusal.keys() == reply_schema(operation, status)["properties"].keys()
