"""Find a rate in the documents and multiply it: "What is the hotel allowance for 4 nights?"."""

from agent.contract import Request
from agent.tools.workflows.builder import say
from agent.tools.workflows.declaration import Beside, Found, Plan, Task, Verdict, Workflow
from agent.tools.workflows.rates import Count, Rate, counts, fitting_rate

LONGEST = 300


class Total(Plan):
    question: str
    counts: tuple[Count, ...]


def read(request: Request) -> Total | None:
    if len(request.text) > LONGEST or not (wanted := counts(request.text)):
        return None
    summary = say("look_up_then_calculate", request.language, counts=" × ".join(count.number for count in wanted))
    return Total(summary=summary, language=request.language, question=request.text, counts=wanted)


def _rate(plan: Total, found: Found) -> Rate | None:
    quote = found["rag"]
    return fitting_rate(plan.question, plan.counts, quote.value or "", (source.text for source in quote.sources))


def _has_one_rate(plan: Total, found: Found) -> Verdict:
    rule = say("one_rate", plan.language)
    if not (rate := _rate(plan, found)):
        return Verdict(rule, False, say("no_rate", plan.language) if found["rag"].value else "")
    return Verdict(rule, True, say("rate", plan.language, rate=rate.number))


def _product(plan: Total, found: Found) -> Beside:
    rate = _rate(plan, found)
    assert rate, "the condition saw to that"
    return Beside(expression="*".join([rate.number, *(count.number for count in plan.counts)]))


LOOK_UP_THEN_CALCULATE = Workflow(
    name="look_up_then_calculate",
    description="Finds a rate in the user's documents and multiplies it by a count given in the question.",
    icon="🧾",
    showcase={"en": "What is the hotel allowance for 4 nights?", "zh": "出差住4晚，酒店住宿标准一共多少？"},
    refines="rag",
    read=read,
    steps=(
        Task("rag"),
        Task("calculator", needs=("rag",), condition=_has_one_rate, beside=_product),
    ),
)
