"""The article on a web page."""

import re
from dataclasses import replace

import trafilatura
from trafilatura.settings import Document

from feeds.article import Article, fingerprint
from feeds.dates import parse_date
from feeds.errors import RefusedError
from feeds.links import clean_link, story_key
from feeds.markup import join_story, tidy

# How publishers tell search engines that a page is for subscribers, even though they send its whole text.
PAYWALL = re.compile(
    rb"""isAccessibleForFree\\?["']?\s{0,9}(:|content=)\s{0,9}\\?["']?false"""
    rb"""|content_tier["']\s{1,9}content=["'](locked|metered)""",
    re.IGNORECASE,
)
SHARED_WORDS = 0.3


def _extract(page: bytes, with_metadata: bool) -> Document:
    try:
        document = trafilatura.bare_extraction(
            page,
            with_metadata=with_metadata,
            include_comments=False,
            include_tables=False,
            favor_precision=True,
            # The extensive search takes any year on the page for the date.
            date_extraction_params={"extensive_search": False, "original_date": True},
        )
    except Exception as error:  # or a page that trips the parser would be downloaded again for ever
        raise RefusedError(f"the page cannot be parsed ({type(error).__name__})") from error
    if not isinstance(document, Document) or not document.text:
        raise RefusedError("the page has no article text")
    return document


def parse_page(page: bytes, address: str = "") -> Article:
    """A page that the user handed over."""
    document = _extract(page, with_metadata=True)
    title = tidy(document.title or "")
    text = join_story(title, tidy(document.text or ""))
    url = clean_link(address or document.url or "")
    identity = fingerprint(story_key(url) if url and "/" in story_key(url) else text)
    return Article(identity, text, title, url, parse_date(document.date or ""))


def refuse_paywalled(page: bytes) -> None:
    if PAYWALL.search(page):
        raise RefusedError("the page is for subscribers")


def complete(teaser: Article, page: bytes) -> Article:
    """`teaser` with the body that its page has."""
    refuse_paywalled(page)
    text = join_story(teaser.title, body := tidy(_extract(page, with_metadata=False).text or ""))
    if len(text) <= len(teaser.text):
        raise RefusedError("the page says no more than the feed")
    # A consent form or a sign-in page comes with status 200 too.
    found = _words(body)
    if not any(len(words & found) >= SHARED_WORDS * len(words) > 0 for words in map(_words, teaser.text.split("\n"))):
        raise RefusedError("the page is not about the story")
    return replace(teaser, text=text, teaser=False)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
