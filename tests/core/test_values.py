"""Values travel between tools, and what is not proved is offered."""

from uuid import uuid4

import pytest

from agent import Reading, default_tools, tool
from agent.cli import main
from agent.contract import Offer
from agent.language.values import values_in

POLICY = """# Allowances

## Mileage
The mileage rate for your own car is 57.5 cents (USD) per mile.

## Claims
Expense claims must be submitted within 14 calendar days of your return.

## Phone
The phone stipend is $13.37 per month.

## Hotels
The hotel allowance is $165 per night.

## Ferries
The ferry allowance is $30 per day for the first 3 days, and $20 per day after that.

## 伙食
出差伙食补助为 80 元/人/天。
"""


@pytest.fixture(scope="module")
def talk(shared_assistant, tmp_path_factory):
    (policy := tmp_path_factory.mktemp("files") / "allowances.md").write_text(POLICY, encoding="utf-8")
    shared_assistant.knowledge.add(policy)

    def talk(said, user="local"):
        context = {"conversation": uuid4().hex, "timezone": "Europe/Berlin", "user": user}
        return [shared_assistant.ask(message, **context) for message in said.split(" >> ")][-1]

    return talk


def exact(turn):
    return [result.value for result in turn.results if result.tool in ("calculator", "time") and result.value]


def offered(talk, turn):
    return [value for result in turn.results for message in result.suggestions for value in exact(talk(message))]


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("what's the mileage rate? >> what do I get for 230 miles?", "132.25"),
        ("what's the mileage rate? >> what do I get for 230 miles? >> add $18 parking on top", "150.25"),
        ("how long do I have to submit a claim? >> when is that if she got back on 3 March 2027?", "2027-03-17"),
        ("how much is the phone stipend? >> what's that per year?", "160.44"),
        ("出差伙食补助是多少 >> 3个人4天一共多少", "960"),
        ("how many days until Christmas >> what's 10% of that?", "22.7"),
        ("45*12 >> 13*7 >> what's the difference between those two?", "449"),
        ("45*12 >> 13*7 >> 两个差多少", "449"),
        ("45*12 >> sorry, plus not times", "57"),
        ("time in Tokyo >> how many hours ahead of me is that?", "7"),
        ("春节是哪天 >> 星期几", "2027-02-06"),
        ("split it between 3 people >> sorry, 2 people >> 90", "45"),
    ],
)
def test_that_means_the_last_result_whichever_tool_gave_it(talk, said, value):
    assert exact(talk(said)) == [value]


@pytest.mark.parametrize(
    ("message", "expression", "total"),
    [
        ("What is the hotel allowance for 4 nights?", "165*4", "660"),
        ("what's the mileage rate, and what do I get for 230 miles?", "0.575*230", "132.25"),
        ("出差三天的伙食补助是多少", "80*3", "240"),
    ],
)
def test_a_quoted_rate_feeds_the_calculator_in_the_same_message(talk, message, expression, total):
    turn = talk(message)
    quote, worked = turn.results
    assert (quote.tool, turn.decision.calls[1].input, worked.value) == ("rag", expression, total)
    assert [value.origin for value in worked.taken] == ["allowances.md"]


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("what is the ferry allowance? >> what do I get for 2 days?", "60"),
        ("what is the hotel allowance? >> mine is $180 a night for 3 nights, how much do I pay myself?", "45"),
        ("45*12 >> 13*7 >> how much more is that?", "449"),
        ("it says up to 60% off and the lamp was 150, what does it cost now?", "60"),
        ("12*15 >> sorry I meant 14", "168"),
        ("90 with 20% off >> sorry, it was 50", "40"),
    ],
)
def test_a_likely_reading_is_offered_and_gets_no_value(talk, said, meant):
    turn = talk(said)
    assert exact(turn) == []
    assert meant in offered(talk, turn)


@pytest.mark.parametrize(
    "said",
    [
        "There are 6 crates. Each has 9 red apples and 4 green apples. How many green apples are there altogether?",
        "Nadia found 37 acorns. Her cousin gave her 26 more. How many acorns does Nadia have now?",
        "I'm on 90,000 and put in 6%. what do they add a year",
        "don't work out 15% of 240, just help me ask",
        "we printed 2,300 A3 sheets in May, what will they bill us for those?",
        "what day is 13 July 2025? >> Somebody left a coat here a while ago. How long do we keep things?",
        "别算240的15%了",
        "I drove 286 km and the toll was 95, what's the total?",
        "I worked 7, 8 and 6 hours at $20 an hour, what am I owed?",
        "what's the percent change from 2023 to 2024",
        "How was business in 2025? >> what's 10% of that?",
        "45*12 >> what time is it in Xyzzyville >> what's 10% of that?",
        "split it between 3 people >> sorry, 2 people",
        "(400-350)*4 >> 午餐补贴加交通补贴，按6天算一共多少",
        "how many days until Christmas >> what about a four-door car, what would that come to",
        "What is the hotel allowance for 2 weeks?",
        "what is the hotel allowance? >> and what's parking for 3 nights?",
        "coffee at 1:16 and I have 22g of beans, how many grams of water",
    ],
)
def test_what_is_not_proved_gets_no_value(talk, said):
    assert exact(talk(said)) == []


@pytest.mark.parametrize("message", ["What does clause 2.2 say?", "what is in Article 5?", "第3条规定的是多少"])
def test_a_number_that_names_something_is_offered_in_no_sum(talk, message):
    turn = talk(f"how long do I have to submit a claim? >> {message}")
    assert exact(turn) == offered(talk, turn) == []


def test_a_meeting_that_is_not_wanted_makes_no_file(talk):
    assert [(r.tool, r.files) for r in talk("I no longer need the call on Friday at 10").results] == [("llm", ())]


@pytest.mark.parametrize(
    ("message", "wanted"),
    [("I want to cancel", "cancel"), ("I don't want to cancel", "llm"), ("I don't need this any more", "cancel")],
)
def test_a_refusal_goes_to_a_tool_only_if_its_examples_are_refusals_too(make_assistant, message, wanted):
    examples = ["I want to cancel", "cancel my subscription", "please cancel my plan", "I don't need this any more"]
    cancel = tool(lambda message: "Cancelled.", name="cancel", examples=examples)
    assert [call.tool for call in make_assistant(tools=[*default_tools(), cancel]).route(message).calls] == [wanted]


def test_an_offer_that_its_tool_cannot_prove_is_not_made(make_assistant):
    def parse(request):
        return Reading("a roll") if request.text == "roll 2d6" else None

    def suggest(request):
        return [Offer("roll something", 0.9), Offer("roll 2d6", 0.5)]

    dice = tool(lambda message: "7", name="dice", parse=parse, suggest=suggest)
    assistant = make_assistant(tools=[*default_tools(), dice])
    assert assistant.ask("Tell me about chance").results[0].suggestions == ("roll 2d6",)
    assert [assistant.ask(m, conversation="c").results[0].value for m in ("roll 2d6", "double that")] == ["7", "14"]


def test_the_command_prints_each_offer_on_a_line(capsys):
    main(["ask", "it says up to 60% off and the lamp was 150, what does it cost now?"])
    assert "Did you mean: 150 * (1 - 60%)" in capsys.readouterr().out.splitlines()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("We pay 42p a mile.", [("21/50", "GBP", ("mi",))]),
        ("It costs $90 per person per night.", [("90", "USD", ("person", "day"))]),
        ("Item: hotel; Rate per night: 120", [("120", "", ("day",))]),
        ("城市: 成都; 住宿费（元/晚）: 360", [("360", "", ("day",))]),
        ("Send it within fourteen (14) calendar days.", [("14", "day", ())]),
        ("第十七条 应当在5个工作日内提出，并于30日内办结。", [("5", "workday", ()), ("30", "day", ())]),
        ("From 1 March 2026 it is cut by 15%.", [("2026-03-01", "", ()), ("15", "%", ())]),
        ("3. See section 4. In 2025 the fee was 1.250 €.", []),
    ],
)
def test_a_quote_carries_its_quantities_however_they_are_written(text, wanted):
    assert [(value.value, value.unit, value.per) for value in values_in(text, "file")] == wanted
