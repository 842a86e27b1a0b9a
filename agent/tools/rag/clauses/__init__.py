"""Requests for a clause by its number. A number is an address, so no model is asked."""

from agent.tools.rag.clauses.answering import quoted
from agent.tools.rag.clauses.intent import may_cite
from agent.tools.rag.clauses.lookup import Lookup, look_up

__all__ = ["Lookup", "look_up", "may_cite", "quoted"]
