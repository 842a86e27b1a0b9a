"""Requests as people word them. The .jsonl files were model-written without sight of the grammar."""

import json
import re
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.sums import calculate, value_of

HERE = Path(__file__).parent
_, *SECTIONS = re.split(r"^\[([a-z-]+)\]$", (HERE / "kinds.txt").read_text(encoding="utf-8"), flags=re.MULTILINE)
KINDS = dict(zip(SECTIONS[::2], SECTIONS[1::2], strict=True))


def close(value, wanted):
    return value is not None and abs(Decimal(value) - Decimal(wanted)) <= abs(Decimal(wanted)) * Decimal("1e-9")


def is_right(turns, wanted):
    reading, result = calculate(*turns)
    if wanted == "decline":
        return reading is None
    if wanted in ("none", None):
        return result.value is None and not result.ok
    return bool(reading) and close(result.value, wanted) and value_of(reading.expression) == result.value


def wordings(name):
    rows = map(json.loads, (HERE / name).read_text(encoding="utf-8").splitlines())
    return [([row["say"]] if isinstance(row["say"], str) else row["say"], row["value"]) for row in rows]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_request_is_read_as_meant(kind):
    cases = [line.rsplit(" :: ", 1) for line in KINDS[kind].strip().splitlines()]
    assert [said for said, wanted in cases if not is_right(said.split(" >> "), wanted)] == []


@pytest.mark.parametrize("name", ["wordings.jsonl", "regression.jsonl"])
def test_another_writers_wordings_are_all_read(name):
    assert [turns for turns, wanted in wordings(name) if not is_right(turns, wanted)] == []
