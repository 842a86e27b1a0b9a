"""What a PDF shows beside its letters: lines through them, tick boxes, and the values of a form's fields."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from knowledge.reading.glyphs import symbol
from knowledge.reading.sections import TICKED, UNTICKED

Word = dict[str, Any]
"""As pdfplumber gives words, characters and shapes: `x0`, `x1`, `top`, `bottom` and more."""
STRUCK = "\u2060"
"""Holds the place of a letter that is struck out, which would otherwise leave a gap as between columns."""
BOX_SIDES = (6, 18)
PUSH_BUTTON, PASSWORD, HIDDEN = 1 << 16, 1 << 13, 2


def holds(box: Sequence[float], word: Word) -> bool:
    left, top, right, bottom = box
    return bool(left <= (word["x0"] + word["x1"]) / 2 <= right and top <= (word["top"] + word["bottom"]) / 2 <= bottom)


def characters(page: Any, notes: Sequence[Word]) -> list[Word]:
    """Each once, since a letter is drawn twice to look bold."""
    strokes = [shape for shape in (*page.lines, *page.rects) if shape["height"] < 2 and shape["width"] > 3]
    strokes += [
        stroke for note in notes if _name(note["data"].get("Subtype")) == "StrikeOut" for stroke in _strokes(page, note)
    ]
    by_height, drawn, kept = defaultdict(list), defaultdict[tuple[str, int], list[Word]](list), []
    for stroke in strokes:
        by_height[round((stroke["top"] + stroke["bottom"]) / 2)].append(stroke)
    for each in page.chars:
        text, slot = each["text"], int(each["x0"] // 4)
        near = (other for at in (slot - 1, slot, slot + 1) for other in drawn.get((text, at), ()))
        if any(
            abs(o["top"] - each["top"]) < each["height"] / 5 and abs(o["x0"] - each["x0"]) < each["width"] / 2.5
            for o in near
        ):
            continue
        drawn[text, slot] = [*drawn[text, slot][-7:], each]
        if by_height and _is_struck(each, by_height):
            kept.append(each | {"text": STRUCK})
        else:
            sign = len(text) == 1 and symbol(text, str(each["fontname"]))
            kept.append(each | {"text": sign} if sign else each)
    return kept


def _is_struck(character: Word, by_height: dict[int, list[Word]]) -> bool:
    """Measured from the baseline, since a letter's box depends on what its font says of its descent."""
    height, middle = character["height"], (character["x0"] + character["x1"]) / 2
    baseline = character["bottom"] - min(max(character["matrix"][5] - character["y0"], 0), height / 2)
    heights = range(round(baseline - 0.48 * height), round(baseline - 0.17 * height) + 1)
    return any(stroke["x0"] < middle < stroke["x1"] for at in heights for stroke in by_height.get(at, ()))


def _strokes(page: Any, note: Word) -> Iterator[Word]:
    """An annotation's line through each of the lines that it covers."""
    points = note["data"].get("QuadPoints") or []
    for at in range(0, len(points) - 7, 8):
        across, down = points[at : at + 8 : 2], points[at + 1 : at + 8 : 2]
        middle = page.height - sum(down) / 4
        yield {"x0": min(across), "x1": max(across), "top": middle, "bottom": middle}
    if not points:
        yield note


def with_values(words: list[Word], page: Any, notes: Sequence[Word]) -> list[Word]:
    """The words with each field's value, and each drawn tick box, beside its label."""
    for field in (*filter(None, map(_field, notes)), *_drawn_boxes(page, words)):
        middle = (field["top"] + field["bottom"]) / 2
        beside = [word for word in words if word["top"] - 4 < middle < word["bottom"] + 4]
        after = [word for word in beside if -2 < word["x0"] - field["x1"] < 20 and field["text"] in (TICKED, UNTICKED)]
        before = [word for word in beside if word["x0"] < field["x0"]]
        above = [
            w for w in words if 0 <= field["top"] + 3 - w["bottom"] < 20 and field["x0"] - 9 < w["x0"] < field["x1"]
        ]
        if after:
            label = min(after, key=lambda word: word["x0"])
            words.insert(words.index(label), _like(label, field["text"], label["x0"] - 2, label["x0"] - 1))
        elif before or above:
            label = max(before or above, key=lambda word: (round(word["bottom"] / 4) * (not before), word["x1"]))
            is_in_cell = before and page.rects and field["x0"] > label["x1"]
            value = _like(
                label, field["text"], field["x0"] if is_in_cell else label["x1"] + 1, max(field["x1"], label["x1"] + 2)
            )
            words.insert(words.index(label) + 1, value | {"is_value": True})
        elif field.get("name") is not None:
            text = f"{field['name']}: {field['text']}" if field["name"] else field["text"]
            words.append(field | {"text": text, "chars": [{"size": 10, "fontname": ""}]})
    return words


def _like(label: Word, text: str, left: float, right: float) -> Word:
    return label | {"text": text, "x0": left, "x1": right}


def _field(note: Word) -> Word | None:
    from pdfminer.pdftypes import resolve1

    own = note["data"]
    given = {**(resolve1(own.get("Parent")) or {}), **own}
    flags, kind = resolve1(given.get("Ff")) or 0, _name(given.get("FT"))
    if flags & (PUSH_BUTTON | PASSWORD) or (own.get("F") or 0) & HIDDEN:
        return None
    if kind == "Btn":
        text = UNTICKED if _name(own.get("AS") or given.get("V")) in ("", "Off") else TICKED
    elif kind in ("Tx", "Ch"):
        chosen, options = resolve1(given.get("V")), resolve1(given.get("Opt")) or ()
        names = {_name(pair[0]): _name(pair[-1]) for pair in map(resolve1, options) if isinstance(pair, list)}
        text = ", ".join(names.get(name, name) for name in map(_name, chosen if isinstance(chosen, list) else [chosen]))
    else:
        text = _name(own.get("Contents")) if _name(own.get("Subtype")) == "FreeText" else ""
    name = _name(given.get("TU") or given.get("T")) if kind else ""
    return note | {"text": " ".join(text.split()), "name": name} if text.strip() else None


def _name(value: Any) -> str:
    """A PDF's name or string, as text."""
    from pdfminer.pdftypes import resolve1
    from pdfminer.utils import decode_text

    value = getattr(resolve1(value), "name", resolve1(value))
    return decode_text(value) if isinstance(value, bytes) else value if isinstance(value, str) else ""


def _drawn_boxes(page: Any, words: list[Word]) -> Iterator[Word]:
    """Small squares. One with a stroke or a cross inside is ticked; a filled one with none is a bullet or a key."""
    small = [s for s in (*page.rects, *page.curves, *page.lines) if max(s["width"], s["height"]) <= BOX_SIDES[1]]
    squares = [s for s in small if s["width"] >= BOX_SIDES[0] and abs(s["width"] - s["height"]) < 0.8 and _is_square(s)]
    seen: list[Sequence[float]] = []
    for square in sorted(squares, key=lambda shape: -shape["width"]) if len(small) < 1000 else ():
        box = (square["x0"], square["top"], square["x1"], square["bottom"])
        if any(holds(other, square) for other in seen):
            continue
        seen.append(box)
        letters = [word for word in words if holds(box, word)]
        if any(word["text"] not in ("x", "X", "✓", "✔", "✗", "×", "√") for word in letters):
            continue
        inside = [s for s in small if holds(box, s) and s not in squares and min(s["width"], s["height"]) > 2]
        is_empty = any(holds(box, s) and (not s["fill"] or _is_white(s["non_stroking_color"])) for s in squares)
        if inside or letters or is_empty:
            words[:] = [word for word in words if word not in letters]
            yield square | {"text": TICKED if inside or letters else UNTICKED}


def _is_square(shape: Word) -> bool:
    """Its corners may be rounded. A circle has no point near its box's corner, and a tick has too few."""
    corners = [(shape[x], shape[y]) for x in ("x0", "x1") for y in ("top", "bottom")]
    return all(any(abs(x - a) + abs(y - b) < shape["width"] / 3 for a, b in shape["pts"]) for x, y in corners)


def _is_white(colour: Any) -> bool:
    return isinstance(colour, tuple) and len(colour) < 4 and all(isinstance(c, int | float) and c > 0.9 for c in colour)
