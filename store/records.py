"""What the store takes and gives: plain records."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from feeds.article import Article
from ontology.records import Amount, Mention, Source


@dataclass(frozen=True, slots=True)
class Queued:
    """An article that waits to be read."""

    article: Article
    parses: bytes = b""
    attempts: int = 0
    number: int = 0
    """Its place in the archive, which it keeps for good."""
    revision: int = 0
    seen: int = 0
    """When this revision was stored, in seconds since 1970."""

    @property
    def source(self) -> Source:
        return Source(self.article.text, self.article.tags, self.parses)


@dataclass(frozen=True, slots=True)
class SetAside:
    article: Article
    attempts: int
    error: str


@dataclass(frozen=True, slots=True)
class Written:
    articles: int
    facts: int
    """How many facts became accepted."""
    delays: tuple[float, ...] = ()
    """Seconds from publication to now, for each dated article from a feed that gave an accepted fact."""


class Status(StrEnum):
    CURRENT = "current"
    SUPERSEDED = "superseded"
    ENDED = "ended"
    STALE = "stale"
    CANDIDATE = "candidate"
    REJECTED = "rejected"


ACCEPTED = (Status.CURRENT, Status.SUPERSEDED, Status.ENDED, Status.STALE)


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    """Safe in the path of a URL."""
    iri: str
    label: str
    kind: str
    """The local name of its narrowest class."""


@dataclass(frozen=True, slots=True)
class Headline:
    """An article without its text."""

    id: str
    title: str
    url: str | None
    published: datetime | None
    feed: str | None


@dataclass(frozen=True, slots=True)
class Evidence:
    """One sentence that states a fact. Offsets count characters of the article's text."""

    id: int
    """Lasts only until the article is read again."""
    article: Headline
    quote: str
    sentence: tuple[int, int]
    """Where `quote` lies."""
    subject: Mention
    """May lie before the sentence."""
    object: Mention
    confidence: float
    accepted: bool
    likely: bool
    rules: tuple[str, ...]
    rule_version: str
    verdict: bool | None
    """None for what the rules found; otherwise this is a person's word."""


@dataclass(frozen=True, slots=True)
class Fact:
    id: str
    iri: str
    subject: Entity
    relation: str
    object: Entity | Amount
    status: Status
    confidence: float
    reports: int
    """Independent reports: the copies of a story count once."""
    first_reported: datetime | None
    last_confirmed: datetime | None
    ended: datetime | None
    accepted_at: datetime | None
    """When this store first saw it accepted."""
    verdict: bool | None
    measure: str | None
    """For a periodic figure: net, operating, pretax, adjusted, ebitda, gross, total or unknown."""
    period: str | None
    """For a periodic figure: q1 to q4, quarter, half, nine-months, year, month or unknown."""
    evidence: tuple[Evidence, ...]
    """Best first. Lists give the best one alone; `Reader.fact` gives all."""


@dataclass(frozen=True, slots=True)
class FactFilter:
    search: str = ""
    """Words that must each occur in the names of the subject or object, or in a sentence."""
    relations: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    """Ids; the subject or the object is one of them."""
    kind: str | None = None
    """The subject or the object is of this class or of one below it."""
    statuses: tuple[Status, ...] = ACCEPTED
    min_confidence: float = 0.0
    since: date | None = None
    until: date | None = None
    """Both are inclusive, and apply to the last confirmation."""
    watched_only: bool = False


@dataclass(frozen=True, slots=True)
class Neighbour:
    entity: Entity
    relation: str
    outgoing: bool
    reports: int


@dataclass(frozen=True, slots=True)
class Profile:
    entity: Entity
    names: tuple[tuple[str, int], ...]
    """Each full name that articles give it, with its number of uses. `Store.split` takes one of these."""
    tickers: tuple[str, ...]
    current: tuple[Fact, ...]
    """Its current facts, bar the periodic figures."""
    timeline: tuple[Fact, ...]
    """Figures, and facts that can change or have, newest first."""
    neighbours: tuple[Neighbour, ...]
    news: tuple[Headline, ...]
    articles: int


@dataclass(frozen=True, slots=True)
class Story:
    article: Article
    entities: tuple[Entity, ...]
    facts: tuple[Fact, ...]
    """Every fact and candidate in it, each with the evidence from this article only."""


@dataclass(frozen=True, slots=True)
class Watched:
    term: str
    entities: tuple[Entity, ...]
    articles: int
    """0 means no coverage."""
    facts: int


@dataclass(frozen=True, slots=True)
class FeedYield:
    articles: int
    facts: int
    """Accepted facts, counted once in each article."""
    refused_pages: int
    fetched_pages: int


@dataclass(frozen=True, slots=True)
class Counts:
    articles: int
    pending: int
    set_aside: int
    entities: int
    facts: int
    """Accepted, whether current or past."""
    current: int
    candidates: int
    verdicts: int
    median_delay: float | None
    """Seconds from publication to fact, over the last thousand articles from feeds that gave one."""
