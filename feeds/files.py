"""Articles in local files: text, HTML, feeds and JSON Lines, compressed or not. Nothing here makes a request."""

import bz2
import gzip
import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from feeds.article import Article, fingerprint
from feeds.dates import parse_date
from feeds.errors import FeedError
from feeds.links import clean_link, story_key

STDIN = Path("-")
MAX_BYTES = 50_000_000
"""Of a line of JSON, or of a whole file of any other kind."""
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
PAGE_SUFFIXES = {".html", ".htm", ".xhtml"}
FEED_SUFFIXES = {".xml", ".rss", ".atom", ".rdf"}
SUFFIXES = {".txt", ".text", *JSON_SUFFIXES, *PAGE_SUFFIXES, *FEED_SUFFIXES}
SURROGATE = re.compile("[\ud800-\udfff]")


def list_files(path: Path) -> list[Path]:
    """`path`, or the files under it that can hold articles."""
    if path != STDIN and not path.exists():
        raise FeedError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if _suffix(file) in SUFFIXES and file.is_file()
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        raise FeedError(f"{path} has no file that ends in any of {' '.join(sorted(SUFFIXES))}")
    return files


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


def read_file(path: Path) -> Iterator[Article | FeedError]:
    """The articles in order. What cannot be read takes its place as an error, so one bad line costs only itself."""
    name = "standard input" if path == STDIN else str(path)
    try:
        with sys.stdin.buffer if path == STDIN else OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            head = stream.peek(4096)  # type: ignore[union-attr]
            encoding = json.detect_encoding(head)
            start = head.decode(encoding, errors="replace").lstrip()
            if _suffix(path) in JSON_SUFFIXES or re.match(r'(\[\s*)?\{\s*"', start):
                yield from _read_lines(stream, encoding, start, name)
                return
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise FeedError(f"it is larger than {MAX_BYTES:,} bytes: split it, or use JSON Lines")
        yield from _read_document(data, start, path)
    except (FeedError, OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        yield FeedError(f"{name}: {getattr(error, 'strerror', None) or error}")


def looks_like_feed(start: str) -> bool:
    return bool(re.match(r"\s*<", start) and re.search(r"<(rss|feed|rdf:RDF)[\s>]", start))


def _read_document(data: bytes, start: str, path: Path) -> list[Article]:
    # The parsers are imported late, as each takes longer to load than a short article takes to read.
    if _suffix(path) in FEED_SUFFIXES or looks_like_feed(start):
        from feeds.parsing import parse_feed

        return [replace(item.article, teaser=False) for item in parse_feed(data)]
    if _suffix(path) in PAGE_SUFFIXES or re.match(r"<(!doctype )?html", start, re.IGNORECASE):
        from feeds.pages import parse_page

        return [replace(parse_page(data), label=path.name)]
    text = decode(data)
    if text is None or start.startswith("%PDF"):
        raise FeedError("it is not UTF-8 text: save it as UTF-8 text, HTML, a feed or JSON Lines")
    if not (text := "\n".join(line.rstrip() for line in text.replace("\xa0", " ").strip().split("\n"))):
        raise FeedError("it is empty")
    return [Article(fingerprint(text), text, _headline(text), label=None if path == STDIN else path.name)]


def decode(data: bytes) -> str | None:
    """What an editor saved, with plain line ends. None if it is not UTF-8 or UTF-16 text."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else re.sub(r"\r\n?", "\n", text)


def _headline(text: str) -> str:
    first, blank, _ = text.partition("\n\n")
    return first.strip() if blank and "\n" not in first else ""


def _records(file: IO[str], start: str) -> Iterator[tuple[str, str]]:
    """Each with its place. A JSON array, or one object over several lines, is as good as JSON Lines."""
    if re.match(r"\[|\{\s*\n", start):
        if len(document := file.read(MAX_BYTES)) == MAX_BYTES:
            raise FeedError(f"it is longer than {MAX_BYTES:,} characters: use JSON Lines, with one object a line")
        whole = _json(document)
        for number, record in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield f"item {number}", json.dumps(record)
        return
    for number, line in enumerate(iter(lambda: file.readline(MAX_BYTES), ""), 1):
        if len(line) == MAX_BYTES:
            raise FeedError(f"line {number} is longer than {MAX_BYTES:,} characters")
        if line.strip():
            yield f"line {number}", line


def _read_lines(stream: IO[bytes], encoding: str, start: str, name: str) -> Iterator[Article | FeedError]:
    texts: dict[str, int] = {}
    for place, line in _records(io.TextIOWrapper(stream, encoding, errors="surrogateescape"), start):
        try:
            article = _read_record(_json(line))
        except FeedError as error:
            yield FeedError(f"{name}, {place}: {error}")
            continue
        # Two passages of one page are two articles, not an edit.
        if texts.setdefault(article.id, hash(article.text)) != hash(article.text):
            article = replace(article, id=fingerprint(article.id, article.text))
        yield article


def _json(line: str) -> object:
    if not line.isascii() and SURROGATE.search(line):
        raise FeedError("it is not UTF-8: save the file as UTF-8")
    try:
        return json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise FeedError(f"it is not JSON ({getattr(error, 'msg', 'too deep or too long')})") from error


def _read_record(record: object) -> Article:
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise FeedError('expected an object with a "text" string')
    text, title, link, date = (
        SURROGATE.sub("\ufffd", str(record.get(key) or "")) for key in ("text", "title", "url", "published")
    )
    published = parse_date(date)
    if date and not published:
        raise FeedError(f'"published" is {date[:40]!r}: write it as 2024-01-31 or 2024-01-31T09:30:00Z')
    label = record.get("id")
    url = clean_link(link)
    return Article(
        id=fingerprint(story_key(url)) if url else fingerprint(text, str(published)),
        text=text,
        title=title or _headline(text),
        url=url,
        published=published,
        label=label if label is None or isinstance(label, int) else SURROGATE.sub("\ufffd", str(label)),
    )
