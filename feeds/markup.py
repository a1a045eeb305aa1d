"""HTML fragments as plain text."""

import html
import re

from lxml import etree

BLOCKS = ("p", "div", "br", "li", "tr", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
NOT_PROSE = ("script", "style", "figure", "figcaption", "iframe", "noscript")
TICKER = re.compile(r"<(?=[\w-]{0,12}\.[A-Z]{1,6}>)")
ENDLESS_REFERENCE = re.compile(r"&#\d{99,};?")  # `html.unescape` raises on one
UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")


def tidy(text: str) -> str:
    """One paragraph a line, with single spaces."""
    lines = (" ".join(line.split()) for line in UNPRINTABLE.sub("", text).splitlines())
    return "\n".join(filter(None, lines))


def plain_text(fragment: str) -> str:
    # Feeds call plain text HTML too, and there a line break ends a paragraph and <AAPL.O> is a ticker.
    if not re.search(r"</[a-z]|<(br|p|img|hr|!--)[\s/>]", fragment, re.IGNORECASE):
        return tidy(html.unescape(ENDLESS_REFERENCE.sub("", fragment)))
    root = etree.HTML(f"<div>{TICKER.sub(r'&lt;', ' '.join(tidy(fragment).split()))}</div>")
    etree.strip_elements(root, etree.Comment, *NOT_PROSE, with_tail=False)
    pieces = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        pieces.append("\n" if element.tag in BLOCKS else " " if element.tag in ("td", "th") else "")
        pieces.append((element.text if event == "start" else element.tail) or "")
    return tidy("".join(pieces))


def join_story(title: str, body: str) -> str:
    """The text of an article. A body that opens by repeating the headline gives it once."""
    first, _, rest = body.partition("\n")
    return "\n\n".join(filter(None, (title, rest if first == title else body)))
