"""What to do about a feed. All but `poll` are pure functions that are handed the time, in seconds since 1970."""

import asyncio
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus
from itertools import pairwise
from typing import Literal, NamedTuple

from feeds.article import Article, fingerprint
from feeds.dates import parse_date
from feeds.errors import BusyError, FeedError
from feeds.http import Feed, Fetcher, Response
from feeds.parsing import Item, parse_feed

HOUR, DAY = 3_600, 86_400
JITTER = 0.1
LONGEST_BACKOFF = 6 * HOUR
TRUST_VALIDATORS = HOUR
DEAD_AFTER_FAILURES = 5
FROZEN_AFTER = 3 * DAY

Health = Literal["waiting", "ok", "failing", "dead", "frozen"]


class Seen(NamedTuple):
    """Enough to know a story again when its link or its guid has changed."""

    id: str
    guid: str
    headline: str
    body: str
    published: str


@dataclass(frozen=True, slots=True)
class FeedState:
    polls: int = 0
    polled: float | None = None
    failures: int = 0
    """In a row."""
    error: str = ""
    not_before: float = 0
    """When the server's Retry-After ends."""
    etag: str = ""
    modified: str = ""
    body: str = ""
    """A fingerprint of the last document."""
    downloaded: float = 0
    newest: float | None = None
    """When its latest story came out."""
    usual_gap: float = 0
    """Between its stories."""
    seen: Sequence[Sequence[str]] = ()


async def poll(fetcher: Fetcher, feed: Feed, state: FeedState, now: float) -> tuple[FeedState, list[Article]]:
    """The feed's stories, if it changed. A failure is recorded in the state, not raised."""
    state = replace(state, polls=state.polls + 1, polled=now)
    try:
        response = await fetcher.get(feed.url, feed, conditions(state, now))
        if response.status == HTTPStatus.NOT_MODIFIED and not state.body:
            raise FeedError("the server answered 304 Not Modified, though it has never sent the feed")
        # Some servers change the ETag alone, so the bytes decide whether there is anything to parse.
        if response.status == HTTPStatus.NOT_MODIFIED or _body(response) == state.body:
            return answered(state, response, now), []
        kind = response.headers.get("content-type", "")
        items = await asyncio.to_thread(parse_feed, response.body, response.url, kind, feed.secrets)
    except FeedError as error:
        return failed(state, error, now), []
    state, articles = received(answered(state, response, now), items, now)
    return state, [replace(article, feed=feed.address) for article in articles]


def conditions(state: FeedState, now: float) -> dict[str, str]:
    """Every so often we ask without them, as a broken server answers 304 for ever."""
    if now - state.downloaded > TRUST_VALIDATORS:
        return {}
    headers = {"If-None-Match": state.etag, "If-Modified-Since": state.modified}
    return {name: value for name, value in headers.items() if value and value.isascii()}


def _body(response: Response) -> str:
    return fingerprint(response.body.decode("latin-1"))


def answered(state: FeedState, response: Response, now: float) -> FeedState:
    state = replace(state, failures=0, error="", not_before=0)
    if response.status == HTTPStatus.NOT_MODIFIED:
        return state
    modified = response.headers.get("last-modified", "")
    moment = parse_date(modified)
    # Nothing is ever modified since a date in the future, nor does a date in seconds show a change within its second.
    usable = moment is not None and moment.timestamp() <= now - 1
    etag = response.headers.get("etag", "")
    return replace(state, etag=etag, modified=modified if usable else "", body=_body(response), downloaded=now)


def failed(state: FeedState, error: FeedError, now: float) -> FeedState:
    wait = error.seconds if isinstance(error, BusyError) else 0
    return replace(state, failures=state.failures + 1, error=str(error), not_before=now + wait)


def received(state: FeedState, items: list[Item], now: float) -> tuple[FeedState, list[Article]]:
    before = [Seen(*row) for row in state.seen]
    known = {seen.id for seen in before}
    current = [_seen(item) for item in items]
    present = {seen.id for seen in current}
    # A story that has gone from the feed may be one of the new ones, edited.
    gone = {mark: seen.id for seen in before if seen.id not in present for mark in _marks(seen)}
    articles = []
    for index, (item, seen) in enumerate(zip(items, current, strict=True)):
        earlier = next((gone[mark] for mark in _marks(seen) if mark in gone), None)
        if earlier and seen.id not in known and earlier not in present:
            present.add(earlier)
            current[index] = seen._replace(id=earlier)
        articles.append(replace(item.article, id=current[index].id))
    dates = sorted(min(article.published.timestamp(), now) for article in articles if article.published)
    newest = state.newest or now
    if any(seen.id not in known for seen in current):
        newest = dates[-1] if dates and not before else now
    gap = statistics.median(later - earlier for earlier, later in pairwise(dates)) if len(dates) > 1 else 0
    return replace(state, seen=current or before, newest=newest, usual_gap=gap), articles


def _seen(item: Item) -> Seen:
    article = item.article
    body = article.text.removeprefix(article.title).strip()
    parts = (article.title, body, article.published.isoformat() if article.published else "")
    return Seen(article.id, item.guid, *(part and fingerprint(part) for part in parts))


def _marks(seen: Seen) -> list[tuple[str, str]]:
    """Any of these shows two items to be one story. A guid alone does not: some feeds give all their items the same."""
    pairs = [(seen.guid, seen.headline), (seen.guid, seen.body), (seen.guid, seen.published)]
    return [pair for pair in (*pairs, (seen.body, seen.published)) if all(pair)]


def next_poll(state: FeedState, now: float, every: float, chance: float) -> float:
    """`chance`, from 0 to 1, spreads feeds apart. It only ever brings a poll forward, so `every` is a promise."""
    backoff = min(every * 2.0 ** min(state.failures - 1, 20), LONGEST_BACKOFF)
    return max((state.polled or now) + max(every, backoff) * (1 - JITTER * chance), state.not_before, now)


def health(state: FeedState, now: float) -> Health:
    if state.failures:
        return "dead" if state.failures >= DEAD_AFTER_FAILURES else "failing"
    if state.newest is None:
        return "waiting"
    return "frozen" if now - state.newest > max(FROZEN_AFTER, 4 * state.usual_gap) else "ok"
