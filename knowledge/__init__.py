"""Users' documents: reading, splitting, the Chroma index and search."""

from knowledge.errors import Unavailable
from knowledge.files import files_in
from knowledge.library import Knowledge
from knowledge.records import Coverage, Document, Passage

__all__ = ["Coverage", "Document", "Knowledge", "Passage", "Unavailable", "files_in"]
