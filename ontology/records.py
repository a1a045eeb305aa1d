"""What reading an article gives: plain records that need neither spaCy nor rdflib."""

from dataclasses import dataclass
from decimal import Decimal

KB = "https://factwire.example/kb#"


@dataclass(frozen=True, slots=True)
class Source:
    """An article as extraction sees it. A first line that is followed by a blank one is its headline."""

    text: str
    known: tuple[tuple[str, str], ...] = ()
    """Names whose class is given, such as a publisher's tags: (name, class)."""
    parses: bytes = b""
    """`Reading.parses` of an earlier reading. It saves time and never changes the result."""


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    currency: str
    """ISO 4217, so 412 pence is 4.12 GBP."""


@dataclass(frozen=True, slots=True)
class Mention:
    """A name or a quantity. Offsets count characters of the article's text, end exclusive."""

    start: int
    end: int
    text: str
    kind: str
    """The local name of its class: Company, Institution, Person, Product, Place, CurrencyValue, or Name if unknown."""
    name: str
    """The fullest form that this article gives it: "Steve Jobs" for "Jobs"."""
    concept: str | None = None
    """The IRI of the instance, where the ontology knows the name."""
    ticker: str | None = None
    """The symbol that the article gives for it, as written: "AAPL.O", "NASDAQ:AAPL"."""
    amount: Amount | None = None
    doubtful: bool = False
    """The article gives little sign that these words are a whole name."""

    def __reduce__(self) -> tuple[type["Mention"], tuple[object, ...]]:
        """Workers send thousands of these, and the default way for a frozen dataclass is slow."""
        name = self.text, self.kind, self.name, self.concept, self.ticker
        return Mention, (self.start, self.end, *name, self.amount, self.doubtful)


@dataclass(frozen=True, slots=True)
class Extraction:
    relation: str
    """The local name of the property."""
    subject: Mention
    object: Mention
    sentence: tuple[int, int]
    """Offsets of the object's sentence. The subject may lie before it."""
    confidence: float
    accepted: bool
    """Above the threshold for 90% precision."""
    likely: bool
    """Above the threshold for best F1."""
    rules: tuple[str, ...]
    """The rules that fired, as HIEL text with their weights, strongest first."""


@dataclass(frozen=True, slots=True)
class Reading:
    mentions: tuple[Mention, ...]
    """Every name and amount of money, in the order of the text."""
    extractions: tuple[Extraction, ...]
    """Every candidate worth a review, accepted or not."""
    parses: bytes = b""
    """What spaCy computed, to be kept and handed back in `Source.parses`."""
