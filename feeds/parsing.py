"""RSS and Atom documents as articles."""

import html
import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from html.entities import html5
from typing import Any
from urllib.parse import urlsplit

import feedparser
from feedparser.encodings import convert_to_utf8

from feeds.article import Article, fingerprint
from feeds.dates import parse_date
from feeds.errors import FeedError
from feeds.links import clean_link, story_key
from feeds.markup import UNPRINTABLE, join_story, plain_text, tidy

TEASER_WORDS = 150
READ_ON = re.compile(r"\s?(continue reading|read more|read the full (story|article))\W{0,5}$", re.IGNORECASE)
FLAWS = re.compile(
    r"(?P<literal><!\[CDATA\[.*?(?:\]\]>|\Z))"
    r"|&(?P<reference>#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};|\w{1,32};)?"
    r"|(?P<caption></?media:)(?:description|title|text)\b",
    re.DOTALL,
)
TAG_KINDS = {"nyt_org": "Organisation", "nyt_org_all": "Organisation", "nyt_per": "Person"}


@dataclass(frozen=True, slots=True)
class Item:
    article: Article
    guid: str
    """Empty where the publisher gave none, or gave the same to another story."""


def parse_feed(data: bytes, address: str = "", content_type: str = "", secrets: Collection[str] = ()) -> list[Item]:
    """The stories in a feed, once each. `address` is where it came from, and `secrets` must stay out of its links."""
    try:
        charset = content_type.partition(";")[2]
        xml = convert_to_utf8({"content-type": f"application/xml;{charset}"}, data, {}).decode()
        # Declared entities are disarmed, as a few of them can expand to gigabytes.
        xml = FLAWS.sub(_mend, UNPRINTABLE.sub("", xml)).replace("<!ENTITY", "<!IGNORED")
        parsed = feedparser.parse(
            io.BytesIO(xml.encode()),  # anything but a stream is tried as an address or a path
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # feedparser lets the errors of three parsers through
        raise FeedError(f"the feed is not readable XML ({type(error).__name__})") from error
    if not parsed.get("version"):
        found = "a web page" if re.search("<html", xml[:2000], re.IGNORECASE) else "something else"
        raise FeedError(f"expected RSS or Atom, but found {found if data.strip() else 'nothing'}")
    if parsed.bozo and not re.search(r"</(\w+:)?(rss|feed|RDF)\s*>", xml):
        del parsed.entries[-1:]  # the document was cut short, and with it the last story
    home = clean_link(parsed.feed.get("link", ""), address) or ""
    items = [item for entry in parsed.entries if (item := _read(entry, address or home, secrets)).article.text]
    return _identify(items, home, scope=home or parsed.feed.get("title") or address)


def _mend(flaw: re.Match[str]) -> str:
    if flaw["caption"]:
        return f"{flaw['caption']}ignored"  # feedparser takes a photo's caption for the story
    reference = flaw["reference"] or ""
    if flaw["literal"]:
        return flaw[0]
    if reference.startswith("#") or reference in html5:
        return html.escape(UNPRINTABLE.sub("", html.unescape(flaw[0])))
    return f"&amp;{reference}"


def _text(detail: Any) -> str:
    return tidy(detail["value"]) if detail.get("type") == "text/plain" else plain_text(detail["value"])


def _read(entry: Any, base: str, secrets: Collection[str]) -> Item:
    title = " ".join(_text(entry.title_detail).split()) if "title_detail" in entry else ""
    details = [detail for detail in (*entry.get("content", ()), entry.get("summary_detail")) if detail]
    body = max(map(_text, details), key=len, default="")
    body, cut_short = READ_ON.subn("", body)
    teaser = bool(cut_short) or body.endswith(("…", "...", "…]", "...]")) or len(body.split()) < TEASER_WORDS
    # An aggregator appends the publisher to the headline, and its body is only links to more headlines.
    headline, _, publisher = title.rpartition(" - ")
    if headline and body.startswith(f"{headline} {publisher}"):
        title, body, teaser = headline, "", False
    elif headline and publisher == entry.get("source", {}).get("title"):
        title = headline
    guid = entry.get("id", "")
    link = entry.get("feedburner_origlink") or entry.get("link", "")
    # feedparser offers any guid as the link, which only a whole address can be.
    url = clean_link(link, "" if link == guid and entry.get("guidislink") else base, secrets)
    article = Article(
        id="",
        text=join_story(title, body),
        title=title,
        url=url,
        published=_published(entry),
        tags=tuple(sorted(set(_tags(entry)))),
        teaser=teaser and url is not None,
    )
    return Item(article, guid)


def _published(entry: Any) -> datetime | None:
    for field in ("published", "updated"):
        if field not in entry:
            continue
        if moment := parse_date(entry[field]):
            return moment
        if parts := entry.get(f"{field}_parsed"):
            return parse_date("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*parts))
    return None


def _tags(entry: Any) -> Iterator[tuple[str, str]]:
    """The New York Times files names as an index does: "Doe, Jane Jr", "Mint Ltd, The", "Ebony (Magazine)"."""
    for tag in entry.get("tags", ()):
        kind = TAG_KINDS.get((tag.get("scheme") or "").rpartition("/")[2])
        name = " ".join((tag.get("term") or "").partition(" (")[0].removesuffix(", The").split())
        if kind == "Person" and (parts := re.fullmatch(r"([^,]+), (.+?)(,? (?:Jr|Sr|II|III|IV)\.?)?", name)):
            name = f"{parts[2]} {parts[1]}{(parts[3] or '').lstrip(',')}"
        if kind and name:
            yield name, kind


def _identify(items: list[Item], home: str, scope: str) -> list[Item]:
    """A story goes by its link, which outlasts edits and is the same in other feeds; failing that, by its guid."""
    headlines: dict[tuple[str, str], set[str]] = defaultdict(set)
    links = [story_key(item.article.url) if item.article.url else "" for item in items]
    for item, link in zip(items, links, strict=True):
        for key in (("link", link), ("guid", item.guid)):
            headlines[key].add(item.article.title or item.article.text)
    stories: dict[str, Item] = {}
    for item, link in zip(items, links, strict=True):
        article, parts = item.article, urlsplit(item.article.url or "")
        guid = item.guid if len(headlines["guid", item.guid]) == 1 else ""
        is_front_page = article.url == home or (parts.path == "/" and not parts.query)
        if link and not is_front_page and len(headlines["link", link]) == 1:
            article = replace(article, id=fingerprint(link))
        else:
            day = (article.published or datetime.min.replace(tzinfo=UTC)).date().isoformat()
            name = fingerprint(scope, guid) if guid else fingerprint(article.text, day)
            article = replace(article, id=name, teaser=False)
        stories.setdefault(article.id, Item(article, fingerprint(guid) if guid else ""))
    return list(stories.values())
