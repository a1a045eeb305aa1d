"""Rows of the derived tables as records."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ontology.model import Ontology
from ontology.records import Amount, Mention
from store.claims import ACCEPTED, LIKELY, Claim
from store.database import ANY_OF, listing, moment
from store.entities import sighting_in
from store.keys import Sighting
from store.records import Entity, Evidence, Fact, Headline, Status
from store.vocabulary import entity_iri, fact_iri

BEST_FIRST = "grade DESC, verdict DESC, confidence DESC, published DESC, id"
AMOUNT = "CurrencyValue"


def headline(row: sqlite3.Row) -> Headline:
    return Headline(row["id"], row["title"], row["url"], moment(row["published"]), row["feed"])


class View:
    """One consistent look at the tables."""

    def __init__(self, db: sqlite3.Connection, ontology: Ontology) -> None:
        self.db, self.ontology = db, ontology

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self.db.execute(sql, values).fetchall()

    def _by(self, table: str, column: str, keys: Iterable[str | int]) -> dict[object, sqlite3.Row]:
        return {
            row[column]: row for row in self.rows(f"SELECT * FROM {table} WHERE {column} IN {ANY_OF}", listing(keys))
        }

    def entity(self, row: sqlite3.Row) -> Entity:
        return Entity(row["id"], entity_iri(row["id"], self.ontology), row["label"], row["kind"])

    def entities(self, ids: Iterable[str]) -> dict[str, Entity]:
        return {row["id"]: self.entity(row) for row in self._by("entities", "id", set(ids)).values()}

    def facts(self, rows: Sequence[sqlite3.Row], evidence: Sequence[sqlite3.Row] | None = None) -> list[Fact]:
        """Without `evidence`, each fact comes with its best."""
        if evidence is None:
            best = f"SELECT id FROM evidence WHERE fact = f.value ORDER BY {BEST_FIRST} LIMIT 1"
            sql = f"SELECT * FROM evidence WHERE id IN (SELECT ({best}) FROM json_each(?) f)"
            evidence = self.rows(sql, listing(row["id"] for row in rows))
        by_fact = defaultdict(list)
        for row, item in zip(evidence, self._evidence(evidence), strict=True):
            by_fact[row["fact"]].append(item)
        entities = self.entities(row[side] for row in rows for side in ("subject", "object"))
        return [
            Fact(
                id=row["id"],
                iri=fact_iri(row["id"]),
                subject=entities[row["subject"]],
                relation=row["relation"],
                object=entities[row["object"]] if row["object"] else Amount(Decimal(row["value"]), row["currency"]),
                status=Status(row["status"]),
                confidence=row["confidence"],
                reports=row["reports"],
                first_reported=moment(row["first"]),
                last_confirmed=moment(row["last"]),
                ended=moment(row["ended"]),
                accepted_at=moment(row["accepted_at"]),
                verdict=None if row["verdict"] is None else bool(row["verdict"]),
                measure=row["measure"] or None,
                period=row["period"] or None,
                evidence=tuple(by_fact[row["id"]]),
            )
            for row in rows
        ]

    def claims(self, rows: Sequence[sqlite3.Row]) -> list[Claim]:
        names = self._by("names", "id", {row[side] for row in rows for side in ("subject", "object") if row[side]})
        return [
            Claim(
                row["relation"],
                sighting_in(names[row["subject"]]),
                sighting_in(names[row["object"]]) if row["object"] else None,
                *(row[column] for column in Claim._fields[3:]),
            )
            for row in rows
        ]

    def _evidence(self, rows: Sequence[sqlite3.Row]) -> list[Evidence]:
        articles = self._by("articles", "number", {row["article"] for row in rows})
        rules = self._by("rules", "id", {int(rule) for row in rows for rule in row["rules"].split()})
        return [
            Evidence(
                id=row["id"],
                article=headline(articles[row["article"]]),
                quote=claim.quote,
                sentence=(claim.sentence_start, claim.sentence_start + len(claim.quote)),
                subject=mention(claim.subject, claim.subject_start, claim.subject_end),
                object=mention(claim.object, claim.object_start, claim.object_end) if claim.object else _amount(claim),
                confidence=row["confidence"],
                accepted=row["grade"] == ACCEPTED,
                likely=row["grade"] >= LIKELY,
                rules=tuple(rules[int(rule)]["text"] for rule in row["rules"].split()),
                rule_version=articles[row["article"]]["version"],
                verdict=row["grade"] == ACCEPTED if row["verdict"] else None,
            )
            for row, claim in zip(rows, self.claims(rows), strict=True)
        ]


def mention(seen: Sighting, start: int, end: int) -> Mention:
    return Mention(start, end, seen.text, seen.kind, seen.name, seen.concept or None, seen.ticker or None)


def _amount(claim: Claim) -> Mention:
    text = claim.quote[claim.object_start - claim.sentence_start : claim.object_end - claim.sentence_start]
    amount = Amount(Decimal(claim.value), claim.currency)
    return Mention(claim.object_start, claim.object_end, text, AMOUNT, text, amount=amount)
