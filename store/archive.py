"""The source of truth: articles, the work queue, people's decisions and small state such as that of feeds."""

import json
import sqlite3
import time
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any

from feeds.article import Article, fingerprint
from ontology.errors import InputError
from store.database import ANY_OF, DAY, UNDATED, Database, listing, moment, printable, seconds
from store.records import Queued, SetAside

ATTEMPTS = 3
WATCHLIST_LIMIT = 5000

_SCHEMA = """
CREATE TABLE IF NOT EXISTS articles (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, revision INT, seen INT, published INT, feed TEXT, page INT, whole INT,
    wording TEXT, title TEXT, url TEXT, tags TEXT, label TEXT, text TEXT);
CREATE INDEX IF NOT EXISTS articles_by_wording ON articles (wording);
CREATE INDEX IF NOT EXISTS articles_by_page ON articles (page, feed) WHERE page > 0;
CREATE INDEX IF NOT EXISTS articles_by_date ON articles (published, revision);
CREATE TABLE IF NOT EXISTS versions (id TEXT, digest TEXT, PRIMARY KEY (id, digest)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS queue (number INTEGER PRIMARY KEY, attempts INT DEFAULT 0, error TEXT);
CREATE INDEX IF NOT EXISTS queue_by_attempts ON queue (attempts);
CREATE TABLE IF NOT EXISTS parses (number INTEGER PRIMARY KEY, parses BLOB);
CREATE TABLE IF NOT EXISTS decisions (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, body TEXT, made INT);
CREATE TABLE IF NOT EXISTS delays (seconds REAL);
CREATE TABLE IF NOT EXISTS memory (key TEXT PRIMARY KEY, value TEXT)
"""
_QUEUED = "SELECT * FROM articles LEFT JOIN parses USING (number) LEFT JOIN queue USING (number)"
_DELAYS_KEPT = 1000
_WATCHLIST = "store:watchlist"


class Page(IntEnum):
    NOT_NEEDED = 0
    WANTED = 1
    FETCHED = 2
    REFUSED = 3


class Archive:
    def __init__(self, path: Path) -> None:
        self.database = Database(path, _SCHEMA)

    def add(self, articles: Iterable[Article]) -> int:
        """Keep and queue what is new or edited, and say how many that was."""
        batch = list(articles)  # a slow source must not hold the lock
        with self.database.writing() as db:
            return sum(_add(db, article, int(time.time())) for article in batch)

    def is_new(self, article: Article) -> bool:
        return not self._rows("SELECT 1 FROM versions WHERE id = ? AND digest = ?", article.id, article.digest)

    def article(self, article_id: str) -> Article | None:
        queued = self.queued(article_id)
        return queued.article if queued else None

    def queued(self, article_id: str) -> Queued | None:
        return next(iter(self._queued("WHERE id = ?", article_id)), None)

    def numbered(self, numbers: Iterable[int]) -> list[Queued]:
        return self._queued(f"WHERE number IN {ANY_OF} ORDER BY number", listing(numbers))

    def latest(self, limit: int, containing: Sequence[str] = ()) -> list[Queued]:
        """The newest articles that have been read; with `containing`, those that have one of the words."""
        test = " OR ".join("instr(lower(text), lower(?))" for _ in containing) or "1"
        return self._queued(f"WHERE attempts IS NULL AND ({test}) ORDER BY published DESC LIMIT ?", *containing, limit)

    def teasers(self, limit: int) -> list[Article]:
        rows = self._rows(
            "SELECT * FROM articles WHERE page > 0 AND page = ? ORDER BY number LIMIT ?", Page.WANTED, limit
        )
        return [_article(row) for row in rows]

    def expand(self, article_id: str, text: str | None) -> None:
        """Give a teaser the text of its page, or None where the page was refused."""
        with self.database.writing() as db:
            page = Page.REFUSED if text is None else Page.FETCHED
            found = db.execute("UPDATE articles SET page = ? WHERE id = ? RETURNING *", (page, article_id)).fetchall()
            if found and text is not None and printable(text) != found[0]["text"]:
                db.execute(
                    "UPDATE articles SET text = ?, whole = 1, revision = revision + 1, seen = ? WHERE id = ?",
                    (printable(text), int(time.time()), article_id),
                )
                _enqueue(db, found[0]["number"])

    def pages(self) -> dict[tuple[str, int], int]:
        rows = self._rows("SELECT feed, page, count(*) FROM articles WHERE page > 0 GROUP BY page, feed")
        return {(feed, page): count for feed, page, count in rows}

    def pending(self, limit: int, skip: Collection[str] = ()) -> list[Queued]:
        rows = self._rows(
            "SELECT * FROM queue CROSS JOIN articles USING (number) LEFT JOIN parses USING (number)"
            f" WHERE attempts < ? AND id NOT IN {ANY_OF} ORDER BY attempts, queue.number LIMIT ?",
            *(ATTEMPTS, listing(skip), limit),
        )
        return [_queued(row) for row in rows]

    def revisions(self, numbers: Iterable[int] | None = None) -> dict[int, int]:
        if numbers is None:
            return dict(self._rows("SELECT number, revision FROM articles"))
        return dict(self._rows(f"SELECT number, revision FROM articles WHERE number IN {ANY_OF}", listing(numbers)))

    def keep_parses(self, read: Iterable[tuple[Queued, bytes]]) -> None:
        with self.database.writing() as db:
            _keep_parses(db, read)

    def finish(self, read: Iterable[tuple[Queued, bytes]], delays: Iterable[float]) -> None:
        """Mark articles done, unless they have been edited since they were handed out."""
        with self.database.writing() as db:
            db.executemany("DELETE FROM queue WHERE number = ?", [(number,) for number in _keep_parses(db, read)])
            db.executemany("INSERT INTO delays VALUES (?)", [(delay,) for delay in delays])
            db.execute("DELETE FROM delays WHERE rowid <= (SELECT max(rowid) FROM delays) - ?", (_DELAYS_KEPT,))

    def delays(self) -> list[float]:
        return [row[0] for row in self._rows("SELECT seconds FROM delays")]

    def requeue(self, numbers: Iterable[int]) -> None:
        with self.database.writing() as db:
            db.executemany("INSERT OR IGNORE INTO queue (number) VALUES (?)", [(number,) for number in numbers])

    def fail(self, article_id: str, error: str) -> bool:
        """Count a failed attempt, and say whether the article is now set aside."""
        with self.database.writing() as db:
            rows = db.execute(
                "UPDATE queue SET attempts = attempts + 1, error = ?"
                " WHERE number = (SELECT number FROM articles WHERE id = ?) RETURNING attempts",
                (printable(error), article_id),
            ).fetchall()
        return any(row["attempts"] >= ATTEMPTS for row in rows)

    def set_aside(self, limit: int = 100) -> list[SetAside]:
        rows = self._rows(
            "SELECT * FROM queue CROSS JOIN articles USING (number) WHERE attempts >= ? LIMIT ?", ATTEMPTS, limit
        )
        return [SetAside(_article(row), row["attempts"], row["error"]) for row in rows]

    def retry(self) -> int:
        with self.database.writing() as db:
            return db.execute("UPDATE queue SET attempts = 0 WHERE attempts >= ?", (ATTEMPTS,)).rowcount

    def sizes(self) -> tuple[int, int, int]:
        """How many articles there are in all, pending and set aside."""
        total, pending, aside = self._rows(
            "SELECT (SELECT count(*) FROM articles), total(attempts < ?1), total(attempts >= ?1) FROM queue", ATTEMPTS
        )[0]
        return total, int(pending), int(aside)

    def decide(self, kind: str, body: Any) -> int:
        with self.database.writing() as db:
            added = db.execute(
                "INSERT INTO decisions VALUES (NULL, ?, ?, ?)", (kind, json.dumps(body), int(time.time()))
            )
            return added.lastrowid or 0

    def withdraw(self, decision: int) -> None:
        with self.database.writing() as db:
            if not db.execute("DELETE FROM decisions WHERE id = ?", (decision,)).rowcount:
                raise InputError(f"there is no decision {decision} to undo: it may have been undone already")

    def decisions(self) -> list[tuple[int, str, Any, int]]:
        rows = self._rows("SELECT * FROM decisions ORDER BY id")
        return [(row["id"], row["kind"], json.loads(row["body"]), row["made"]) for row in rows]

    def watchlist(self) -> list[str]:
        return list(self.recall(_WATCHLIST) or ())

    def set_watchlist(self, terms: Iterable[str]) -> None:
        tidy = (" ".join(printable(term).replace("\ufeff", "").split()) for term in terms)
        unique = list({term.casefold(): term for term in tidy if term}.values())
        if len(unique) > WATCHLIST_LIMIT:
            raise InputError(f"a watchlist holds at most {WATCHLIST_LIMIT} names, and this one has {len(unique)}")
        self.remember(_WATCHLIST, unique)

    def remember(self, key: str, value: Any) -> None:
        with self.database.writing() as db:
            db.execute("REPLACE INTO memory VALUES (?, ?)", (key, json.dumps(value)))

    def recall(self, key: str) -> Any:
        rows = self._rows("SELECT value FROM memory WHERE key = ?", key)
        return json.loads(rows[0]["value"]) if rows else None

    def recall_all(self, prefix: str) -> dict[str, Any]:
        rows = self._rows("SELECT * FROM memory WHERE instr(key, ?) = 1 ORDER BY key", prefix)
        return {key: json.loads(value) for key, value in rows}

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self.database.reading() as db:
            return db.execute(sql, values).fetchall()

    def _queued(self, clause: str, *values: object) -> list[Queued]:
        return [_queued(row) for row in self._rows(f"{_QUEUED} {clause}", *values)]


def _add(db: sqlite3.Connection, article: Article, now: int) -> bool:
    if not db.execute("INSERT OR IGNORE INTO versions VALUES (?, ?)", (article.id, article.digest)).rowcount:
        return False
    published = seconds(article.published)
    if published > now + DAY:  # one wrong date would otherwise outrank every true report
        published = now
    wording = fingerprint(*article.text.split())
    kept = db.execute("SELECT * FROM articles WHERE id = ?", (article.id,)).fetchone()
    is_copy = False
    if kept is None:
        kept = db.execute("SELECT * FROM articles WHERE wording = ?", (wording,)).fetchone()
        is_copy = kept is not None
        # Of several copies the first published stands for the story, whichever arrived first.
        if is_copy and _seniority(kept["published"], kept["id"]) < _seniority(published, article.id):
            return False
    elif UNDATED < published < kept["published"]:
        return False  # an older version, come late
    if kept and kept["whole"] and article.teaser:
        if kept["page"] and not is_copy:
            db.execute("UPDATE articles SET page = ? WHERE number = ?", (Page.WANTED, kept["number"]))
        return False
    if kept and published == UNDATED:
        published = kept["published"]
    number, revision = (kept["number"], kept["revision"] + 1) if kept else (None, 1)
    tags = [(printable(name), kind) for name, kind in article.tags]
    page = Page.WANTED if article.teaser else Page.NOT_NEEDED
    feed = article.feed or (kept["feed"] if kept else None)
    head = (number, article.id, revision, now, published, feed, page, not article.teaser, wording)
    body = (printable(article.title), article.url, json.dumps(tags), json.dumps(article.label), printable(article.text))
    stored = db.execute(f"REPLACE INTO articles VALUES ({', '.join('?' * 14)})", head + body)
    _enqueue(db, stored.lastrowid or 0)
    return not is_copy


def _keep_parses(db: sqlite3.Connection, read: Iterable[tuple[Queued, bytes]]) -> list[int]:
    """Keep them for the articles whose text is still the one that was parsed, and return those."""
    unedited = []
    for queued, parses in read:
        same = "SELECT 1 FROM articles WHERE number = ? AND revision = ?"
        if db.execute(same, (queued.number, queued.revision)).fetchone():
            unedited.append(queued.number)
            if parses and parses != queued.parses:
                db.execute("REPLACE INTO parses VALUES (?, ?)", (queued.number, parses))
    return unedited


def _seniority(published: int, article_id: str) -> tuple[bool, int, str]:
    return published == UNDATED, published, article_id


def _enqueue(db: sqlite3.Connection, number: int) -> None:
    db.execute("REPLACE INTO queue (number) VALUES (?)", (number,))
    db.execute("DELETE FROM parses WHERE number = ?", (number,))


def _article(row: sqlite3.Row) -> Article:
    return Article(
        id=row["id"],
        text=row["text"],
        title=row["title"],
        url=row["url"],
        published=moment(row["published"]),
        feed=row["feed"],
        tags=tuple((name, kind) for name, kind in json.loads(row["tags"])),
        teaser=row["page"] == Page.WANTED,
        label=json.loads(row["label"]),
    )


def _queued(row: sqlite3.Row) -> Queued:
    return Queued(
        _article(row), row["parses"] or b"", row["attempts"] or 0, row["number"], row["revision"], row["seen"]
    )
