"""Apply what `feeds` decides: poll, queue the stories, and fetch the pages behind teasers."""

import asyncio
import random
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import NamedTuple

import structlog
from apscheduler.job import Job
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.base import BaseScheduler

from daemon.jobs.operations import keep
from daemon.jobs.service import Service
from daemon.settings import FeedSettings, Settings
from feeds.article import Article
from feeds.errors import BusyError, FeedError, RefusedError
from feeds.http import Feed, Fetcher
from feeds.polling import FeedState, next_poll, poll
from feeds.robots import Crawler

log = structlog.get_logger()
STATE = "feed:"
PAGES_AT_ONCE = 1_000
PAGE_RETRIES = (30, 300)
"""Seconds before each further try."""
REPORT_WITHIN = 30


class Subscription(NamedTuple):
    feed: Feed
    every: float
    fetch: bool


def subscriptions(feeds: Iterable[FeedSettings], settings: Settings) -> dict[str, Subscription]:
    listed = (
        Subscription(
            Feed(feed.url, feed.username, feed.password, feed.headers),
            feed.every or settings.poll_every,
            feed.fetch and settings.fetch,
        )
        for feed in feeds
    )
    return {subscription.feed.address: subscription for subscription in listed}


def fetcher_for(settings: Settings) -> Fetcher:
    return Fetcher(settings.user_agent, settings.request_timeout, settings.max_download, settings.requests_per_host)


class Poller:
    def __init__(self, service: Service, fetcher: Fetcher) -> None:
        self._service, self._archive = service, service.store.archive
        self._fetcher, self._crawler = fetcher, Crawler(fetcher)
        self._subscriptions = subscriptions(service.feeds, service.settings)
        self._booked: dict[str, Job] = {}
        self._pages: dict[str, asyncio.Task[None]] = {}
        self._reports: set[asyncio.Task[None]] = set()
        self._retries: tuple[float, ...] = PAGE_RETRIES

    def follow(self, scheduler: BaseScheduler) -> None:
        """Poll now each feed that is new or has new settings: a mended password must not wait out a back-off."""
        before, self._subscriptions = self._subscriptions, subscriptions(self._service.feeds, self._service.settings)
        for address, subscription in self._subscriptions.items():
            if address not in self._booked:
                self._booked[address] = scheduler.add_job(self._keep_polling, args=[scheduler, address])
            elif subscription != before.get(address):
                with suppress(JobLookupError):  # it is being polled
                    self._booked[address].modify(next_run_time=datetime.now(UTC))

    async def _keep_polling(self, scheduler: BaseScheduler, address: str) -> None:
        """Each poll books the next, so that polls of one feed never overlap and a back-off is only a later booking."""
        if (subscription := self._subscriptions.get(address)) is None:
            del self._booked[address]
            return
        state = FeedState()
        with suppress(asyncio.CancelledError):  # the daemon is stopping
            with self._service.attempt("polling"):
                state, added = await self._poll(subscription)
                report = asyncio.create_task(self._report_when_read(address, state, added))
                self._reports.add(report)
                report.add_done_callback(self._reports.discard)
            due = next_poll(state, time.time(), subscription.every, random.random())
            self._booked[address] = scheduler.add_job(
                self._keep_polling, run_date=datetime.fromtimestamp(due, UTC), args=[scheduler, address]
            )

    async def poll_once(self) -> dict[str, tuple[FeedState, int]]:
        """Poll every feed and fetch every page, without waiting to try anything again."""
        self._retries = ()
        results = await asyncio.gather(*map(self._poll, self._subscriptions.values()))
        await self.fetch_pages()
        while self._pages:
            await asyncio.gather(*self._pages.values())
            if "fetching pages" not in self._service.troubles:
                await self.fetch_pages()
        return dict(zip(self._subscriptions, results, strict=True))

    async def _poll(self, subscription: Subscription) -> tuple[FeedState, int]:
        feed = subscription.feed
        state = FeedState(**(await asyncio.to_thread(self._archive.recall, STATE + feed.address) or {}))
        if time.time() < state.not_before:
            return state, 0
        state, articles = await poll(self._fetcher, feed, state, time.time())
        if not subscription.fetch:
            articles = [replace(article, teaser=False) for article in articles]
        added = await asyncio.to_thread(self._keep, feed.address, state, articles)
        if added and any(article.teaser for article in articles):
            await self.fetch_pages()
        return state, added

    def _keep(self, address: str, state: FeedState, articles: list[Article]) -> int:
        added = keep(self._service, articles)
        # Only now: had the state been saved first, a crash in between would lose these stories behind a 304.
        self._archive.remember(STATE + address, asdict(state))
        return added

    async def _report_when_read(self, address: str, state: FeedState, added: int) -> None:
        deadline = time.monotonic() + REPORT_WITHIN
        while added and time.monotonic() < deadline and not await asyncio.to_thread(self._service.queue.is_empty):
            await asyncio.sleep(0.25)
        self.report(address, state, added)

    def report(self, address: str, state: FeedState, added: int) -> None:
        """The facts are those since the feed's last line, so that none from a late page or a long queue is left out."""
        if state.failures:
            log.warning("poll failed", feed=address, error=state.error, failures=state.failures)
            return
        log.info("polled", feed=address, articles=added, facts=self._service.queue.new_facts_from(address))

    async def fetch_pages(self) -> None:
        if not self._service.settings.fetch or len(self._pages) >= PAGES_AT_ONCE:
            return
        busy = set(self._pages)  # one that ends while we look would be fetched twice
        for teaser in await asyncio.to_thread(self._archive.teasers, PAGES_AT_ONCE):
            if teaser.id not in busy and teaser.id not in self._pages:
                self._pages[teaser.id] = asyncio.create_task(self._expand(teaser))

    async def _expand(self, teaser: Article) -> None:
        try:
            with self._service.attempt("fetching pages"):
                text = await self._page_text(teaser)
                await asyncio.to_thread(self._keep_page, teaser, text)
        finally:
            del self._pages[teaser.id]

    def _keep_page(self, teaser: Article, text: str | None) -> None:
        stored = self._archive.article(teaser.id)
        if stored and stored.digest == teaser.digest:  # if it was edited meanwhile, its page is fetched again
            self._archive.expand(teaser.id, text)
            self._service.queue.wake()

    async def _page_text(self, teaser: Article) -> str | None:
        subscription = self._subscriptions.get(teaser.feed or "")
        if not teaser.url or (subscription and not subscription.fetch):
            return None
        feed = subscription.feed if subscription else Feed(teaser.feed or "")
        for pause in (*self._retries, None):
            try:
                page = await self._crawler.get(teaser.url, feed)
                return await asyncio.to_thread(_complete, teaser, page.body)
            except FeedError as error:
                if pause is None or isinstance(error, RefusedError):
                    log.info("teaser kept", url=teaser.url, reason=str(error))
                    break
                await asyncio.sleep(max(pause, error.seconds if isinstance(error, BusyError) else 0))
        return None

    async def aclose(self) -> None:
        tasks = [*self._pages.values(), *self._reports]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._fetcher.aclose()


def _complete(teaser: Article, page: bytes) -> str:
    from feeds.pages import complete  # trafilatura is slow to load, and many daemons never need it

    return complete(teaser, page).text
