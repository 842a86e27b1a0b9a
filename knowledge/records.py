"""What `Knowledge` gives its callers."""

from dataclasses import dataclass
from datetime import datetime

Span = tuple[int, int]


@dataclass(frozen=True)
class Document:
    id: str
    """Tells apart an owner's documents of the same name; `remove` takes it."""
    name: str
    size: int
    """The file's, in bytes."""
    passages: int
    added: datetime
    shared: bool
    """Everybody can search it. If not, it is the asking visitor's own."""
    in_folder: bool
    """It comes from the documents folder."""
    collection: str | None = None
    sample: bool = False
    """It came with Switchboard, and is searched only while there are no others."""
    outdated: bool = False
    """An earlier version read it, and may have misread it. The file is not at hand, so it has to be added again."""
    unread: tuple[int, ...] = ()
    """The pages that show something in which no text could be read."""
    has_tables: bool = False


@dataclass(frozen=True)
class Passage:
    source: str
    """The file's name."""
    text: str
    place: str = ""
    """Its heading, and its page, slide or sheet."""
    score: float = 0
    """How well it fits the query beside the other passages, from 0 to 1."""
    address: str = ""
    """Finds it again, until its document changes."""
    pages: tuple[int, ...] = ()
    """Of a PDF or a picture."""
    is_row: bool = False
    """Of a spreadsheet that is a table too."""

    @property
    def body(self) -> str:
        """The text without its heading."""
        heading, _, rest = self.text.partition("\n\n")
        return rest if rest and self.place.startswith(heading) else self.text


@dataclass(frozen=True)
class Quote:
    """Words of a passage that stand together."""

    passage: Passage
    spans: tuple[Span, ...]
    """Where they stand in the passage's text. There are several where items of a long list are left out."""
    article: str = ""
    """The number of the article or clause that they belong to, where they do not begin with it."""

    @property
    def text(self) -> str:
        words = " … ".join(self.passage.text[start:end] for start, end in self.spans)
        return f"{self.article} … {words}" if self.article else words


@dataclass(frozen=True)
class Coverage:
    """How likely it is that the documents cover a question, and the passage that says so."""

    probability: float
    """That the user's documents answer the question, or plainly are its subject."""
    passage: Passage | None
    """The best passage, however weak; None where there are no documents."""
    elliptical: float = 0
    """The probability that the question cannot be understood without one before it."""
    own: float = 0
    """The probability that it asks about the user's own affairs, whatever the documents hold."""


@dataclass(frozen=True)
class Findings:
    """The passages and quotes for a question, and how likely it is that they answer it."""

    passages: tuple[Passage, ...] = ()
    """The best, however weak, best first."""
    quotes: tuple[Quote, ...] = ()
    """The words that are likeliest to answer, best first."""
    covered: float = 0
    """The probability that the documents answer the question, or plainly are its subject."""
    answered: float = 0
    """If they do either, the probability that the quotes answer it."""
    proved: float = 0
    """The probability that the quotes answer it, once they are checked for its words and for what it asks."""
