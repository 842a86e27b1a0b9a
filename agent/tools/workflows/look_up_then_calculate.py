"""Find a rate in the documents and multiply it: "What is the hotel allowance for 4 nights?"."""

from agent.contract import Request
from agent.tools.workflows.builder import say
from agent.tools.workflows.declaration import Beside, Found, Plan, Task, Verdict, Workflow
from agent.tools.workflows.rates import Count, Rate, counts, fitting_rate, subject_rate, subjects

LONGEST = 300


class Total(Plan):
    question: str
    counts: tuple[Count, ...]


def read(request: Request) -> Total | None:
    if len(request.text) > LONGEST or not (wanted := counts(request.text)):
        return None
    summary = say("look_up_then_calculate", request.language, counts=" × ".join(count.number for count in wanted))
    return Total(summary=summary, language=request.language, question=request.text, counts=wanted)


def _rates(plan: Total, found: Found) -> dict[str, Rate | None]:
    """For each thing that the question asks about."""
    quote, asked = found["rag"], subjects(plan.question)
    passages = [source.text for source in quote.sources] if quote.value else []
    if len(asked) == 1:
        return {asked[0]: fitting_rate(plan.question, plan.counts, quote.value or "", passages)}
    return {one: subject_rate(one, [other for other in asked if other != one], plan.counts, passages) for one in asked}


def _has_its_rates(plan: Total, found: Found) -> Verdict:
    rule, rates = say("one_rate", plan.language), _rates(plan, found)
    if lacking := [subject for subject, rate in rates.items() if not rate]:
        reason = say("no_rate_for" if len(rates) > 1 else "no_rate", plan.language, subject=lacking[0])
        return Verdict(rule, False, reason if found["rag"].value else "")
    return Verdict(rule, True, say("rate", plan.language, rate=_summed(rates)))


def _summed(rates: dict[str, Rate | None]) -> str:
    numbers = [rate.number for rate in rates.values() if rate]
    return numbers[0] if len(numbers) == 1 else f"({'+'.join(numbers)})"


def _product(plan: Total, found: Found) -> Beside:
    return Beside(expression="*".join([_summed(_rates(plan, found)), *(count.number for count in plan.counts)]))


LOOK_UP_THEN_CALCULATE = Workflow(
    name="look_up_then_calculate",
    description="Finds a rate in the user's documents and multiplies it by a count given in the question.",
    description_zh="在你的文档里查到标准，再乘以问题中的数量。",
    icon="🧾",
    showcase={"en": "What is the hotel allowance for 4 nights?", "zh": "出差住4晚，酒店住宿标准一共多少？"},
    refines="rag",
    read=read,
    steps=(
        Task("rag"),
        Task("calculator", needs=("rag",), condition=_has_its_rates, beside=_product),
    ),
)
