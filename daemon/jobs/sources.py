"""The articles in what a user names on the command line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from daemon.home import Home
from feeds.article import Article
from feeds.errors import FeedError
from feeds.files import list_files, looks_like_feed, read_file


def read_paths(paths: Iterable[Path]) -> Iterator[Article | FeedError]:
    """A missing path is reported at once, before any work is done."""
    files = [file for path in paths for file in list_files(path)]
    return chain.from_iterable(map(read_file, files))


def read_sources(sources: Sequence[str], home: Home) -> Iterator[Article | FeedError]:
    urls = [source for source in sources if re.match("https?://", source, re.IGNORECASE)]
    files = read_paths(Path(source) for source in sources if source not in urls)
    if not urls:
        return files
    import asyncio

    return chain(files, asyncio.run(_download(urls, home)))


async def _download(urls: Sequence[str], home: Home) -> list[Article | FeedError]:
    from contextlib import aclosing

    from daemon.jobs.poller import fetcher_for
    from daemon.settings import load_settings
    from feeds.http import Feed
    from feeds.links import clean_link

    found: list[Article | FeedError] = []
    async with aclosing(fetcher_for(load_settings(home))) as fetcher:
        for url in urls:
            if not clean_link(url):
                raise FeedError("one of the addresses has no valid host name or port")
            feed = Feed(url)
            try:
                response = await fetcher.get(url, feed)
                found += _articles(response.body, response.url, response.headers.get("content-type", ""), feed.secrets)
            except FeedError as error:
                found.append(FeedError(f"{feed.address}: {error}"))
    return found


def _articles(body: bytes, url: str, media_type: str, secrets: set[str]) -> list[Article]:
    from dataclasses import replace

    from feeds.pages import parse_page, refuse_paywalled
    from feeds.parsing import parse_feed

    if looks_like_feed(body[:4096].decode("utf-8-sig", errors="replace")):
        return [replace(item.article, teaser=False) for item in parse_feed(body, url, media_type, secrets)]
    refuse_paywalled(body)
    return [parse_page(body, url)]
