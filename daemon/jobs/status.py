"""How things stand, for `factwire status`, /healthz, /metrics and the pages."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from daemon.jobs.service import Service
    from store.records import Counts


@dataclass(frozen=True, slots=True)
class FeedStatus:
    address: str
    health: str
    """waiting, ok, failing, dead or frozen."""
    error: str
    polls: int
    polled: float | None
    newest: float | None
    """When its latest story came out. Times are seconds since 1970."""
    articles: int
    facts_per_100: float | None
    refused_share: float | None
    """Of the pages that were asked for."""


@dataclass(frozen=True, slots=True)
class Unread:
    title: str
    url: str | None
    error: str


@dataclass(frozen=True, slots=True)
class Status:
    state: str
    """ok; degraded when a feed or a side job needs attention; failing when articles cannot be stored or read."""
    url: str | None
    """None unless the daemon runs."""
    troubles: dict[str, str]
    counts: "Counts"
    feeds: tuple[FeedStatus, ...]
    set_aside: tuple[Unread, ...]
    rule_version: str
    outdated: int
    """Articles whose facts come from other rules, or another ontology, than those in force."""
    retraining: dict[str, Any] | None
    """The last one: when it `finished`, and its `outcome`."""


def status(service: "Service") -> Status:
    store, version = service.store, service.recipe.version
    feeds, troubles = _feeds(service), dict(service.troubles)
    sick = troubles or any(feed.health in ("dead", "frozen") for feed in feeds)
    return Status(
        state="failing" if troubles.keys() & {"polling", "reading"} else "degraded" if sick else "ok",
        url=service.url,
        troubles=troubles,
        counts=store.read.counts(),
        feeds=feeds,
        set_aside=tuple(Unread(a.article.title, a.article.url, a.error) for a in store.archive.set_aside(20)),
        rule_version=version,
        outdated=sum(count for other, count in store.read.rule_versions().items() if other != version),
        retraining=store.archive.recall("retraining"),
    )


def _feeds(service: "Service") -> tuple[FeedStatus, ...]:
    from daemon.jobs.poller import STATE
    from feeds.links import public_address
    from feeds.polling import FeedState, health
    from store.records import FeedYield

    saved, yields = service.store.archive.recall_all(STATE), service.store.read.feed_yields()
    addresses = [public_address(feed.url) for feed in service.feeds]
    if not service.workers:  # the last daemon may have been given its feeds on the command line
        addresses = service.store.archive.recall("feeds") or addresses
    rows = []
    for address in dict.fromkeys(addresses):
        state = FeedState(**saved.get(STATE + address, {}))
        crop = yields.get(address, FeedYield(0, 0, 0, 0))
        pages = crop.refused_pages + crop.fetched_pages
        rows.append(
            FeedStatus(
                address=address,
                # With no daemon polling, silence says nothing about the feed.
                health=health(state, time.time() if service.workers else state.polled or 0),
                error=state.error,
                polls=state.polls,
                polled=state.polled,
                newest=state.newest,
                articles=crop.articles,
                facts_per_100=100 * crop.facts / crop.articles if crop.articles else None,
                refused_share=crop.refused_pages / pages if pages else None,
            )
        )
    return tuple(rows)


def sign_in_link(service: "Service") -> str | None:
    return service.url and f"{service.url}/?token={service.home.token()}"
