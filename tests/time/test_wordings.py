"""Model-written requests with model-labelled values, made without sight of the grammar. A null is no value."""

import json
from pathlib import Path

import pytest

FILES = sorted(Path(__file__).parent.glob("wordings*.jsonl"))
ROWS = [json.loads(line) for file in FILES for line in file.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["say"])
async def test_a_request_gets_its_value_however_it_is_worded(talk, row):
    [result] = await talk.say(row["say"])
    assert result.value == row["value"]
