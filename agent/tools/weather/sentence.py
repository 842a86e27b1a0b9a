"""What the pieces of a message say: its topic, its places, and the times that could not be read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agent.language import places
from agent.text import HAN
from agent.tools.weather.pieces import WeatherPiece, cut, has_verb

TOPICS = ("clothes", "snow", "rain", "sun", "wind", "humidity", "temperature", "general")
"""Of several in one message, the first leads the answer."""
PLACES = {"city", "region", "country"}
SKIPPED = {"plain", "time", "present"}
"""What may stand between a Chinese name and the word for weather, as in 稻城明天的天气."""
LONGEST_NAME = 40
WELL_KNOWN = 300_000


@dataclass(frozen=True)
class WeatherSentence:
    """A message, cut into pieces."""

    text: str
    pieces: list[WeatherPiece]

    @classmethod
    def of(cls, text: str) -> "WeatherSentence":
        return cls(text, cut(text))

    @property
    def kinds(self) -> set[str]:
        return {piece.kind for piece in self.pieces}

    def said(self, *kinds: str) -> tuple[str, ...]:
        return tuple(self.text[piece.start : piece.end] for piece in self.pieces if piece.kind in kinds)

    @property
    def topic(self) -> str | None:
        return next((topic for topic in TOPICS if self.kinds & {topic, f"loose_{topic}"}), None)

    @property
    def unread_times(self) -> tuple[str, ...]:
        """Words that bear on the day, and that could not be read."""
        beside_a_day = any({first.kind, second.kind} == {"relative", "time"} for first, second in pairwise(self.pieces))
        return self.said("vague", "relative" if beside_a_day else "", "" if "time" in self.kinds else "occasion")

    @property
    def places(self) -> tuple[str, ...]:
        """Known places by their full labels, and as written whatever else seems to be a name."""
        return tuple(dict.fromkeys(self._names()))

    def _names(self) -> Iterator[str]:
        index = 0
        while index < len(self.pieces):
            piece = self.pieces[index]
            if index + 1 < len(self.pieces) and self._is_one_place(index):
                index += 1
                yield self.text[piece.start : self.pieces[index].end]
            elif piece.place and not self._is_outshone(index):
                yield piece.place.label("en")
            elif piece.kind == "unknown" and self._is_name(index, alone=not self.kinds & PLACES):
                yield self.text[piece.start : piece.end]
            index += 1

    def _is_outshone(self, index: int) -> bool:
        """In lower case, and with no "in" before it, a name may be just a word: "how's it shaping up in Porto"."""
        piece, before = self.pieces[index], self.pieces[index - 1]
        is_led = before.kind in ("lead", "weak_lead", "follow") or self.text[before.start : before.end] == "or"
        if (index and is_led) or not self.text[piece.start].islower():
            return False
        is_small = piece.place is not None and piece.place.population < WELL_KNOWN
        return any(name[0].isupper() for name in self.said(*PLACES)) or (is_small and "free" in self.kinds)

    def _is_one_place(self, index: int) -> bool:
        """A name with its area, which the offline data did not know together: not to be taken for either alone."""
        first, second = self.pieces[index : index + 2]
        gap = self.text[first.end : second.start].strip()
        if gap not in ("", ",") or not {first.kind, second.kind} <= PLACES | {"unknown"}:
            return False
        is_chinese = bool(HAN.match(self.text, first.start))
        if first.place and second.place:
            town, area = (second, first) if is_chinese else (first, second)
            return area.kind != "city" and town.kind != area.kind
        if is_chinese:
            return not gap and second.kind == "unknown" and self._is_name(index + 1, alone=True)
        if first.kind == "unknown":
            return self._is_name(index, alone=second.kind != "city")
        if self.text[second.start : second.end].lower() in places.prepare().codes:
            return True  # "new brighton pa" is not the one in Minnesota
        return self._is_name(index + 1, alone=bool(gap))

    def _is_name(self, index: int, *, alone: bool) -> bool:
        """Whether unknown words stand as a place's name would. With no other place (`alone`), less will do."""
        piece = self.pieces[index]
        written, before = self.text[piece.start : piece.end], self.pieces[index - 1].kind if index else ""
        if not 1 < len(written) <= LONGEST_NAME:
            return False
        starts_sentence = not before or re.search(r"[.!?]\s*$", self.text[max(0, piece.start - 3) : piece.start])
        if before == "lead" or (written[0].isupper() and not starts_sentence):
            return True
        if not alone:
            return False
        if HAN.match(written):
            opens = all(self._opens(earlier) for earlier in self.pieces[:index])
            after = next((later.kind for later in self.pieces[index + 1 :] if later.kind not in SKIPPED), "")
            if has_verb(written) and after != "general":
                return False
            return (opens or before in PLACES | {"weak_lead"}) and after.removeprefix("loose_") in (
                *TOPICS,
                "",
                "follow",
            )
        is_bare = not self.kinds & {"free", "plain"} or before in PLACES
        return is_bare or (before == "weak_lead" and "free" not in self.kinds) or self._heads_topic(index)

    def _opens(self, piece: WeatherPiece) -> bool:
        """A Chinese question names its place first, after no more than a courtesy or a time."""
        return piece.kind in ("courtesy", "follow", "time", "present") or (
            piece.kind == "plain" and piece.end - piece.start > 1
        )

    def _heads_topic(self, index: int) -> bool:
        return index == 0 and [piece.kind for piece in self.pieces[1:2]] == ["general"]
