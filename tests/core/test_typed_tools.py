"""Tools with typed arguments, and tools that ask first."""

import json
from datetime import date
from enum import StrEnum
from typing import Annotated, Literal

import pytest
from langchain_core.tools import tool as langchain_tool
from pydantic import BaseModel, Field

from agent import Request, default_tools, tool
from examples.typed_tool import refund
from tests.conftest import NOW
from tests.support.model_server import ModelServer


class Room(StrEnum):
    SINGLE = "single"
    DOUBLE = "double"


@tool(examples=["book a room"])
def book(check_in: date, check_out: date, guests: int = 1, room: Room = Room.SINGLE, breakfast: bool = True) -> list:
    return [check_in, check_out, guests, room, breakfast]


@tool(examples=["where is order 1182"])
def status(order_id: int) -> int:
    return order_id


@tool(examples=["send a note"])
def note(email: str, subject: str) -> list:
    return [email, subject]


def call(typed, message):
    return typed.invoke({"input": message, "request": Request(message, NOW)})


@pytest.fixture
def shop(make_assistant):
    """Makes assistants on one data folder, whose refunds are counted."""

    def shop(settings=None):
        @tool(examples=refund.examples, confirm=True, name="refund")
        def counted(order_id: int, amount: Annotated[float, Field(gt=0)], method: Literal["card", "voucher"] = "card"):
            shop.refunds.append((order_id, amount, method))
            return {"refunded": amount}

        return make_assistant(settings, tools=[*default_tools(), counted])

    shop.refunds = []
    return shop


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("refund $25 on order 4711", (4711, 25, "card")),
        ("give 20 dollars back on 1190 as a voucher", (1190, 20, "voucher")),
        ("order #4711: refund 12.50, by voucher and not card", (4711, 12.5, "voucher")),
        ("can you refund 99 cents on order no. 77?", (77, 0.99, "card")),
        ("订单4711退25元", (4711, 25, "card")),
    ],
)
def test_code_fills_the_arguments_where_it_can_prove_which_is_which(message, arguments):
    assert tuple(call(refund, message).waiting[0].arguments.values()) == arguments


@pytest.mark.parametrize(
    ("typed", "message", "value"),
    [
        (
            book,
            "a double room for 2 guests, 3 June to 9 June, no breakfast",
            ["2026-06-03", "2026-06-09", 2, "double", False],
        ),
        (book, "leaving on 9 June, arriving tomorrow", ["2026-05-13", "2026-06-09", 1, "single", True]),
        (status, "I ordered 2 lamps, where is order 4711?", 4711),
        (note, 'tell ann@example.org "Back at 3"', ["ann@example.org", "Back at 3"]),
    ],
)
def test_dates_choices_flags_and_text_are_filled_too(typed, message, value):
    assert json.loads(call(typed, message).value) == value


@pytest.mark.parametrize(
    ("typed", "message", "asked"),
    [
        (refund, "refund 4711", "order_id"),
        (refund, "refund order 4711", "amount"),
        (refund, "refund orders 4711 and 4712", "order_id"),
        (refund, "refund $5 on order 4711, not by card", "method"),
        (status, "where are my 200 lamps?", "order_id"),
        (status, "where is what I ordered 3 days ago?", "order_id"),
        (book, "a room for 3 June", "check_in"),
    ],
)
def test_it_asks_where_it_would_have_to_guess(typed, message, asked):
    result = call(typed, message)
    assert (result.asks, result.value, result.waiting, result.memo["asked"]) == (True, None, (), asked)


def test_the_reply_completes_the_call_which_runs_once_also_across_a_restart(shop):
    with shop() as before:
        said = [before.ask(message, conversation="c") for message in ("refund order 4711", "0", "25")]
    assert "greater than 0" in said[1].answer and shop.refunds == []
    assert json.loads(said[2].decision.calls[0].input) == {"order_id": 4711, "amount": 25}
    after = shop()
    assert after.confirm(said[2].id).results[0].value == '{"refunded": 25.0}'
    with pytest.raises(ValueError, match="waits for nothing"):
        after.confirm(said[2].id)
    assert after.confirm(after.ask("refund $5 on order 12").id, False).results[0].value is None
    assert shop.refunds == [(4711, 25, "card")]


def test_a_refusal_or_a_question_about_the_action_proposes_nothing(shop):
    assistant = shop()
    for message in ("do NOT refund $5 on order 4711", "did we already refund $5 on order 4711?", "订单4711退了5元了吗"):
        for forced in (None, "refund"):
            turn = assistant.ask(message, tool=forced)
            assert not turn.waiting and not turn.results[0].asks


@pytest.mark.parametrize(("amount", "waits"), [(12, True), (13, False)])
def test_a_model_fills_what_code_cannot_with_values_from_the_conversation_alone(shop, amount, waits):
    reply = json.dumps({"tool": "refund", "input": {"order_id": 4711, "amount": amount}})
    with ModelServer(reply) as server:
        turn = shop(server.settings()).ask("refund order 4711, 2 lamps arrived broken, make it 12")
    assert [action.arguments["amount"] for action in turn.waiting] == [12] * waits
    assert [refusal.detail for refusal in turn.decision.evidence.refusals] == ["amount"] * (not waits)


def test_a_langchain_tool_may_be_typed_and_give_a_model():
    class Stock(BaseModel):
        sku: str
        left: int

    @langchain_tool
    def stock(sku: str, shelf: int = 1) -> Stock:
        """What is left."""
        return Stock(sku=sku, left=7 * shelf)

    result = tool(stock, examples=["stock of AB-12"]).invoke("how many XK-42 are on shelf 3?")
    assert json.loads(result.value) == {"sku": "XK-42", "left": 21} and "**left**: 21" in result.text


def test_a_tool_that_takes_the_message_may_ask_first_too():
    result = tool(lambda message: pytest.fail("it ran"), name="reset", examples=["reset it"], confirm=True).invoke(
        "reset it"
    )
    assert result.waiting[0].arguments == {"message": "reset it"}


def test_an_unknown_option_or_type_is_named():
    with pytest.raises(ValueError, match="timout"):
        tool(examples=["x"], timout=5)

    def tag(labels: list[str]) -> str: ...

    with pytest.raises(ValueError, match="labels"):
        tool(tag, examples=["x"])
