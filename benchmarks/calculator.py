"""What the calculator costs beside one embedding, and how its time grows with a request's length."""

from collections.abc import Callable
from itertools import count

from agent.contract import Request
from agent.tools.calculator.answering import parse, prepare, reply
from benchmarks.measure import medians, report
from knowledge.models.encoder import Encoder

# Each run puts a new number in, so that nothing is answered from a cache.
TYPICAL = [
    "{}*23",
    "What is ({} + 8) * 3.5?",
    "what's 15% of {}",
    "can you multiply {} by two hundred and six",
    "square root of {}",
    "average of 4, 8 and {}",
    "how many miles is {} km",
    "帮我算一下 {}*8",
    "{}打七五折是多少",
    "{}的平方与9的平方根的和",
]
PROSE = ["why did Rome fall in {}", "what is the capital of district {}", "请介绍一下{}年的历史"]
PAST_LIMITS = ["9**9**{}", "factorial of {}0000000", "(" * 10_000 + "{}" + ")" * 10_000]
LONG: dict[str, Callable[[int], str]] = {
    "sum": lambda terms: " + ".join(["12"] * terms),
    "list": lambda terms: "average of " + ", ".join(["12"] * terms),
    "steps": lambda terms: "12" + "再加三" * (terms // 2),
    "unfinished sum": lambda terms: "twelve plus " * terms,
}
SHORT_TERMS, TIMES_LONGER = 50, 8
RUNS = 20


def calculate(text: str) -> None:
    """All that a turn asks of the tool: the router's parse, and then the answer."""
    reading = parse(Request(text))
    reply(Request(text, input=reading.expression if reading and reading.expression else text))


def filled(templates: list[str]) -> list[str]:
    numbers = count(101)
    return [template.format(next(numbers)) for _ in range(RUNS) for template in templates]


def main() -> None:
    encoder = Encoder()
    encoder.embed("warm up")
    prepare()
    # Apart, because an embedding leaves the processor's cache cold for whatever is timed next.
    (embedding,) = medians(filled(TYPICAL), encoder.embed)
    for name, texts, work, at_most in (
        ("reading and evaluating", TYPICAL, calculate, 0.05),
        ("declining prose", PROSE, lambda text: parse(Request(text)), 0.005),
        *((f"refusing {text[:12].format(101)}", [text], calculate, 1) for text in PAST_LIMITS),
    ):
        report(f"calculator, {name}", *medians(filled(texts), work), embedding, "ms", at_most=at_most)
    for name, text in LONG.items():
        pairs = [[text(SHORT_TERMS * times) + " " * run for times in (1, TIMES_LONGER)] for run in range(RUNS)]
        short, long = medians(pairs, lambda pair: calculate(pair[0]), lambda pair: calculate(pair[1]))
        report(f"calculator, {name} {TIMES_LONGER} times as long", long, short, "ms", at_most=1.5 * TIMES_LONGER)


if __name__ == "__main__":
    main()
