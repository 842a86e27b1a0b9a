"""Characters that files hold in place of those that a reader sees."""

import re
import unicodedata
from functools import cache

# Unicode gives the Kangxi radicals their characters, but not those of the supplement.
SUPPLEMENT = (
    "⺟母⺠民⺩王⺼月⺝月⻁虎⻄西⻅见⻆角⻉贝⻊足⻋车⻑長⻒長⻓长⻔门⻗雨⻘青⻙韦"
    "⻚页⻛风⻜飞⻝食⻡首⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻬齐⻮齿⻰龙⻳龟"
)
SYMBOL_FONTS = {
    "wingdings 2": {"☐": "\xa3\x2a\x30", "☒": "\x51\x52\x53\x54", "✓": "\x50", "✗": "\x4f"},
    "wingdings": {"☐": "\x6f\x70\x71\x72\xa8", "☒": "\x78\xfd\xfe", "✓": "\xfc", "✗": "\xfb"},
    "zapfdingbats": {"☐": "\x6f\x70\x71\x72❏❐❑❒", "✓": "\x33\x34", "✗": "\x35\x36\x37\x38"},
}
"""By each font's own codes."""
STRUCK = re.compile(r"(?:.\u0336)+ ?")
ODD = re.compile(r"[\u2e80-\u2fdf\uf900-\ufb06]")


def as_seen(text: str) -> str:
    """Radicals and ligatures as their letters, and without what is struck out letter by letter."""
    if text.isascii():
        return text
    text = STRUCK.sub("", text) if "\u0336" in text else text
    return ODD.sub(lambda odd: _radicals().get(odd[0]) or unicodedata.normalize("NFKC", odd[0]), text)


def symbol(character: str, font: str) -> str | None:
    """The box or tick that a symbol font draws for a character, if it does. Word moves its codes up by F000."""
    plain = chr(ord(character) - 0xF000) if "\uf000" <= character <= "\uf0ff" else character
    return next((sign for sign, codes in _signs(font).items() if plain in codes), None)


@cache
def _signs(font: str) -> dict[str, str]:
    squeezed = re.sub(r"[\s-]", "", font.lower())
    return next((signs for name, signs in SYMBOL_FONTS.items() if name.replace(" ", "") in squeezed), {})


@cache
def _radicals() -> dict[str, str]:
    return dict(zip(SUPPLEMENT[::2], SUPPLEMENT[1::2], strict=True))
