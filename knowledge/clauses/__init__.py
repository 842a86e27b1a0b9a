"""A document's numbered parts, so that "clause 2.2" or 第十二条 can be looked up. Any such part is a clause here."""

from knowledge.clauses.labels import Label
from knowledge.clauses.outline import Clause, Outline

__all__ = ["Clause", "Label", "Outline"]
