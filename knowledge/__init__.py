"""Users' documents: reading, splitting, the Chroma index and search."""

from knowledge.common.errors import Unavailable
from knowledge.library import Knowledge
from knowledge.records import Coverage, Document, Findings, Passage, Quote

__all__ = ["Coverage", "Document", "Findings", "Knowledge", "Passage", "Quote", "Unavailable"]
