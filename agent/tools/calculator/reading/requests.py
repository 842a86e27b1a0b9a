"""A whole request: courtesy, a sum or question, further steps, and courtesy again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import islice

from agent.language.numbers import is_digits
from agent.tools.calculator.errors import MAX_WORDS, CalculatorError
from agent.tools.calculator.reading.follow_ups import PreviousSum, again, applied, readings
from agent.tools.calculator.reading.grammar import LOOK_AHEAD, SumParser
from agent.tools.calculator.reading.meanings import ROUNDED
from agent.tools.calculator.reading.numerals import NUMERAL, SPOKEN, Found
from agent.tools.calculator.reading.settling import in_unit, settled, unit_of, with_pair
from agent.tools.calculator.reading.tokens import tokens
from agent.tools.calculator.reading.vocabulary import vocabulary
from agent.tools.calculator.tree import THAT, Node, holds, node, walk

MOST_HEADS = 4
"""How many ways of ending the first sum are tried, the longest first."""
MOST_STARTS = 6
"""A question may begin with what is otherwise courtesy, as "what" does, but only with the last few such words."""


@dataclass(frozen=True)
class Sum:
    """A request for arithmetic, read into a tree."""

    tree: Node
    follows: bool = False
    bare: bool = False
    """It only names a number, as "half a million" and "15%" do."""
    expected: Node | None = None
    """What the user says that it comes to."""
    unit: str = ""
    """Of its value, where it has one."""
    others: tuple[Node, ...] = ()
    """Readings that are just as fair."""


def known_words(text: str, apart: bool = False) -> list[str] | None:
    """The text's words, or None as soon as one is not in the vocabulary."""
    known, words = vocabulary().known, []
    for word, _, _ in islice(tokens(text, apart), MAX_WORDS + 1):
        if word not in known and not is_digits(word):
            return None
        words.append(word)
    if len(words) > MAX_WORDS:
        raise CalculatorError("too-deep" if words.count("(") > MAX_WORDS // 2 else "too-long")
    return words


@lru_cache(maxsize=32)  # A turn reads its text twice: to route it, and to answer it.
def read(text: str, earlier: PreviousSum | None = None) -> Sum | None:
    """None unless every word is used. Raises `CalculatorError` past a limit, or where the units disagree."""
    if not (words := known_words(text)):
        return None
    if earlier and (option := _chosen(SumParser(words), earlier.options)) and (chosen := read(option)):
        return replace(chosen, follows=True)
    if not earlier and vocabulary().amounts.isdisjoint(words) and not any(map(is_digits, words)):
        return None
    if words[-1] == "!" and text.rstrip().endswith("！") and words.count("!") == 1:
        exclaimed = read(text.rstrip()[:-1], earlier)
        if exclaimed and not exclaimed.bare:
            return exclaimed
    bare = None
    for grammar in _tries(text, words, earlier is not None):
        for found in _readings(grammar, earlier):
            if not found.bare:
                return found
            bare = bare or found
        if bare:
            break
    return bare


def _chosen(grammar: SumParser, options: Sequence[str]) -> str | None:
    """The reading that a reply picks: "the first", 后者."""
    starts = skipping(grammar, "opening", 0) if options else ()
    for option, phrase in zip(options, ("first-option", "second-option"), strict=False):
        if any(_closes(grammar, end) for start in starts for end in grammar.phrase(phrase, start)):
            return option
    return None


def _tries(text: str, words: list[str], following: bool) -> Iterator[SumParser]:
    labels = sum(word in vocabulary().labels for word in words)
    if labels != 1 or following:  # a conversion names two units
        yield SumParser(words)
    if loose := labels > 0:
        yield SumParser(words, loose=True)
    if "and" in words or "," in text:
        yield SumParser(known_words(text, apart=True) or (), loose=loose, apart=True)


def _readings(grammar: SumParser, earlier: PreviousSum | None) -> Iterator[Sum]:
    starts = skipping(grammar, "opening", 0)[-MOST_STARTS:][::-1]
    # After a result "now minus 5" goes on from it, where "minus 5 times 3" does not.
    goes_on = earlier is not None and bool(grammar.phrase("then", 0))
    for following in (True, False) if goes_on else (False, True) if earlier else (False,):
        unfinished = []
        for start in starts:
            for head, end in _continuations(grammar, start) if following else _heads(grammar, start):
                if not _closes(grammar, end):
                    unfinished.append((head, end))
                elif found := _sum(grammar, [head], earlier):
                    yield found
        for head, end in sorted(unfinished, key=lambda way: -way[1])[:MOST_HEADS]:
            if (steps := _steps(grammar, end)) and (found := _sum(grammar, [head, *steps], earlier)):
                yield found


def skipping(grammar: SumParser, phrase: str, at: int) -> list[int]:
    """Every place that some number of these phrases lead to, in order."""
    reached, waiting = {at}, [at]
    while waiting:
        further = set(grammar.phrase(phrase, waiting.pop())) - reached
        reached |= further
        waiting += further
    return sorted(reached)


def _closes(grammar: SumParser, at: int) -> bool:
    return not grammar.words[at] or not grammar.words[skipping(grammar, "closing", at)[-1]]


def _heads(grammar: SumParser, at: int) -> Iterator[Found]:
    yield from grammar.fill("opening", at)[:MOST_HEADS]
    yield from grammar.fill("questions", at)


def _continuations(grammar: SumParser, at: int) -> Iterator[Found]:
    if not any(grammar.phrase("further", earlier) for earlier in range(at)):
        yield from grammar.fill("second-thoughts", at)
    for start in skipping(grammar, "then", at)[-MOST_STARTS:][::-1]:
        yield from _step(grammar, start)
        yield from grammar.fill("follow-ups", start)


def _step(grammar: SumParser, at: int) -> list[Found]:
    """Something done to the result so far: "divide that by 2", "divide by 2" or "divided by 2"."""
    ways = grammar.continued([(THAT, at)])[:-1][:1] if _may_go_on(grammar, at) else []
    for start in skipping(grammar, "asking", at)[-MOST_STARTS:][::-1]:
        named = (*grammar.fill("sum", start)[:1], *grammar.fill("questions", start))
        ways += [way for way in named if (way[0] != THAT or way[0].notes) and holds(way[0], THAT.name)]
        if grammar.words[max(start - 3, 0) : start] != list("什么是"):
            ways += grammar.continued(grammar.fill("steps", start))[:1]
    return ways


def _may_go_on(grammar: SumParser, at: int) -> bool:
    """A lone "pi", "!" or unit would go on from any number, and "what is factorial" asks for its meaning."""
    if any(grammar.phrase(name, at) for name in ("no-step", "beside", "things")) or grammar.fill("unit", at):
        return False
    return grammar.words[at - 1] not in ("is", "是")


def _steps(grammar: SumParser, at: int) -> list[Node]:
    """The steps from here on, if they and the closing courtesy are all that is left."""
    steps = []
    while not _closes(grammar, at):
        joined = skipping(grammar, "then", at)[-MOST_STARTS:]
        if asked := grammar.phrase("closing", at):  # 3加5等于几，再乘2
            joined += skipping(grammar, "then", skipping(grammar, "closing", asked[0])[-1])[1:][-MOST_STARTS:]
        ways = [
            (step, end)
            for start in reversed(joined)
            for step, end in _step(grammar, start)
            if ROUNDED in step.notes or _is_joined(grammar, at, start)
        ]
        if not ways:
            return []
        step, at = max(ways, key=lambda way: way[1])
        steps.append(step)
    return steps


def _is_joined(grammar: SumParser, at: int, start: int) -> bool:
    """With no word to join it, only a verb can start a step; and "5, -3" is a list."""
    if start == at:
        return bool(grammar.phrase("verb", at))
    return grammar.words[start] not in ("-", "+") or start - at > 1 or not grammar.phrase("separator", at)


def _sum(grammar: SumParser, steps: Sequence[Node], earlier: PreviousSum | None) -> Sum | None:
    follows = holds(steps[0], THAT.name, "again")
    trees = [steps[0]] if not follows else _following(grammar, steps[0], earlier) if earlier else []
    if len(steps) == 1 and steps[0] == THAT and not steps[0].notes:
        return None
    unit = earlier.unit if follows and earlier else ""
    first, *others = [_completed(grammar, tree, steps[1:], follows, unit) for tree in trees] or [None]
    return first and replace(first, others=tuple(other.tree for other in others if other))


def _completed(grammar: SumParser, head: Node, steps: Sequence[Node], follows: bool, unit: str) -> Sum | None:
    tree = reduce(lambda value, step: applied(step, value), steps, head)
    tree, expected = tree.args if tree.name == "check" else (tree, None)
    marks = {mark for part in walk(tree) for mark in (part.name, *part.notes)}
    bare = _is_bare(tree) and not follows
    # Among prices "four ninety nine" is as likely to be 4.99.
    if "check" in marks or (bare and expected) or (SPOKEN in marks and marks & {"percent", "label"}):
        return None
    if ("listed" in marks and tree.name != "convert") or (expected and holds(expected, THAT.name, "former")):
        return None
    if not (whole := with_pair(tree) if "former" in marks else tree):
        return None
    labelled, textbook = "label" in marks, "商" in grammar.words or "用" in grammar.words
    whole = in_unit(whole, unit) if unit else whole
    tree = settled(whole.noting("labelled") if bare and labelled else whole, labelled=labelled, textbook=textbook)
    expected = expected and settled(expected, labelled=True, textbook=False)
    return Sum(tree, follows, bare, expected, tree.args[-1].text if tree.name == "convert" else unit_of(whole))


def _following(grammar: SumParser, step: Node, earlier: PreviousSum) -> list[Node]:
    asked, value = read(earlier.asked or earlier.value), read(earlier.value)
    result = value.tree if value else None
    if result and earlier.unit:
        result = node("label", result, Node("unit", text=earlier.unit))
    if not asked or ("needs-unit" in step.notes and not earlier.unit):
        return []
    if step.name == "again":
        return [] if holds(step, THAT.name) or not earlier.asked else again(asked.tree, step.args, earlier, result)
    names_it = any(grammar.phrase("the-result", at) for at in range(len(grammar.words) - len(LOOK_AHEAD)))
    return readings(step, asked.tree, result, earlier.stance, names_it=names_it)


def _is_bare(tree: Node) -> bool:
    while tree.name in ("negative", "percent", "label") and "asked" not in tree.notes:
        tree = tree.args[0]
    return (not tree.args or NUMERAL in tree.notes) and "asked" not in tree.notes
