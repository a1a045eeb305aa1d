"""Keep the tables of names and entities in step with what has been read, touching only what a change can reach."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from store.clues import clues_in
from store.database import ANY_OF, listing
from store.keys import Sighting
from store.linking import Linker, Resolver

SCHEMA = """
CREATE TABLE IF NOT EXISTS names (
    id INTEGER PRIMARY KEY, name TEXT, text TEXT, kind TEXT, concept TEXT, ticker TEXT, partner TEXT, shown INT,
    uses INT, key TEXT, unmerged TEXT, entity TEXT, UNIQUE (name, text, kind, concept, ticker, partner, shown));
CREATE INDEX IF NOT EXISTS names_by_key ON names (key);
CREATE INDEX IF NOT EXISTS names_by_entity ON names (entity);
CREATE TABLE IF NOT EXISTS clues (clue TEXT, key TEXT, name INT, PRIMARY KEY (clue, key, name)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS clues_by_key ON clues (key);
CREATE TABLE IF NOT EXISTS mentions (
    article INT, verdict INT, name INT, PRIMARY KEY (article, verdict, name)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS mentions_by_name ON mentions (name);
CREATE TABLE IF NOT EXISTS entities (
    id TEXT PRIMARY KEY, label TEXT, kind TEXT, shown INT, search TEXT, description TEXT);
"""
SIGHTING = ", ".join(Sighting._fields)
_FIND = (
    "SELECT id, entity, EXISTS (SELECT 1 FROM names WHERE entity = n.entity AND (name, kind) != (n.name, n.kind))"
    f" FROM names n WHERE ({SIGHTING}) = (?, ?, ?, ?, ?, ?, ?)"
)


def sighting_in(row: sqlite3.Row) -> Sighting:
    return Sighting(
        row["name"], row["text"], row["kind"], row["concept"], row["ticker"], row["partner"], bool(row["shown"])
    )


class EntityUpdate:
    """The changes to names within one transaction. Add and remove mentions, then `link`, then `describe`."""

    def __init__(self, db: sqlite3.Connection, linker: Linker) -> None:
        self._db, self._linker = db, linker
        self.ids: dict[Sighting, int] = {}
        self._uses: Counter[int] = Counter()
        self._keys: set[str] = set()
        self._clues: set[str] = set()
        self._entities: set[str] = set()

    def mention(self, article: int, verdict: int, sightings: Iterable[Sighting]) -> None:
        names = [self.ids.get(sighting) or self._register(sighting) for sighting in sightings]
        self._uses.update(names)
        self._db.executemany("INSERT INTO mentions VALUES (?, ?, ?)", [(article, verdict, name) for name in names])

    def unmention(self, where: str, values: tuple[int, ...]) -> None:
        gone = self._db.execute(f"DELETE FROM mentions WHERE {where} RETURNING name", values).fetchall()
        self._uses.subtract(row["name"] for row in gone)
        self._entities.update(self._entities_of(row["name"] for row in gone))

    def _entities_of(self, names: Iterable[int]) -> list[str]:
        return [row[0] for row in self._db.execute(f"SELECT entity FROM names WHERE id IN {ANY_OF}", (listing(names),))]

    def _register(self, sighting: Sighting) -> int:
        if row := self._db.execute(_FIND, sighting).fetchone():
            name: int
            name, entity, is_contested = row
            if is_contested and entity not in self._linker.lexicon.ontology.instances:  # counts choose name and class
                self._entities.add(entity)
        else:
            key = self._linker.key(sighting)
            insert = "INSERT INTO names VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, ?, '', '')"
            name = self._db.execute(insert, (*sighting, key)).lastrowid or 0
            self._give_clues(name, sighting, key)
        self.ids[sighting] = name
        return name

    def _give_clues(self, name: int, sighting: Sighting, key: str) -> None:
        clues = clues_in(self._linker.lexicon, sighting, key)
        self._db.executemany("INSERT INTO clues VALUES (?, ?, ?)", [(clue, key, name) for clue in clues])
        self._keys.add(key)
        self._clues |= clues

    def _take_clues(self, name: int, key: str) -> None:
        gone = self._db.execute("DELETE FROM clues WHERE key = ? AND name = ? RETURNING clue", (key, name))
        self._clues.update(row["clue"] for row in gone)
        self._keys.add(key)

    def rekey(self, where: str = "1", values: tuple[str, ...] = ()) -> None:
        """Look afresh at some names, after a change to the ontology or to people's corrections."""
        for row in self._db.execute(f"SELECT * FROM names WHERE {where}", values).fetchall():
            sighting = sighting_in(row)
            key = self._linker.key(sighting)
            self._take_clues(row["id"], row["key"])
            self._db.execute("UPDATE names SET key = ? WHERE id = ?", (key, row["id"]))
            self._give_clues(row["id"], sighting, key)
            self._entities.add(row["entity"])

    def link(self) -> list[int]:
        """Give each affected name its entity, and return the names that had another before."""
        db = self._db
        changed = [(change, name) for name, change in self._uses.items() if change]
        db.executemany("UPDATE names SET uses = uses + ? WHERE id = ?", changed)
        fewer = listing(name for change, name in changed if change < 0)
        for row in db.execute(f"DELETE FROM names WHERE id IN {ANY_OF} AND uses = 0 RETURNING *", (fewer,)).fetchall():
            self._take_clues(row["id"], row["key"])

        @cache
        def holders(clue: str) -> list[str]:
            return [row[0] for row in db.execute("SELECT DISTINCT key FROM clues WHERE clue = ?", (clue,))]

        @cache
        def clues(key: str) -> list[str]:
            return [row[0] for row in db.execute("SELECT DISTINCT clue FROM clues WHERE key = ?", (key,))]

        resolver = Resolver(self._linker, holders, clues)
        entity_of = cache(resolver.entity)
        keys = listing(resolver.affected(self._keys, self._clues))
        updates, moved = [], []
        for name, key, was_unmerged, was in db.execute(
            f"SELECT id, key, unmerged, entity FROM names WHERE key IN {ANY_OF}", (keys,)
        ):
            unmerged = entity_of(key)
            entity = self._linker.merged(unmerged)
            if (unmerged, entity) != (was_unmerged, was):
                updates.append((unmerged, entity, name))
                self._entities |= {was, entity}
                if was and was != entity:
                    moved.append(name)
        db.executemany("UPDATE names SET unmerged = ?, entity = ? WHERE id = ?", updates)
        return moved

    def describe(self) -> set[str]:
        """Bring the entities' labels, names and classes up to date, and return those that changed."""
        db = self._db
        ids = (listing(self._entities),)
        old = dict(db.execute(f"SELECT id, description FROM entities WHERE id IN {ANY_OF}", ids).fetchall())
        rows = db.execute(f"SELECT * FROM names WHERE entity IN {ANY_OF} ORDER BY entity", ids)
        updates = []
        for entity, group in groupby(rows, key=lambda row: row["entity"]):
            about = self._linker.describe(entity, ((sighting_in(row), row["key"], row["uses"]) for row in group))
            packed = json.dumps(about)
            if old.pop(entity, None) != packed:
                search = "\n".join(("", about.label, *about.names, *about.tickers, "")).casefold()
                updates.append((entity, about.label, about.kind, about.shown, search, packed))
        db.executemany("REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?)", updates)
        db.execute(f"DELETE FROM entities WHERE id IN {ANY_OF}", (listing(old),))
        return {*old, *(update[0] for update in updates)}
