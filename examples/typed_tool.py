"""A tool with typed arguments, which asks for what is missing and waits for a yes."""

from typing import Literal

from agent import Assistant, default_tools, tool


@tool(
    confirm=True,
    examples=[
        "refund order 1182",
        "give 20 dollars back on 1190",
        "refund $15 on order 2041",
        "please refund order 3307 as a voucher",
        "pay the customer back for order 5120",
        "I need to issue a refund",
        "给订单1182退款",
        "订单2041退20元",
    ],
)
def refund(order_id: int, amount: float, method: Literal["card", "voucher"] = "card") -> dict[str, object]:
    """Refunds part of an order."""
    return {"order": order_id, "refunded": amount, "to": method}


if __name__ == "__main__":
    with Assistant(tools=[*default_tools(), refund]) as assistant:
        print(assistant.ask("refund order 4711", conversation="shop").answer)
        turn = assistant.ask("$25", conversation="shop")
        print(turn.waiting[0].arguments)
        print(assistant.confirm(turn.id).results[0].value)
