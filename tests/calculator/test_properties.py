"""Random sums against `fractions` and mpmath, and random words against the promise of a readable answer."""

import math
import operator
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from agent.tools.calculator import numbers_in, operands
from agent.tools.calculator.reading.vocabulary import vocabulary
from tests.support.sums import calculate, value_of

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
SPELLINGS = {
    "+": ["+", " plus ", "加", "＋"],
    "-": [" - ", " minus ", "减去", " − "],
    "*": ["*", " times ", "乘以", "×", " x "],
    "/": [" / ", " divided by ", "除以", "÷"],
}
ENGLISH = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)

figures = st.one_of(st.integers(0, 99), st.integers(0, 10**30), st.decimals(0, 10**4, places=3)).map(str)


def agrees(value, true):
    """Exact where whole, else right to 12 significant digits."""
    if isinstance(true, Fraction):
        return Fraction(value) == true if true.denominator == 1 else abs(Fraction(value) / true - 1) < 5.01e-12
    return abs(mpmath.mpf(value) - true) <= abs(true) * 5.01e-12 + mpmath.mpf(10) ** -250


@st.composite
def rational_sums(draw, depth=2):
    """A sum as someone might word it, and its value by the usual precedence."""
    text, terms = "", []
    for index in range(draw(st.integers(2, 4))):
        if depth and draw(st.integers(0, 4)) == 0:
            inner, value = draw(rational_sums(depth - 1))
            written = f"({inner})"
        else:
            value = Fraction(written := draw(figures))
        if draw(st.integers(0, 6)) == 0:
            power = draw(st.integers(1, 3))
            written, value = f"{written}^{power}", value**power
        if draw(st.integers(0, 6)) == 0:
            written, value = f"-{written}", -value
        sign = draw(st.sampled_from("+-*/")) if index else "+"
        assume(sign != "/" or value)
        text += (draw(st.sampled_from(SPELLINGS[sign])) if index else "") + written
        terms.append(OPERATORS[sign](0 if sign in "+-" else terms.pop(), value))
    return text, sum(terms)


@st.composite
def real_sums(draw, depth=3):
    """An expression, and its value at mpmath's current precision."""
    if not depth or draw(st.integers(0, 4)) == 0:
        text = draw(st.sampled_from(["pi", "e"]) | st.decimals(0, 50, places=2).map(str))
        return text, +getattr(mpmath, text) if text.isalpha() else mpmath.mpf(text)
    text, value = draw(real_sums(depth - 1))
    name = draw(st.sampled_from([*OPERATORS, "sqrt", "ln", "exp", "sin", "cos", "tan", "atan", "tanh", "^"]))
    if name.isalpha():
        assume(abs(value) < 100 and (value > 1e-50 or name not in ("sqrt", "ln")))
        assume(name != "tan" or abs(mpmath.cos(value)) > 1e-50)
        return f"{name}({text})", getattr(mpmath, name)(value)
    other_text, other = draw(real_sums(depth - 1))
    assume(name != "/" or abs(other) > 1e-50)
    assume(name != "^" or (1e-5 < value < 1e5 and abs(other) < 20))
    return f"({text}){name}({other_text})", OPERATORS.get(name, operator.pow)(value, other)


@st.composite
def textbook_phrases(draw, depth=3):
    """A phrase in which every operation names its result, as in 6与2的差乘以3的积, and its value."""
    if not depth or draw(st.integers(0, 3)) == 0:
        value = draw(st.integers(1, 30))
        return str(value), Fraction(value)
    text, value = draw(textbook_phrases(depth - 1))
    sign = draw(st.sampled_from([*OPERATORS, "平方", "3倍"]))
    if sign not in OPERATORS:
        return f"{text}的{sign}", value * (value if sign == "平方" else 3)
    other_text, other = draw(textbook_phrases(depth - 1))
    assume(sign != "/" or other)
    joint = draw(st.sampled_from(["与", SPELLINGS[sign][2]]))
    return f"{text}{joint}{other_text}的{'和差积商'['+-*/'.index(sign)]}", OPERATORS[sign](value, other)


def in_english(number):
    names = ENGLISH.split()
    for size, scale in ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = number % size
            tail = f" {'and ' * (rest < 100)}{in_english(rest)}" if rest else ""
            return f"{in_english(number // size)} {scale}{tail}"
    return names[number] if number < 20 else names[18 + number // 10] + f"-{names[number % 10]}" * bool(number % 10)


def in_chinese(number):
    for size, scale in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= size:
            rest = number % size
            tail = "零" * (rest < size // 10) + in_chinese(rest) if rest else ""
            return in_chinese(number // size) + scale + tail
    return "零一二三四五六七八九"[number]


@given(rational_sums())
def test_a_rational_sum_has_the_value_that_fractions_gives(case):
    text, true = case
    reading, result = calculate(f"{text} =")
    assert agrees(result.value, true)
    assert value_of(reading.expression) == result.value


@given(textbook_phrases())
def test_a_chinese_textbook_phrase_nests_as_its_words_say(case):
    text, true = case
    assert agrees(calculate(f"{text}加0是多少")[1].value, true)


@given(st.data())
def test_a_real_sum_is_right_to_every_digit_shown(data):
    with mpmath.workdps(400):
        text, true = data.draw(real_sums())
        assert agrees(value_of(text), true)


@pytest.mark.parametrize(("spell", "plus_one"), [(in_english, " plus one"), (in_chinese, "加一")])
@given(digits=st.text("00012789", min_size=1, max_size=12))
def test_a_number_in_words_is_that_number(spell, plus_one, digits):
    words = spell(int(digits))
    assert calculate(words + plus_one)[1].value == str(int(digits) + 1)
    assert int(digits) in numbers_in(words)


@given(st.integers(0, 10**40), st.integers(2, 40), st.integers(0, 300), st.integers(0, 300))
def test_whole_results_are_exact_at_any_size(base, degree, n, k):
    assert value_of(f"root({Decimal(base**degree)}, {degree})") == str(base)
    assert value_of(f"comb({n}, {k}) + {n}!") == str(math.comb(n, k) + math.factorial(n))


@st.composite
def by_the_rules(draw, table="questions", depth=3):
    """Words that follow a random path through the grammar's own patterns."""
    words = vocabulary()
    state, said = words.operators.get(table) or words.tables[table], []
    while ways := [*sorted(state.words), *range(len(state.holes)), *[None] * bool(state.meanings)]:
        way = draw(st.sampled_from(ways))
        if way is None:
            break
        if isinstance(way, str):
            said.append(way)
            state = state.after(way)
        else:
            _, kind, state = state.holes[way]
            said.append(draw(holes(kind, depth - 1)))
    return " ".join(said)


def holes(kind, depth):
    numbers = st.sampled_from(["0", "1", "2", "7", "0.5", "3/4", "15%", "1e9", "1e9999", "-3", "five", "三", "九点五"])
    units = st.sampled_from(["km", "ft", "oz", "cup", "degrees", "celsius", "斤", "dollars", "元", "rad"])
    if kind in ("unit", "label", "currency"):
        return units
    if kind == "quantity":
        return st.tuples(numbers, units).map(" ".join)
    if kind in ("list", "items"):
        return st.lists(numbers, min_size=2, max_size=3).map(" and ".join)
    kind = "phrase" if kind == "named" else kind
    if kind in ("unbracketed", "loose", "anywhere", "unitless"):
        return st.just("")
    if depth <= 0 or kind not in vocabulary().operators:
        return st.just("third") if kind == "ordinal" else numbers
    operated = st.tuples(numbers, by_the_rules(kind, depth)).map(" ".join)
    return st.one_of(numbers, by_the_rules("operands", depth), operated)


messages = st.deferred(
    lambda: st.one_of(
        by_the_rules(),
        holes("sum", 3),
        st.tuples(holes("sum", 2), by_the_rules("steps")).map(" then ".join),
        by_the_rules("follow-ups"),
        st.lists(st.sampled_from(sorted(vocabulary().known)) | figures, max_size=6).map(" ".join),
        st.text("0129.,e+-*/^%!()√²½° x两十万点分之", max_size=12),
        st.text(max_size=20),
    )
)


@settings(max_examples=250)
@given(st.sampled_from(["hello", "10/3=", "5 km in feet", "20% of 50", "celsius to kelvin"]), messages)
def test_any_message_gets_an_answer_that_its_expression_gives_too(earlier, message):
    reading, result = calculate(earlier, message)
    assert result.text
    assert result.ok or result.value is None
    if reading and result.value:
        assert value_of(reading.expression) == result.value
        assert operands(reading.expression) is not None
    assert all(number >= 0 for number in numbers_in(message))
