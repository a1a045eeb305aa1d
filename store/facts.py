"""Keep the tables of evidence and facts in step with what has been read, touching only what a change can reach."""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from feeds.article import fingerprint
from ontology.model import Ontology, Relation
from store import figures
from store.belief import Belief, Confirmation, Contest, Report, joint_cue, standing, weigh
from store.claims import ACCEPTED, Finding, relation_named
from store.database import ANY_OF, DAY, UNDATED, listing, moment
from store.keys import Sighting
from store.records import Status

SCHEMA = """
CREATE TABLE IF NOT EXISTS evidence (
    id INTEGER PRIMARY KEY, fact TEXT, article INT, verdict INT, published INT, seen INT, confidence REAL, grade INT,
    relation TEXT, subject INT, object INT, value TEXT, currency TEXT, sentence_start INT, subject_start INT,
    subject_end INT, object_start INT, object_end INT, quote TEXT, measure TEXT, period TEXT, rules TEXT);
CREATE INDEX IF NOT EXISTS evidence_by_fact ON evidence (fact, grade);
CREATE INDEX IF NOT EXISTS evidence_by_article ON evidence (article);
CREATE INDEX IF NOT EXISTS evidence_by_verdict ON evidence (verdict) WHERE verdict > 0;
CREATE TABLE IF NOT EXISTS rules (id INTEGER PRIMARY KEY, text TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS facts (
    id TEXT UNIQUE, subject TEXT, relation TEXT, object TEXT, value TEXT, currency TEXT,
    believed INT, listed INT, verdict INT, confidence REAL, reports INT, first INT, last INT, accepted_at INT,
    measure TEXT, period TEXT, doubt REAL, status TEXT, ended INT, expires INT);
CREATE INDEX IF NOT EXISTS facts_by_subject ON facts (subject, relation) WHERE believed;
CREATE INDEX IF NOT EXISTS facts_by_object ON facts (object, relation) WHERE believed;
CREATE INDEX IF NOT EXISTS facts_by_date ON facts (last, confidence) WHERE believed;
CREATE INDEX IF NOT EXISTS facts_by_acceptance ON facts (accepted_at, last) WHERE believed;
CREATE INDEX IF NOT EXISTS facts_by_expiry ON facts (status, expires) WHERE believed;
CREATE INDEX IF NOT EXISTS facts_by_doubt ON facts (doubt) WHERE status = 'candidate';
"""
_LIST_GAP = len(" and ")


class Stated(NamedTuple):
    """Where findings come from: a reading of an article, or a verdict on it."""

    article: int
    verdict: int
    published: int
    seen: int
    findings: Sequence[Finding]


class Triple(NamedTuple):
    subject: str
    relation: str
    object: str
    value: str
    currency: str


class FactUpdate:
    """The changes to evidence within one transaction. Retract, repoint and add, then `settle`."""

    def __init__(self, db: sqlite3.Connection, ontology: Ontology) -> None:
        self._db, self._ontology = db, ontology
        self._dirty: set[str] = set()
        self._triples: dict[str, Triple] = {}
        self.newly_accepted = 0

    def _relation(self, name: str) -> Relation:
        return relation_named(self._ontology, name)

    def _identify(self, triple: Triple, published: int) -> str:
        relation = self._relation(triple.relation)
        if relation.symmetric and triple.object and triple.object < triple.subject:
            triple = triple._replace(subject=triple.object, object=triple.subject)
        # The same figure reported in another quarter is another fact.
        day = moment(published) if relation.periodic else None
        fact = fingerprint(*triple, f"{day.year}-{(day.month - 1) // 3}" if day else "")
        self._triples[fact] = triple
        self._dirty.add(fact)
        return fact

    def retract(self, where: str, values: tuple[int, ...]) -> None:
        gone = self._db.execute(f"DELETE FROM evidence WHERE {where} RETURNING fact", values).fetchall()
        self._dirty.update(row["fact"] for row in gone)

    def repoint(self, articles: Iterable[int], *, all_dirty: bool = False) -> None:
        """Find the facts of these articles' evidence again, after their names were linked anew."""
        rows = self._db.execute(
            "SELECT e.id, fact, published, s.entity, relation, coalesce(o.entity, ''), value, currency FROM evidence e"
            f" JOIN names s ON s.id = subject LEFT JOIN names o ON o.id = object WHERE article IN {ANY_OF}",
            (listing(articles),),
        ).fetchall()
        for evidence, was, published, *triple in rows:
            clean = was not in self._dirty and not all_dirty
            fact = self._identify(Triple(*triple), published)
            if fact != was:
                self._dirty.add(was)
                self._db.execute("UPDATE evidence SET fact = ? WHERE id = ?", (fact, evidence))
            elif clean:
                self._dirty.discard(fact)

    def add(self, sources: Iterable[Stated], names: dict[Sighting, int]) -> None:
        db = self._db
        entities = dict(db.execute(f"SELECT id, entity FROM names WHERE id IN {ANY_OF}", (listing(names.values()),)))

        @cache
        def rule_id(text: str) -> str:
            db.execute("INSERT OR IGNORE INTO rules (text) VALUES (?)", (text,))
            return str(db.execute("SELECT id FROM rules WHERE text = ?", (text,)).fetchone()[0])

        rows = []
        for *origin, findings in sources:
            for claim, confidence, grade, rules in findings:
                subject, target = names[claim.subject], names[claim.object] if claim.object else None
                triple = Triple(
                    entities[subject], claim.relation, entities.get(target, ""), claim.value, claim.currency
                )
                fact = self._identify(triple, origin[2])
                fired = " ".join(map(rule_id, rules))
                rows.append((fact, *origin, confidence, grade, claim.relation, subject, target, *claim[3:], fired))
        db.executemany(f"INSERT INTO evidence VALUES (NULL{', ?' * 21})", rows)

    def settle(self) -> set[str]:
        """Bring the facts up to date, and return those whose part of the graph may have changed."""
        db = self._db
        dirty = sorted(self._dirty)
        changed: set[str] = set()
        moved: set[Triple] = set()
        for start in range(0, len(dirty), 5000):
            self._weigh(dirty[start : start + 5000], changed, moved)
        clock: int = db.execute("SELECT coalesce(max(published), 0) FROM articles").fetchone()[0]
        timeline = _Timeline(db, self._ontology)
        rows = {row["id"]: row for triple in moved for row in timeline.reached_by(triple)}
        for status, test in ((Status.CURRENT, "<"), (Status.STALE, ">=")):
            passed = f"SELECT * FROM facts WHERE believed AND status = ? AND expires {test} ?"
            rows |= {row["id"]: row for row in db.execute(passed, (status, clock))}
        for fact, row in rows.items():
            new = timeline.standing(row, clock)
            if new != (row["status"], row["ended"], row["expires"]):
                db.execute("UPDATE facts SET status = ?, ended = ?, expires = ? WHERE id = ?", (*new, fact))
                changed.add(fact)
        return changed

    def _weigh(self, facts: list[str], changed: set[str], moved: set[Triple]) -> None:
        db, ids = self._db, (listing(facts),)
        old = {row["id"]: row for row in db.execute(f"SELECT * FROM facts WHERE id IN {ANY_OF}", ids)}
        changed.update(fact for fact, row in old.items() if row["listed"])
        moved.update(Triple(*row[1:6]) for row in old.values() if row["believed"])
        rows = db.execute(
            "SELECT fact, article, e.published, e.seen, confidence, grade, verdict, title, quote, measure, period"
            f" FROM evidence e JOIN articles a ON a.number = article WHERE fact IN {ANY_OF} ORDER BY fact",
            ids,
        )
        updates = []
        for fact, group in groupby(rows, key=lambda row: row[0]):
            was = old.get(fact)
            triple = Triple(*was[1:6]) if was else self._triples.get(fact)
            if triple is None or triple.subject == triple.object:
                continue  # two names of one entity
            belief = self._qualified(weigh([Report(*row[1:]) for row in group]), triple)
            if belief.listed:
                changed.add(fact)
            if belief.believed:
                moved.add(triple)
                self.newly_accepted += not (was and was["believed"])
            status = (
                Status.CURRENT if belief.believed else Status.REJECTED if belief.verdict is False else Status.CANDIDATE
            )
            updates.append((fact, *triple, *belief, status))
        db.execute(f"DELETE FROM facts WHERE id IN {ANY_OF}", (listing(old),))
        db.executemany(f"INSERT INTO facts VALUES ({'?, ' * 18}NULL, NULL)", updates)

    def _qualified(self, belief: Belief, triple: Triple) -> Belief:
        if triple.value and self._relation(triple.relation).periodic:
            return belief._replace(measure=belief.measure or figures.UNKNOWN, period=belief.period or figures.UNKNOWN)
        return belief._replace(measure="", period="") if belief.measure else belief


class _Timeline:
    """How accepted facts supersede and end one another."""

    def __init__(self, db: sqlite3.Connection, ontology: Ontology) -> None:
        self._db, self._ontology = db, ontology
        self._contest = cache(self._read_contest)
        self._believed = cache(self._read_believed)
        self._enders: dict[str, list[str]] = {}
        for relation in ontology.relations.values():
            for ended in relation.ends:
                self._enders.setdefault(ended, []).append(relation.name)

    @staticmethod
    def _places(relation: Relation, subject: str, target: str) -> list[tuple[str, str]]:
        """The sides on which a fact has rivals."""
        sides = (
            ("subject", subject, relation.new_object_supersedes),
            ("object", target, relation.new_subject_supersedes),
        )
        return [(side, entity) for side, entity, contested in sides if contested and entity]

    def _read_believed(self, relation: str, side: str, entity: str) -> list[Any]:
        sql = f"SELECT * FROM facts WHERE believed AND {side} = ? AND relation = ?"
        return self._db.execute(sql, (entity, relation)).fetchall()

    def reached_by(self, triple: Triple) -> list[Any]:
        """The accepted facts whose standing depends on this one."""
        relation = relation_named(self._ontology, triple.relation)
        places = self._places(relation, triple.subject, triple.object)
        rows = [row for place in places for row in self._believed(relation.name, *place)]
        timed = relation.stale_after_days is not None or relation.name in self._enders
        for name in (*relation.ends, *([relation.name] if timed and not places else [])):
            rows += [row for row in self._believed(name, "subject", triple.subject) if row["object"] == triple.object]
        return rows

    def standing(self, fact: sqlite3.Row, clock: int) -> tuple[Status, int | None, int | None]:
        relation, last = relation_named(self._ontology, fact["relation"]), fact["last"]
        places = self._places(relation, fact["subject"], fact["object"])
        rivals = (self._contest(relation.name, *place).superseded(fact["id"], last) for place in places)
        superseded = min((date for date in rivals if date is not None), default=None)
        ended = None
        if enders := self._enders.get(relation.name):
            ended = self._db.execute(
                "SELECT min(published) FROM facts f JOIN evidence e ON e.fact = f.id WHERE believed AND f.subject = ?"
                f" AND f.object = ? AND f.relation IN {ANY_OF} AND grade = ? AND published >= ?",
                (fact["subject"], fact["object"], listing(enders), ACCEPTED, last),
            ).fetchone()[0]
        days = relation.stale_after_days
        expires = None if days is None or last == UNDATED else last + days * DAY
        return (*standing(superseded, ended, expires, clock), expires)

    def _read_contest(self, relation: str, side: str, entity: str) -> Contest:
        facts = self._believed(relation, side, entity)
        if len(facts) < 2:
            return Contest(())
        other = "object" if side == "subject" else "subject"
        rows = self._db.execute(
            f"SELECT published, article, fact, quote, {other}_start AS start, {other}_end AS end, value FROM evidence"
            f" WHERE fact IN {ANY_OF} AND grade = ? ORDER BY article, start, fact",
            (listing(fact["id"] for fact in facts), ACCEPTED),
        ).fetchall()
        listed = {
            (row["article"], row["fact"])
            for one, next_one in pairwise(rows)
            if one["article"] == next_one["article"] and 0 < next_one["start"] - one["end"] <= _LIST_GAP
            for row in (one, next_one)
        }
        cue = joint_cue(relation_named(self._ontology, relation))
        return Contest(
            Confirmation(published, article, fact, not value and ((article, fact) in listed or bool(cue.search(quote))))
            for published, article, fact, quote, _, _, value in rows
        )
