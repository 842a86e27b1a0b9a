"""Which earlier question and quantity a follow-up means."""

from agent.language.quantities import Quantity
from agent.tools.calculator.stories.formulas import FORMULAS, SHARES
from agent.tools.calculator.stories.word_problem import WordProblem


def are_akin(asked: str, earlier: WordProblem) -> bool:
    if (asked, earlier.asked) == ("change", "difference"):  # A difference is right even with its two roles swapped.
        return earlier.parts[0][0] == "before" and earlier.parts[0][1].noun != "and"
    families = (*FORMULAS["families"], FORMULAS["spending"])
    return asked == earlier.asked or any({asked, earlier.asked} <= set(names) for names in families)


def is_like(role: str, old: Quantity, new_role: str, new: Quantity, *, is_again: bool) -> bool:
    if role in SHARES and new_role in SHARES:
        return is_again or role == new_role
    if new.unit and old.unit and (new.kind != old.kind or (new.unit != old.unit and role == "count")):
        return False
    if new.per and old.per and new.per != old.per:
        return False
    is_other_count = role == "count" and not is_again and (new.unit or new.noun) != (old.unit or old.noun)
    return role == new_role and not is_other_count
