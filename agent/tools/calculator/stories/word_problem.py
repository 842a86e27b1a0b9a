"""What a story has said, and what that comes to or still lacks."""

from dataclasses import astuple, dataclass
from fractions import Fraction
from typing import Any

from agent.language.quantities import Quantity, WantedUnit
from agent.tools.calculator.arithmetic.evaluate import evaluate
from agent.tools.calculator.stories.formulas import FORMULAS, GOODS, SHARES, Operand, measure_of
from agent.tools.calculator.stories.measures import Measure, kind
from agent.tools.calculator.tree import Node, node


@dataclass(frozen=True)
class WordProblem:
    """What a story has said so far."""

    asked: str
    parts: tuple[tuple[str, Quantity], ...]
    wanted: WantedUnit = WantedUnit()  # noqa: RUF009
    periods: int = 1
    rounding: str = ""
    missing: str = ""
    """The role that the user was asked for."""

    def as_memo(self) -> list[Any]:
        parts = [[role, str(each.value), *astuple(each)[2:]] for role, each in self.parts]
        return [self.asked, parts, astuple(self.wanted), self.periods, self.rounding, self.missing]

    @classmethod
    def from_memo(cls, memo: list[Any]) -> "WordProblem":
        asked, stored, wanted, *rest = memo
        parts = tuple((role, Quantity((0, 0), Fraction(value), *fields)) for role, value, *fields in stored)
        return cls(asked, parts, WantedUnit(*wanted), *rest)


@dataclass(frozen=True)
class Story:
    """One reading of a word problem: its tree, its unit, and how likely it is."""

    told: WordProblem
    tree: Node | None = None
    """None where something is `missing`."""
    unit: str = ""
    per: str = ""
    follows: bool = False
    asides: tuple[str, ...] = ()
    """The numbers that it leaves out."""
    probability: float = 0
    is_certain: bool = False


def completed(told: WordProblem) -> Story | None:
    parts = [Operand(role, quantity, Measure.of(quantity)) for role, quantity in told.parts]
    is_lone = len(parts) == 1 and told.asked in ("total", "divide")  # "60k a year, what's that monthly?"
    if not parts or not (plain := parts[0].measure if is_lone else measure_of(told.asked, parts, told.periods)):
        return None
    measure, wanted = plain.as_wanted(told.wanted), told.wanted
    above, below = ([unit for unit, power in measure.powers.items() if power * sign > 0] for sign in (1, -1))
    is_told = all(quantity.unit for _, quantity in told.parts)
    rivals = [unit for unit in above if wanted.unit and (is_told or kind(unit) == kind(wanted.unit))]
    is_other = rivals and wanted.unit not in above and kind(wanted.unit) not in ("area", "volume", "money")
    is_other_per = wanted.per and wanted.per not in below and kind(wanted.per) in map(kind, (*above, *below))
    if (
        (is_lone and measure == plain)
        or (wanted.unit in below and wanted.unit != wanted.per)
        or is_other
        or is_other_per
    ):
        return None
    if any(kind(unit) != "length" and abs(power) > 1 for unit, power in measure.powers.items()):
        return None
    tree, value = measure.tree, evaluate(measure.tree).digits
    if value < 0 and told.asked != "left":
        return None
    if (
        told.rounding
        and told.asked == "divide"
        and value % 1
        and (not wanted.unit or (told.rounding == "up" and kind(wanted.unit) == "time"))
    ):
        tree = node("ceil" if told.rounding == "up" else "floor", tree)
    is_simple = len(above) == 1 and measure.powers[above[0]] == 1 and len(below) < 2 and wanted.per_size == 1
    # A count's unit is not the result's: so many days at a price with no currency, or euros at so many pounds each.
    priced = [quantity for role, quantity in told.parts if role in ("each", "amount")]
    counted = {quantity.unit for role, quantity in told.parts if role == "count"}
    is_simple &= not (priced and set(above) <= counted - {quantity.unit for quantity in priced} - {wanted.unit})
    unit = FORMULAS["asked"][told.asked].get("unit") or (above[0] if is_simple else "")
    return Story(told, tree, unit, below[0] if len(below) == 1 and wanted.per_size == 1 else "")


def missing_role(told: WordProblem) -> str:
    """The first role that it lacks, if with all of those it would be whole."""
    has = {role for role, _ in told.parts}
    has |= {"amount"} if has & set(GOODS) else set()
    has |= set(SHARES) if has & set(SHARES) else set()
    lacking = [role for role in FORMULAS["asked"][told.asked]["asks"] if role not in has]
    units = {"term": "year", **dict.fromkeys(SHARES, "%")}
    stand_ins = [(role, Quantity((0, 0), Fraction(1, 7), unit=units.get(role, ""))) for role in lacking]
    parts = [Operand(role, quantity, Measure.of(quantity)) for role, quantity in (*told.parts, *stand_ins)]
    return lacking[0] if lacking and measure_of(told.asked, parts) else ""
