"""A list's numbers as they are printed, and back."""

import re
from functools import cache

ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        strict=True,
    )
)
DIGITS = "〇一二三四五六七八九"
POWERS = {"十": 10, "百": 100, "千": 1000}
CHINESE = f"{DIGITS}零{''.join(POWERS)}"
SPELT = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
]
STEMS = "甲乙丙丁戊己庚辛壬癸"


def numeral(number: int, style: str) -> str:
    """`style` is the first of its series: 1, 01, a, A, i, I, 一, 甲 or ①."""
    if not 0 < number < 1000:
        return str(number)
    match style:
        case "a" | "A":
            return chr(ord(style) + (number - 1) % 26) * ((number + 25) // 26)
        case "i" | "I":
            return _roman(number).upper() if style == "I" else _roman(number)
        case "一":
            return _chinese(number)
        case "甲" if number <= len(STEMS):
            return STEMS[number - 1]
        case "①" if number <= 20:
            return chr(ord(style) + number - 1)
    return f"{number:02}" if style == "01" else str(number)


def counted(written: str) -> int:
    """The number behind 04, iv, four or 四; or 0."""
    if written.isdecimal():
        return int(written)
    if not re.fullmatch(f"[{CHINESE}]+", written):
        return _in_letters().get(written, 0)
    terms = re.findall(f"([{DIGITS[1:]}])([十百千]?)|([十百千])", written)
    return sum((DIGITS.index(digit) if digit else 1) * POWERS.get(power or alone, 1) for digit, power, alone in terms)


@cache
def _in_letters() -> dict[str, int]:
    return {_roman(number): number for number in range(1, 90)} | {word: at for at, word in enumerate(SPELT, 1)}


def _roman(number: int) -> str:
    value = next((value for value in ROMAN if value <= number), 0)
    return ROMAN[value] + _roman(number - value) if value else ""


def _chinese(number: int) -> str:
    hundreds, tens, ones = number // 100, number // 10 % 10, number % 10
    middle = f"{DIGITS[tens]}十" if tens else "零" if hundreds and ones else ""
    written = (f"{DIGITS[hundreds]}百" if hundreds else "") + middle + (DIGITS[ones] if ones else "")
    return written.removeprefix("一") if 10 <= number < 20 else written
