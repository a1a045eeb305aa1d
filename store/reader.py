"""Indexed reads for the pages, the feed of facts and the status. None waits for a write."""

import json
import sqlite3
import statistics
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import UTC, date, datetime

from store.archive import Archive, Page
from store.claims import relation_named
from store.database import ANY_OF, DAY, listing, printable, seconds
from store.keys import Lexicon
from store.linking import Description
from store.names import parse_ticker, personal, product_stem, stem
from store.records import (
    ACCEPTED,
    Counts,
    Entity,
    Fact,
    FactFilter,
    FeedYield,
    Headline,
    Neighbour,
    Profile,
    Status,
    Story,
    Watched,
)
from store.views import BEST_FIRST, View, headline

_ON_A_PROFILE = 200
_SEARCH_WORDS = 8
_INVOLVES = f"(subject IN {ANY_OF} OR object IN {ANY_OF})"
_FACTS_OF = (
    f"SELECT * FROM facts WHERE believed AND subject IN {ANY_OF}"
    f" UNION SELECT * FROM facts WHERE believed AND object IN {ANY_OF}"
)
_ARTICLES_OF = f"SELECT DISTINCT article FROM names n JOIN mentions m ON m.name = n.id WHERE entity IN {ANY_OF}"
_USES = "(SELECT sum(uses) FROM names WHERE entity = entities.id)"


class Reader:
    def __init__(
        self, archive: Archive, view: Callable[[], AbstractContextManager[View]], lexicon: Callable[[], Lexicon]
    ) -> None:
        self._archive, self._view, self._lexicon = archive, view, lexicon

    def facts(
        self,
        wanted: FactFilter | None = None,
        limit: int = 50,
        offset: int = 0,
        *,
        watched_first: bool = False,
        by_acceptance: bool = False,
    ) -> list[Fact]:
        wanted = wanted or FactFilter()
        watched = listing(self.watched() if watched_first or wanted.watched_only else ())
        order = "accepted_at DESC, last DESC" if by_acceptance else "last DESC, confidence DESC"
        with self._view() as view:
            tests = list(_tests(wanted, view, watched))
            where = " AND ".join(test for test, _ in tests)
            values = [value for _, some in tests for value in some]
            if watched_first and watched != "[]":
                order, values = f"{_INVOLVES} DESC, {order}", [*values, watched, watched]
            sql = f"SELECT * FROM facts WHERE {where} ORDER BY {order}, id LIMIT ? OFFSET ?"
            return view.facts(view.rows(sql, *values, limit, offset))

    def every_fact(self) -> Iterator[Fact]:
        """The accepted facts, oldest first, from one view."""
        with self._view() as view:
            cursor = view.db.execute("SELECT * FROM facts WHERE believed ORDER BY last, id")
            while rows := cursor.fetchmany(1000):
                yield from view.facts(rows)

    def fact(self, fact_id: str) -> Fact | None:
        with self._view() as view:
            evidence = view.rows(f"SELECT * FROM evidence WHERE fact = ? ORDER BY {BEST_FIRST}", fact_id)
            return next(iter(view.facts(view.rows("SELECT * FROM facts WHERE id = ?", fact_id), evidence)), None)

    def candidates(self, limit: int = 20, offset: int = 0, relation: str | None = None) -> list[Fact]:
        sql = (
            "SELECT * FROM facts WHERE status = 'candidate' AND relation = coalesce(?, relation)"
            " ORDER BY doubt DESC, id LIMIT ? OFFSET ?"
        )
        with self._view() as view:
            return view.facts(view.rows(sql, relation, limit, offset))

    def profile(self, entity_id: str) -> Profile | None:
        with self._view() as view:
            found = view.rows("SELECT * FROM entities WHERE id = ?", entity_id) or view.rows(
                "SELECT * FROM entities WHERE id IN (SELECT entity FROM names WHERE key = ?)", entity_id
            )
            if not found:
                return None
            entity = view.entity(found[0])
            ids = listing([entity.id])
            rows = view.rows(f"{_FACTS_OF} ORDER BY last DESC, reports DESC, id", ids, ids)
            traits = {row["relation"]: relation_named(view.ontology, row["relation"]) for row in rows}
            standing = [row for row in rows if row["status"] == Status.CURRENT and not traits[row["relation"]].periodic]
            standing.sort(key=lambda row: (not traits[row["relation"]].new_object_supersedes, -row["reports"]))
            changing = {
                name
                for name, it in traits.items()
                if it.periodic
                or it.new_object_supersedes
                or it.new_subject_supersedes
                or it.ends
                or it.stale_after_days
            }
            current = view.facts(standing[:_ON_A_PROFILE])
            names = "SELECT name, sum(uses) FROM names WHERE entity = ? GROUP BY name ORDER BY 2 DESC, name"
            news = f"SELECT * FROM articles WHERE number IN ({_ARTICLES_OF}) ORDER BY published DESC, id LIMIT 50"
            return Profile(
                entity=entity,
                names=tuple((name, uses) for name, uses in view.rows(names, entity.id)),
                tickers=tuple(Description(*json.loads(found[0]["description"])).tickers),
                current=tuple(current),
                timeline=tuple(view.facts([row for row in rows if row["relation"] in changing][:_ON_A_PROFILE])),
                neighbours=tuple(_neighbours(entity, current)),
                news=tuple(map(headline, view.rows(news, ids))),
                articles=view.rows(f"SELECT count(*) FROM ({_ARTICLES_OF})", ids)[0][0],
            )

    def entities(self, search: str, limit: int = 20) -> list[Entity]:
        """Those with a name that contains `search`: a whole name first, then the start of one, then the commonest."""
        text = printable(search).strip().casefold()
        sql = (
            "SELECT * FROM entities WHERE shown AND instr(search, ?1) AND (instr(search, ?2) > 0) = ?4"
            f" ORDER BY instr(search, ?3) > 0 DESC, {_USES} DESC, id LIMIT ?5"
        )
        with self._view() as view:
            rows: list[sqlite3.Row] = []
            for at_start in (True, False):  # one letter is inside most names, and ranking them all is slow
                if len(rows) < limit:
                    rows += view.rows(sql, text, f"\n{text}", f"\n{text}\n", at_start, limit - len(rows))
            return list(map(view.entity, rows))

    def named(self, name: str) -> list[Entity]:
        """The entities that go by this name, ticker or id."""
        with self._view() as view:
            return self._named(view, name)

    def _named(self, view: View, name: str) -> list[Entity]:
        lexicon, name = self._lexicon(), printable(name).strip()
        keys = {name, stem(name), product_stem(name), "".join(personal(name)), *lexicon.by_name.get(stem(name), ())}
        by_key = f"SELECT entity FROM names WHERE key IN {ANY_OF} AND shown"
        ids = [row[0] for row in view.rows(by_key, listing(keys))]
        symbol = parse_ticker(name.upper())[0]
        if " " not in symbol and (name.isupper() or not ids):
            listed = [row[0] for row in view.rows(by_key, listing(lexicon.by_ticker.get(symbol, ())))]
            given = (
                "SELECT entity FROM clues c JOIN names n ON n.id = c.name WHERE clue > ?1 || ' ' AND clue < ?1 || '!'"
            )
            ids = listed or [row[0] for row in view.rows(given, f"={symbol}")] or ids
        if not ids:  # a short form, or a name that a person split off
            short = "SELECT entity FROM clues c JOIN names n ON n.id = c.name WHERE clue = ?"
            exact = "SELECT entity FROM names WHERE name = ? AND shown"
            ids = [row[0] for row in view.rows(exact, name) or view.rows(short, f">{stem(name)}")]
        return sorted(view.entities(ids).values(), key=lambda entity: entity.id)

    def story(self, article_id: str) -> Story | None:
        queued = self._archive.queued(article_id)
        if queued is None:
            return None
        with self._view() as view:
            rows = view.rows(f"SELECT * FROM evidence WHERE article = ? ORDER BY {BEST_FIRST}", queued.number)
            # After an edit, offsets into the earlier text would point at the wrong words.
            evidence = [row for row in rows if queued.article.text.startswith(row["quote"], row["sentence_start"])]
            rows = view.rows(f"SELECT * FROM facts WHERE id IN {ANY_OF}", listing(row["fact"] for row in evidence))
            facts = sorted(view.facts(rows, evidence), key=lambda fact: (fact.evidence[0].object.start, fact.id))
            named = "SELECT entity FROM mentions m JOIN names n ON n.id = m.name WHERE article = ? AND shown"
            entities = view.entities(row[0] for row in view.rows(named, queued.number)).values()
            return Story(queued.article, tuple(sorted(entities, key=lambda entity: entity.label)), tuple(facts))

    def headlines(self, search: str = "", limit: int = 50, offset: int = 0) -> list[Headline]:
        sql = "SELECT * FROM articles WHERE instr(lower(title), lower(?)) ORDER BY published DESC LIMIT ? OFFSET ?"
        with self._view() as view:
            return list(map(headline, view.rows(sql, printable(search).strip(), limit, offset)))

    def watched(self) -> set[str]:
        terms = self._archive.watchlist()
        with self._view() as view:
            return {entity.id for term in terms for entity in self._named(view, term)}

    def coverage(self) -> list[Watched]:
        coverage = []
        terms = self._archive.watchlist()
        with self._view() as view:
            for term in terms:
                entities = self._named(view, term)
                ids = listing(entity.id for entity in entities)
                counts = f"SELECT (SELECT count(*) FROM ({_ARTICLES_OF})), (SELECT count(*) FROM ({_FACTS_OF}))"
                coverage.append(Watched(term, tuple(entities), *view.rows(counts, ids, ids, ids)[0]))
        return coverage

    def counts(self) -> Counts:
        with self._view() as view:
            sizes = view.rows(
                "SELECT (SELECT count(*) FROM entities WHERE shown), (SELECT count(*) FROM facts WHERE believed),"
                " (SELECT count(*) FROM facts WHERE believed AND status = 'current'),"
                " (SELECT count(*) FROM facts WHERE status = 'candidate'),"
                " (SELECT count(*) FROM evidence WHERE verdict > 0)"
            )[0]
        delays = self._archive.delays()
        return Counts(*self._archive.sizes(), *sizes, statistics.median(delays) if delays else None)  # type: ignore[call-arg]

    def feed_yields(self) -> dict[str, FeedYield]:
        pages = self._archive.pages()
        with self._view() as view:
            rows = view.rows("SELECT feed, count(*), sum(facts) FROM articles WHERE feed NOT NULL GROUP BY feed")
        return {
            feed: FeedYield(articles, facts, pages.get((feed, Page.REFUSED), 0), pages.get((feed, Page.FETCHED), 0))
            for feed, articles, facts in rows
        }

    def rule_versions(self) -> dict[str, int]:
        with self._view() as view:
            return {row[0]: row[1] for row in view.rows("SELECT version, count(*) FROM articles GROUP BY version")}


def _start_of(day: date) -> int:
    return seconds(datetime(day.year, day.month, day.day, tzinfo=UTC))


def _tests(wanted: FactFilter, view: View, watched: str) -> Iterator[tuple[str, tuple[object, ...]]]:
    yield f"+status IN {ANY_OF} AND confidence >= ?", (listing(wanted.statuses), wanted.min_confidence)
    if set(wanted.statuses) <= set(ACCEPTED):
        yield "believed", ()  # which the indexes are for
    if wanted.relations:
        yield f"relation IN {ANY_OF}", (listing(wanted.relations),)
    if wanted.entities:
        yield _INVOLVES, (listing(wanted.entities),) * 2
    if wanted.watched_only:
        yield _INVOLVES, (watched, watched)
    if wanted.kind:
        kinds = listing(kind for kind in view.ontology.ancestors if view.ontology.is_a(kind, wanted.kind))
        yield f"EXISTS (SELECT 1 FROM entities e WHERE e.id IN (subject, object) AND kind IN {ANY_OF})", (kinds,)
    if wanted.since:
        yield "last >= ?", (_start_of(wanted.since),)
    if wanted.until:
        yield "last BETWEEN ? AND ?", (_start_of(date.min), _start_of(wanted.until) + DAY - 1)
    for word in printable(wanted.search).casefold().split()[:_SEARCH_WORDS]:
        named = listing(row[0] for row in view.rows("SELECT id FROM entities WHERE instr(search, ?)", word))
        quoted = "EXISTS (SELECT 1 FROM evidence WHERE fact = facts.id AND instr(lower(quote), ?))"
        yield f"({_INVOLVES} OR {quoted})", (named, named, word)


def _neighbours(entity: Entity, facts: Iterable[Fact]) -> Iterator[Neighbour]:
    for fact in facts:
        if isinstance(fact.object, Entity):
            outgoing = fact.subject == entity
            yield Neighbour(fact.object if outgoing else fact.subject, fact.relation, outgoing, fact.reports)
