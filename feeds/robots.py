"""Fetch pages only where the site's robots.txt allows."""

import asyncio
import time
from collections import defaultdict
from functools import partial
from urllib.parse import urlsplit

from protego import Protego

from feeds.errors import BusyError, RefusedError
from feeds.http import Feed, Fetcher, Response

KEEP_SECONDS = 86_400
MAX_BYTES = 512_000  # RFC 9309 asks for 500 KiB


class Crawler:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._rules: dict[str, tuple[float, Protego]] = {}
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._next_visit: dict[str, float] = {}

    async def get(self, url: str, feed: Feed) -> Response:
        return await self._fetcher.get(url, feed, permit=partial(self._permit, feed))

    async def _permit(self, feed: Feed, url: str) -> None:
        site = "{}://{}".format(*urlsplit(url))
        async with self._asking[site]:
            if site not in self._rules or self._rules[site][0] < time.monotonic():
                found, now = await self._read_rules(site, feed), time.monotonic()
                self._rules = {other: kept for other, kept in self._rules.items() if kept[0] >= now}
                self._rules[site] = (now + KEEP_SECONDS, found)
        rules, agent, now = self._rules[site][1], self._fetcher.user_agent, time.monotonic()
        if not rules.can_fetch(url, agent):
            raise RefusedError("the site's robots.txt forbids it")
        if delay := rules.crawl_delay(agent):
            visit = max(now, self._next_visit.get(site, now))
            if visit - now > 60:
                raise BusyError("the site's robots.txt asks for a long delay", visit - now)
            self._next_visit[site] = visit + delay
            await asyncio.sleep(visit - now)

    async def _read_rules(self, site: str, feed: Feed) -> Protego:
        """By RFC 9309 a missing file allows everything, while a server error, which we let through, allows nothing."""
        try:
            body = (await self._fetcher.get(f"{site}/robots.txt", feed)).body
        except RefusedError:
            body = b""
        return Protego.parse(body[:MAX_BYTES].decode("utf-8-sig", errors="replace"))
