"""Requests that end, stay small, spare the server and go only where they should."""

import asyncio
import base64
import socket
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx

from feeds.dates import parse_date
from feeds.errors import BusyError, FeedError, RefusedError
from feeds.links import is_loopback, is_public, public_address, query_secrets

USER_AGENT = "factwire/0.1 (feed reader)"
MAX_BYTES = 10_000_000
MAX_REDIRECTS = 5
TURN_SECONDS = 2
DEFAULT_WAIT, LONGEST_WAIT = 60, 86_400
HINTS = {
    401: "check the feed's credentials",
    403: "the publisher may refuse our user agent (the `user_agent` setting) or want credentials",
    404: "check the address",
    410: "the publisher has closed it",
}


@dataclass(frozen=True)
class Feed:
    """Where a feed is and how to be let in. Its credentials go to its own server alone."""

    url: str = field(repr=False)
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @cached_property
    def address(self) -> str:
        """Its name in logs and in the store."""
        return public_address(self.url)

    @property
    def secrets(self) -> set[str]:
        return {*query_secrets(self.url), httpx.URL(self.url).password, self.password, *self.headers.values()} - {""}

    def credentials_for(self, url: httpx.URL) -> dict[str, str]:
        own = httpx.URL(self.url)
        if (url.host, url.port) != (own.host, own.port) or url.scheme not in (own.scheme, "https"):
            return {}
        login = f"{self.username or own.username}:{self.password or own.password}"
        basic = {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"} if login != ":" else {}
        return basic | dict(self.headers)


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    """After redirects, without credentials."""
    status: int
    headers: Mapping[str, str]
    body: bytes


class _Host:
    """Paces the requests to one server."""

    def __init__(self, turns: int, local: bool) -> None:
        self._turns = asyncio.Semaphore(turns)
        self._local = local
        self._busy: tuple[httpx.URL | None, float] = (None, 0.0)
        self.closed_until = 0.0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """A turn lasts a fixed time, so a request that hangs holds up no other. This machine needs no sparing."""
        await self._turns.acquire()
        loop = asyncio.get_running_loop()
        over = loop.create_future()
        over.add_done_callback(lambda _: self._turns.release())
        loop.call_later(TURN_SECONDS, over.cancel)
        try:
            if (wait := self.closed_until - time.monotonic()) > 0:
                raise BusyError("the server asked us to slow down (HTTP 429)", wait)
            yield
        finally:
            if self._local:
                over.cancel()

    def note_too_many(self, url: httpx.URL, seconds: float) -> None:
        """One address may have a limit of its own. When a second is refused as well, the limit is the server's."""
        (other, until), now = self._busy, time.monotonic()
        if other != url and now < until:
            self.closed_until = now + seconds
        self._busy = (url, now + seconds)


class Fetcher:
    def __init__(
        self, user_agent: str = USER_AGENT, timeout: float = 30, max_bytes: int = MAX_BYTES, per_host: int = 3
    ) -> None:
        self.user_agent, self._timeout, self._max_bytes, self._per_host = user_agent, timeout, max_bytes, per_host
        self._hosts: dict[bytes, _Host] = {}
        self._client = httpx.AsyncClient(
            timeout=None,
            # Each request has its own connection, whose address is checked.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            mounts=dict.fromkeys(("all://127.0.0.1", "all://[::1]", "all://localhost")),  # no proxy can reach these
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    async def get(
        self,
        url: str,
        feed: Feed,
        headers: Mapping[str, str] | None = None,
        permit: Callable[[str], Awaitable[None]] | None = None,
    ) -> Response:
        """Fetch `url` on behalf of `feed`. `permit` is asked before each hop, and may raise to forbid it."""
        seconds_left = self._timeout
        try:
            target = httpx.URL(url)
            for _ in range(MAX_REDIRECTS + 1):
                if target.scheme not in ("http", "https") or not target.host:
                    raise RefusedError("it leads to something other than a web address")
                target = target.copy_with(userinfo=b"")
                if permit:
                    await permit(str(target))
                host = self._hosts.setdefault(target.netloc, _Host(self._per_host, is_loopback(target.host)))
                async with host.turn(), asyncio.timeout(seconds_left):
                    started = time.monotonic()
                    response = await self._request(target, feed, headers or {})
                    seconds_left -= time.monotonic() - started
                if response.status not in (301, 302, 303, 307, 308) or "location" not in response.headers:
                    return _checked(response, host, target)
                target = target.join(response.headers["location"])
        except TimeoutError:
            raise FeedError(f"no complete answer within {self._timeout:g} s") from None
        except httpx.ConnectError as error:
            raise FeedError(f"cannot connect: {error}") from None
        except (httpx.HTTPError, httpx.InvalidURL, zlib.error, ValueError, OverflowError) as error:
            # Their messages may quote a header, and so a credential.
            raise FeedError(f"the exchange with the server broke down ({type(error).__name__})") from None
        raise FeedError(f"more than {MAX_REDIRECTS} redirects")

    async def _request(self, url: httpx.URL, feed: Feed, headers: Mapping[str, str]) -> Response:
        extensions = {} if url.host == httpx.URL(feed.url).host else {"trace": await _guard(url.raw_host.decode())}
        sent = httpx.Headers({"User-Agent": self.user_agent, "Accept-Encoding": "gzip", **headers})
        sent.update(feed.credentials_for(url))
        async with self._client.stream("GET", url, headers=sent, extensions=extensions) as response:
            body = await self._read(response) if response.is_success else b""
        return Response(public_address(str(url)), response.status_code, response.headers, body)

    async def _read(self, response: httpx.Response) -> bytes:
        # httpx would inflate a chunk without bound.
        packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        body = bytearray()
        async for chunk in response.aiter_raw():
            body += inflater.decompress(chunk, self._max_bytes + 1 - len(body)) if packed else chunk
            if max(len(body), response.num_bytes_downloaded) > self._max_bytes:
                raise RefusedError(f"it is larger than the limit of {self._max_bytes:,} bytes (`max_download`)")
        return bytes(body)


async def _guard(host: str) -> Callable[[str, dict[str, Any]], Awaitable[None]]:
    """Refuse a private host now, and return a hook that checks again once connected, as DNS may change its answer."""
    refusal = RefusedError("it leads to a private address")
    with suppress(socket.gaierror):  # behind a proxy, names need not resolve here
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
        if not all(is_public(str(address[0])) for *_, address in found):
            raise refusal
    direct = True

    async def trace(event: str, details: dict[str, Any]) -> None:
        nonlocal direct
        if event == "connection.connect_tcp.started":
            direct = details["host"] == host
        elif event == "connection.connect_tcp.complete" and direct:
            stream = details["return_value"]
            if not is_public(stream.get_extra_info("server_addr")[0]):
                await stream.aclose()
                raise refusal

    return trace


def _checked(response: Response, host: _Host, url: httpx.URL) -> Response:
    status = response.status
    if status < 300 or status == HTTPStatus.NOT_MODIFIED:
        return response
    message = f"the server answered HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status == HTTPStatus.TOO_MANY_REQUESTS or (status >= 500 and "retry-after" in response.headers):
        seconds = retry_after(response.headers.get("retry-after", ""), time.time())
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            host.note_too_many(url, seconds)
        raise BusyError(message, seconds)
    if status >= 500 or status == HTTPStatus.REQUEST_TIMEOUT:
        raise FeedError(message)
    raise RefusedError(f"{message}: {HINTS[status]}" if status in HINTS else message)


def retry_after(header: str, now: float) -> float:
    if header.strip().isdecimal():
        return min(float(header), LONGEST_WAIT)
    moment = parse_date(header)
    return min(max(moment.timestamp() - now, 0), LONGEST_WAIT) if moment else DEFAULT_WAIT
