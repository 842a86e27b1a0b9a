"""What the user reads, what programs get, and what is refused."""

import subprocess
import sys
from pathlib import Path

import pytest

from agent.contract import Request
from agent.language.units import units
from agent.tools import calculator
from tests.support.sums import calculate, value_of


@pytest.mark.parametrize(
    ("message", "expression"),
    [
        ("what's 19 times 21?", "19*21"),
        ("12% of 350", "12/100*350"),
        ("60 plus 5%", "60*(1+5/100)"),
        ("两百打八五折", "200*85/100"),
        ("6与2的差的平方", "(6-2)^2"),
        ("5 foot 9 in cm", "5 ft + 9 in to cm"),
        ("cube root of 64", "cbrt(64)"),
    ],
)
def test_the_panel_shows_a_compact_expression(message, expression):
    assert calculate(message)[0].expression == expression


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("19*21", "`19*21` = **399**"),
        ("十九乘二十一", "计算：`19*21` = **399**"),
        ("1/3 + 1/4", "`1/3+1/4` = 7/12 ≈ **0.583333333333**"),
        ("9 is what percent of 36", "`9/36*100` = **25%**"),
        ("exp(100)", "`exp(100)` ≈ **2.68811714182e43**"),
        ("round(pi, 15)", "`round(pi, 15)` = **3.141592653589793**"),
        ("2 km in m", "`2 km` = **2000 m**"),
        ("177.8 cm in feet and inches", "`177.8 cm` ≈ **5.83333333333 ft** = 5 ft 10 in"),
        ("2 km in metres and centimetres", "`2 km` = **2000 m** = 200000 cm"),
        ("fahrenheit to celsius", "`°C = (°F − 32) × 5/9`"),
        ("kelvin to fahrenheit", "`°F = K × 9/5 − 459.67`"),
        ("6*7=42", "Yes: `6*7` = **42**"),
        ("is 6*7 equal to 43?", "No: `6*7` = **42**"),
    ],
)
def test_an_answer_shows_how_the_request_was_read(message, text):
    assert calculate(message)[1].text == text


@pytest.mark.parametrize(
    ("message", "convention"),
    [
        ("3 cups in ml", "US measures"),
        ("log 1000", "base 10"),
        ("sin 30", "in radians. In degrees, the result = 0.5"),
        ("6/2(1+2)", "left to right"),
        ("negative 4 squared", "part of the base"),
        ("standard deviation of 2, 4 and 6", "sample"),
        ("五斤合多少克", "1 斤 = 500 克"),
        ("4除20的商", "按课本理解"),
        ("20除4", "按口语理解"),
    ],
)
def test_an_answer_names_the_convention_that_it_took(message, convention):
    assert convention in calculate(message)[1].text


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("10^25+1", "1" + "0" * 24 + "1"),
        ("10^9999", "1" + "0" * 9999),
        ("2/3", "0.666666666667"),
        ("1e-15*3", "0.000000000000003"),
        ("sqrt(2)*sqrt(8)", "4"),
        ("sin(pi)", "0"),
        ("1-cos(1e-20)", "0." + "0" * 40 + "5"),
        ("(-8)^(1/3)", "-2"),
        ("(1+0.05/365)^3650", "1.64866481377"),
        ("(" * 50 + "1+1" + ")" * 50, "2"),
    ],
    ids=lambda text: text[:20],
)
def test_a_value_is_plain_digits_exact_where_whole(expression, value):
    assert value_of(expression) == value


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("7/(2-2)", "Division by zero"),
        ("七除以零", "除数不能为零"),
        ("sqrt(-9)", "not a real number"),
        ("ln(0)", "above zero"),
        ("tan 90 degrees", "undefined at this angle"),
        ("acos(3)", "from -1 to 1"),
        ("1.5!", "whole numbers"),
        ("salary * rate / bonus", "`bonus`"),
        ("<b>1</b> + 1", "`<b`"),
        ("open('notes.txt').read()", "could not read"),
        ("45 times", "missing after `times`"),
        ("2*(5+1", "never closed"),
        ("2*5)", "never opened"),
        ("1.234,5*2", "from `,5*2` on"),
        ("solve 4x + 1 = 9", "equations"),
        ("halve that", "no result in the last turn"),
        ("help me with a calculation", "nothing to calculate"),
        ("1999", "nothing to calculate"),
        ("2026-03-08", "looks like a date"),
        ("50 euros in yen", "no exchange rates"),
        ("3 kg in miles", "different things"),
        ("2 cups of flour in grams", "density"),
        ("60 mph * 30 minutes", "both"),
        ("sin(30°) + 10°", "both"),
        ("-300 celsius in kelvin", "absolute zero"),
        ("8**8**8**8", "10,000 digits"),
        ("99999999!", "10,000 digits"),
        ("1e999999999 + 1", "10,000 digits"),
        ("1.5^1e9", "10,000 digits"),
        ("+".join(["sin(pi*1e300)"] * 100), "precisely enough"),
        ("(" * 10_000 + "1" + ")" * 10_000, "50 levels"),
        ("2^" * 200 + "2", "50 levels"),
        ("1+" * 5_000 + "1", "1,000 words"),
        ("2" + " then times that" * 100, "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_a_request_with_no_value_is_told_the_cause(message, cause):
    result = calculate(message)[1]
    assert (result.ok, result.value) == (False, None)
    assert cause in result.text


def test_a_look_alike_is_calculated_for_a_user_who_picks_the_calculator():
    assert calculate("24/7")[1].value is None
    assert calculate("24/7", forced=True)[1].value == "3.42857142857"


def test_a_follow_up_builds_on_the_exact_result_and_not_the_rounded_one():
    reading, result = calculate("sqrt(2)", "now square it")
    assert (reading.follows, result.value) == (True, "2")


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        (["60+4 then square root"], "8"),
        (["2000的6%是多少", "9%呢"], "180"),
        (["600的15%是多少", "那800的呢"], "120"),
        (["square root of 196", "and of 625?"], "25"),
        (["60+4 then cube root"], "4"),
        (["5 km in feet", "ans"], None),
        (["5 km in feet", "this total"], None),
        (["celsius to kelvin", "times 2"], None),
    ],
)
def test_a_terse_step_goes_on_from_the_sum_before_it_or_gives_no_value(turns, value):
    assert calculate(*turns)[1].value == value


def test_every_unit_converts_to_its_kind_by_the_symbol_that_is_shown():
    first = {}
    for symbol, unit in units().items():
        target = first.setdefault(unit.kind, symbol)
        if unit.kind != "money":
            assert value_of(f"((500 {symbol} to {target}) {target} to {symbol})") == "500", symbol


@pytest.mark.parametrize(
    ("text", "given", "not_given"),
    [
        ("I bought 14 boxes at $2.50 each", ["14", "2.5"], ["35", "100"]),
        ("two hundred and six apples", ["206"], ["2", "200"]),
        ("tip 15% on half of it", ["15", "100", "0.15", "2", "0.5"], ["7.5"]),
        ("three dozen eggs", ["3", "12", "36"], ["1"]),
        ("三分之二的人买了一万二的东西，打八折", ["3", "2", "12000", "0.8"], ["9600"]),
        ("帮我算一下", [], ["1"]),
    ],
)
def test_a_model_may_use_the_numbers_that_a_message_gives(text, given, not_given):
    numbers = {f"{float(number):g}" for number in calculator.numbers_in(text)}
    assert numbers >= set(given)
    assert numbers.isdisjoint(not_given)


def test_the_guard_sees_every_number_in_a_models_expression():
    assert calculator.operands("(14*2.5 - 3) + 10%") == [14, 2.5, 3, 10]
    assert calculator.operands("the answer is probably 35") is None
    assert calculator.operands("1e99999+1") is None


async def test_a_models_expression_is_evaluated_for_a_message_that_the_grammar_cannot_read():
    request = Request("I bought 14 boxes at $2.50 each")
    result = await calculator.tool().ainvoke({"input": "14*2.50", "request": request})
    assert (result.value, result.text) == ("35", "`14*2.5` = **35**")


def test_importing_the_calculator_loads_none_of_its_libraries():
    program = "import sys, agent.tools.calculator; print({'pint', 'numexpr', 'mpmath'} & set(sys.modules))"
    ran = subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert ran.stdout.strip() == "set()"
