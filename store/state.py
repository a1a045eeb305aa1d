"""Everything that is derived from the articles: tables of entities and facts, and the graph that mirrors them.

A change is one SQLite transaction, which also journals the triples to remove and add. `publish` plays the journal to
the graph and clears it, so a crash between the two is made good at the next start.
"""

import json
import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

from feeds.article import fingerprint
from ontology.model import Ontology, Relation
from ontology.records import Reading
from store import claims, entities, facts
from store.claims import ACCEPTED, WEAK, Decisions, Finding
from store.database import ANY_OF, Database, disk_errors, listing, seconds
from store.entities import EntityUpdate
from store.facts import FactUpdate, Stated
from store.graph import Graph
from store.keys import Lexicon, Sighting
from store.linking import Corrections, Linker
from store.records import Queued
from store.triples import Lines, Renderer, ontology_quads, relation_lines

_SCHEMA = f"""{entities.SCHEMA}{facts.SCHEMA}
CREATE TABLE IF NOT EXISTS articles (
    number INTEGER PRIMARY KEY, id TEXT, revision INT, title TEXT, url TEXT, published INT, seen INT, feed TEXT,
    version TEXT, facts INT);
CREATE INDEX IF NOT EXISTS articles_by_date ON articles (published);
CREATE TABLE IF NOT EXISTS published (kind TEXT, node TEXT, statements BLOB, UNIQUE (kind, node));
CREATE TABLE IF NOT EXISTS journal (id INTEGER PRIMARY KEY, removed TEXT, added TEXT);
CREATE TABLE IF NOT EXISTS basis (key TEXT PRIMARY KEY, value TEXT)
"""
_TABLES = "facts.db"
_RENDERED_AT_ONCE = 500

Read = tuple[Queued, Reading, str]
"""An article, what was read in it, and the version of the rules."""


def basis_of(ontology: Ontology) -> str:
    """Changes when the ontology does in a way that bears on linking, on facts or on the graph."""
    traits = [replace(it, label="", domain="", range="", one_owner=False) for it in ontology.relations.values()]
    telling = sorted(repr(it) for it in traits if it != Relation(it.name, "", "", ""))
    return fingerprint(ontology.digest, *telling)


class State:
    """Writes are the caller's to take in turn. A new state has no graph until `complete`."""

    def __init__(self, folder: Path, ontology: Ontology, *, tables_from: "State | None" = None) -> None:
        self.folder = folder
        with disk_errors(folder):
            folder.mkdir(exist_ok=True)
        if tables_from:
            tables_from.database.copy(folder / _TABLES)
        self.database: Database = Database(folder / _TABLES, _SCHEMA)
        self.graph = Graph(folder / "graph")
        self.lexicon = Lexicon(ontology)
        self.unpublished = 0
        """Characters journalled since the graph was last brought up to date."""
        if tables_from:
            with self.database.writing() as db:
                db.execute("DELETE FROM basis WHERE key = 'ontology'")
                db.execute("DELETE FROM published")
                db.execute("DELETE FROM journal")

    @property
    def basis(self) -> str | None:
        with self.database.reading() as db:
            return _recall(db, "ontology")

    def numbers(self) -> list[int]:
        with self.database.reading() as db:
            return _column(db.execute("SELECT number FROM articles"))

    def update(self, read: Sequence[Read], decisions: Decisions, *, afresh: bool = False) -> int:
        """Take in articles and decisions, and say how many facts became accepted. `afresh` relinks everything."""
        linker = Linker(self.lexicon, decisions.corrections)
        with self.database.writing() as db:
            names, evidence = EntityUpdate(db, linker), FactUpdate(db, self.lexicon.ontology)
            stated = [self._take(db, item, names, evidence) for item in read]
            articles = _follow_verdicts(db, decisions, names, evidence, stated)
            _follow_corrections(db, decisions.corrections, names)
            if afresh:
                names.rekey()
            moved = f"SELECT DISTINCT article FROM mentions WHERE name IN {ANY_OF}"
            relinked = _column(db.execute(moved, (listing(names.link()),)))
            evidence.repoint(
                _column(db.execute("SELECT number FROM articles")) if afresh else relinked, all_dirty=afresh
            )
            evidence.add(stated, names.ids)
            changed_entities, changed_facts = names.describe(), evidence.settle()
            articles.update(relinked, (source.article for source in stated))
            if _recall(db, "ontology"):
                render = Renderer(db, linker)
                steps = (
                    _record(db, "entity", render.entities(changed_entities)),
                    _record(db, "fact", render.facts(changed_facts)),
                    _record(db, "article", render.articles(map(str, articles))),
                )
                removed, added = ("\n".join(filter(None, side)) for side in zip(*steps, strict=True))
                if removed or added:
                    db.execute("INSERT INTO journal (removed, added) VALUES (?, ?)", (removed, added))
                    self.unpublished += len(removed) + len(added)
        return evidence.newly_accepted

    def _take(self, db: sqlite3.Connection, read: Read, names: EntityUpdate, evidence: FactUpdate) -> Stated:
        queued, reading, version = read
        article, number = queued.article, queued.number
        if db.execute("SELECT 1 FROM articles WHERE number = ?", (number,)).fetchone():
            names.unmention("article = ?", (number,))
            evidence.retract("article = ?", (number,))
        findings = [claims.finding(extraction, article.text, self.lexicon) for extraction in reading.extractions]
        names.mention(number, 0, claims.sightings(reading, article.tags, self.lexicon) | _parties(findings))
        accepted = {
            (claim.relation, claim.subject.name, claim.object and claim.object.name, claim.value)
            for claim, _, grade, _ in findings
            if grade == ACCEPTED
        }
        published, title = seconds(article.published), article.title or article.text.lstrip().partition("\n")[0][:200]
        head = (number, article.id, queued.revision, title, article.url, published, queued.seen, article.feed)
        db.execute(f"REPLACE INTO articles VALUES (?{', ?' * 9})", (*head, version, len(accepted)))
        return Stated(number, 0, published, queued.seen, findings)

    def publish(self) -> None:
        with self.database.reading() as db:
            steps = db.execute("SELECT * FROM journal ORDER BY id").fetchall()
        if steps:
            self.graph.change((step["removed"], step["added"]) for step in steps)
            with self.database.writing() as db:
                db.execute("DELETE FROM journal")
        self.unpublished = 0

    def complete(self, decisions: Decisions) -> None:
        """Fill the graph from the tables, in bulk. From then on each update journals its changes."""
        ontology = self.lexicon.ontology
        with self.database.writing() as db:
            render = Renderer(db, Linker(self.lexicon, decisions.corrections))
            shown = _column(db.execute("SELECT id FROM entities WHERE shown"))
            everything = (
                ("entity", render.entities, {*ontology.instances, *shown}),
                ("fact", render.facts, _column(db.execute("SELECT id FROM facts WHERE listed"))),
                ("article", render.articles, _column(db.execute("SELECT number FROM articles"))),
            )
            self.graph.fill(
                ontology_quads(ontology),
                (
                    _record(db, kind, lines_of(some))[1]
                    for kind, lines_of, nodes in everything
                    for some in _chunks(nodes)
                ),
            )
            self.declare(ontology)
            db.execute("REPLACE INTO basis VALUES ('ontology', ?)", (basis_of(ontology),))

    def declare(self, ontology: Ontology) -> None:
        """Take an ontology that differs at most by relations without traits."""
        self.lexicon.ontology = ontology
        self.graph.change([("", "\n".join(relation_lines(ontology)))])

    def copy(self, target: Path) -> None:
        target.mkdir()
        self.database.copy(target / _TABLES)
        self.graph.copy(target / "graph")

    def close(self) -> None:
        self.database.close()
        self.graph.close()

    def discard(self) -> None:
        self.close()
        shutil.rmtree(self.folder, ignore_errors=True)


def _column(rows: sqlite3.Cursor) -> list[Any]:
    return [row[0] for row in rows]


def _chunks(nodes: Iterable[object]) -> Iterator[list[str]]:
    rest = map(str, nodes)
    while chunk := list(islice(rest, _RENDERED_AT_ONCE)):
        yield chunk


def _recall(db: sqlite3.Connection, key: str) -> str | None:
    row = db.execute("SELECT value FROM basis WHERE key = ?", (key,)).fetchone()
    return row["value"] if row else None


def _parties(findings: Iterable[Finding]) -> set[Sighting]:
    return {party for finding in findings for party in (finding.claim.subject, finding.claim.object) if party}


def _follow_verdicts(
    db: sqlite3.Connection, decisions: Decisions, names: EntityUpdate, evidence: FactUpdate, stated: list[Stated]
) -> set[int]:
    """Drop the evidence of undone verdicts and add that of new ones. Return the articles that lost some."""
    applied = dict(db.execute("SELECT verdict, article FROM evidence WHERE verdict > 0").fetchall())
    for number in applied.keys() - decisions.verdicts.keys():
        names.unmention("article = ? AND verdict = ?", (applied[number], number))
        evidence.retract("article = ? AND verdict = ?", (applied[number], number))
    for number in decisions.verdicts.keys() - applied.keys():
        verdict = decisions.verdicts[number]
        if row := db.execute("SELECT published FROM articles WHERE number = ?", (verdict.article,)).fetchone():
            findings = [Finding(verdict.claim, float(verdict.accept), ACCEPTED if verdict.accept else WEAK)]
            names.mention(verdict.article, number, _parties(findings))
            stated.append(Stated(verdict.article, number, row["published"], verdict.made, findings))
    return {applied[number] for number in applied.keys() - decisions.verdicts.keys()}


def _follow_corrections(db: sqlite3.Connection, new: Corrections, names: EntityUpdate) -> None:
    old = Corrections(**json.loads(_recall(db, "corrections") or "{}"))
    if old != new:
        merged = listing({entity for merge in old.merges.items() ^ new.merges.items() for entity in merge})
        split = listing(set(old.splits) ^ set(new.splits))
        reached = " OR ".join(f"{column} IN {ANY_OF}" for column in ("key", "unmerged", "entity", "name"))
        names.rekey(f"entity IN (SELECT entity FROM names WHERE {reached})", (merged, merged, merged, split))
        db.execute("REPLACE INTO basis VALUES ('corrections', ?)", (json.dumps(asdict(new)),))


def _record(db: sqlite3.Connection, kind: str, lines: Lines) -> tuple[str, str]:
    """Note what the graph is to say of these nodes, and return the statements to remove and to add."""
    known = f"SELECT node, statements FROM published WHERE kind = ? AND node IN {ANY_OF}"
    before = dict(db.execute(known, (kind, listing(lines))).fetchall())
    removed: list[str] = []
    added: list[str] = []
    for node, statements in lines.items():
        old = set(zlib.decompress(before[node]).decode().split("\n")) if node in before else set()
        new = set(statements)
        if not new:
            db.execute("DELETE FROM published WHERE kind = ? AND node = ?", (kind, node))
        elif new != old:
            packed = zlib.compress("\n".join(statements).encode(), 1)
            db.execute("REPLACE INTO published VALUES (?, ?, ?)", (kind, node, packed))
        removed += old - new
        added += new - old
    return "\n".join(removed), "\n".join(added)
