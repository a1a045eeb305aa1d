"""A news story, whichever way it came in."""

import hashlib
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Article:
    id: str
    """The story's identity: the same in every feed that carries it, and after an edit. Sixteen hex digits."""
    text: str
    """The headline, a blank line and the body. Either may be missing."""
    title: str = ""
    url: str | None = None
    """An http or https address without credentials or tracking parameters, safe to use as an IRI."""
    published: datetime | None = None
    """In UTC. None where the source gives no date."""
    feed: str | None = None
    """The address of the feed that it was polled from, without credentials. None for a file."""
    tags: tuple[tuple[str, str], ...] = ()
    """The names that the publisher tagged it with: (name, "Organisation" or "Person"), in natural order."""
    teaser: bool = False
    """The feed gave only an abstract, and the page at `url` has not been asked for the rest."""
    label: str | int | None = None
    """The `id` of its line in a JSON Lines file, or the name of its file."""

    @property
    def digest(self) -> str:
        """Changes when the story is edited in a way that could change its facts."""
        return fingerprint(self.text, *(part for tag in self.tags for part in tag))


def fingerprint(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]
