"""The list of subscriptions that feed readers export."""

from pathlib import Path

from lxml import etree

from feeds.errors import FeedError
from feeds.files import decode


def read_opml(path: Path) -> list[str]:
    """The feeds' addresses, once each."""
    # Exports are often not well formed: above all they have bare ampersands, which a recovering XML parser drops.
    parser = etree.HTMLParser(encoding="utf-8")
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise FeedError(f"cannot read {path}: {error.strerror}") from error
    if text is None:
        raise FeedError(f"{path} is not UTF-8 text: save it as UTF-8")
    root = etree.fromstring(f"{text} ".encode(), parser)
    outlines = () if root is None else root.iter("outline")
    urls = [url for outline in outlines if (url := outline.get("xmlurl", "").strip())]
    if not urls:
        raise FeedError(f"{path} lists no feeds: expected OPML, with an xmlUrl in each <outline>")
    return list(dict.fromkeys(urls))
