"""Write articles, entities and facts as triples, one Turtle statement a line. No triple belongs to two of them."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from feeds.article import fingerprint
from ontology.errors import InputError
from ontology.model import Ontology
from ontology.records import KB
from ontology.text import read_text
from store.claims import ACCEPTED, WEAK, relation_named
from store.database import ANY_OF, listing, moment, printable
from store.linking import Description, Linker
from store.records import Status
from store.vocabulary import PREFIXES, article_iri, entity_iri, fact_iri

RULES_SHOWN = 3
"""The strongest rules go in the graph; the pages show them all."""
_OFFSETS = {
    "kb:sentenceStart": "sentence_start",
    "kb:subjectStart": "subject_start",
    "kb:subjectEnd": "subject_end",
    "kb:objectStart": "object_start",
    "kb:objectEnd": "object_end",
}
_TYPE = NamedNode(PREFIXES["rdf"] + "type")
_NAMING = (NamedNode(PREFIXES["rdfs"] + "label"), NamedNode(PREFIXES["skos"] + "altLabel"))

Lines = dict[str, list[str]]
"""The statements of each node, by its id."""


def _text(text: str) -> str:
    return json.dumps(printable(text), ensure_ascii=False)  # a JSON string is a Turtle string


def _term(name: str) -> str:
    return f"<{KB}{quote(name, safe='')}>"


def _dates(node: str, times: dict[str, int | None]) -> list[str]:
    days = ((predicate, moment(time)) for predicate, time in times.items())
    return [f'{node} {predicate} "{day.isoformat()}"^^xsd:dateTime' for predicate, day in days if day]


def _link(url: str | None) -> str | None:
    try:
        return str(NamedNode(url)) if url else None
    except ValueError:
        return None


def ontology_quads(ontology: Ontology) -> Iterator[Quad]:
    """The ontology's files, with membership of every superclass, and without instances' names, which entities give."""
    instances = {instance.iri for instance in ontology.instances.values()}
    for file in ontology.files:
        try:
            for quad in parse(read_text(file), RdfFormat.TURTLE, base_iri=KB, rename_blank_nodes=True):
                is_instance = isinstance(quad.subject, NamedNode) and quad.subject.value in instances
                if is_instance and quad.predicate in _NAMING:
                    continue
                if isinstance(quad.object, Literal) and printable(quad.object.value) != quad.object.value:
                    continue
                yield quad
                if is_instance and quad.predicate == _TYPE and isinstance(quad.object, NamedNode):
                    for above in ontology.ancestors.get(quad.object.value.removeprefix(KB), ()):
                        yield Quad(quad.subject, _TYPE, NamedNode(KB + above))
        except SyntaxError as error:
            raise InputError(f"{file} is not valid Turtle: {error}") from error


def relation_lines(ontology: Ontology) -> list[str]:
    """Declare the relations that only the rules know."""
    labels = [(name, relation.label) for name, relation in ontology.relations.items() if name not in ontology.forms]
    return [
        *(f"{_term(name)} a kb:Relation" for name in ontology.relations),
        *(f"{_term(name)} rdfs:label {_text(label)}" for name, label in labels),
    ]


class Renderer:
    def __init__(self, db: sqlite3.Connection, linker: Linker) -> None:
        self._db, self._linker = db, linker
        self._ontology = ontology = linker.lexicon.ontology
        self._entity = cache(lambda entity: f"<{entity_iri(entity, ontology)}>")
        self._term = cache(_term)
        self._rule = cache(lambda rule: _text(db.execute("SELECT text FROM rules WHERE id = ?", (rule,)).fetchone()[0]))

    def entities(self, ids: Iterable[str]) -> Lines:
        lines: Lines = {entity: [] for entity in ids}
        rows = self._db.execute(
            f"SELECT id, description FROM entities WHERE shown AND id IN {ANY_OF}", (listing(lines),)
        )
        described = {entity: Description(*json.loads(packed)) for entity, packed in rows}
        for entity, out in lines.items():
            instance = self._ontology.instances.get(entity)
            about = described.get(entity) or (self._linker.describe(entity, ()) if instance else None)
            if about is None:
                continue
            node = self._entity(entity)
            out.append(f"{node} rdfs:label {_text(about.label)}")
            out += [f"{node} skos:altLabel {_text(name)}" for name in about.names]
            given = instance.tickers if instance else ()
            out += [f"{node} kb:ticker {_text(ticker)}" for ticker in about.tickers if ticker not in given]
            out += [f"{self._entity(former)} owl:sameAs {node}" for former in about.former_ids]
            if instance is None:
                out += [
                    f"{node} a {self._term(kind)}" for kind in self._ontology.ancestors.get(about.kind, (about.kind,))
                ]
        return lines

    def facts(self, ids: Iterable[str]) -> Lines:
        lines: Lines = {fact: [] for fact in ids}
        for row in self._db.execute(f"SELECT * FROM facts WHERE listed AND id IN {ANY_OF}", (listing(lines),)):
            iri = fact_iri(row["id"])
            node, subject, predicate = f"<{iri}>", self._entity(row["subject"]), self._term(row["relation"])
            target = self._entity(row["object"]) if row["object"] else f"<{iri}#amount>"
            out = lines[row["id"]] = [
                f"{node} a rdf:Statement",
                f"{node} rdf:subject {subject}",
                f"{node} rdf:predicate {predicate}",
                f"{node} rdf:object {target}",
                f'{node} kb:status "{row["status"]}"',
                f"{node} kb:confidence {row['confidence']:.4f}",
                f"{node} kb:reports {row['reports']}",
                *_dates(
                    node,
                    {"kb:firstReported": row["first"], "kb:lastConfirmed": row["last"], "kb:endedOn": row["ended"]},
                ),
            ]
            if row["verdict"] is not None:
                out.append(f"{node} kb:verdict {json.dumps(bool(row['verdict']))}")
            if not row["object"]:
                out += self._amount(target, row)
            if row["status"] == Status.CURRENT:
                out.append(f"{subject} {predicate} {target}")
                if row["object"] and relation_named(self._ontology, row["relation"]).symmetric:
                    out.append(f"{target} {predicate} {subject}")
        return lines

    @staticmethod
    def _amount(node: str, row: sqlite3.Row) -> list[str]:
        out = [
            f"{node} a schema:MonetaryAmount",
            f'{node} schema:value "{row["value"]}"^^xsd:decimal',
            f"{node} schema:currency {_text(row['currency'])}",
            *_dates(node, {"kb:reportedOn": row["first"]}),
        ]
        if row["measure"]:
            out += [f'{node} kb:measure "{row["measure"]}"', f'{node} kb:period "{row["period"]}"']
        return out

    def articles(self, numbers: Iterable[str]) -> Lines:
        db, ids = self._db, (listing(map(int, numbers)),)
        mentioned, evidence = defaultdict(set), defaultdict(list)
        for article, entity in db.execute(
            f"SELECT article, entity FROM mentions m JOIN names n ON n.id = m.name WHERE article IN {ANY_OF} AND shown",
            ids,
        ):
            mentioned[article].add(entity)
        for row in db.execute(
            f"SELECT e.* FROM evidence e WHERE article IN {ANY_OF} AND (grade > {WEAK} OR verdict)"
            " AND EXISTS (SELECT 1 FROM facts WHERE id = fact)",
            ids,
        ):
            evidence[row["article"]].append(row)
        lines: Lines = {}
        for row in db.execute(f"SELECT * FROM articles WHERE number IN {ANY_OF}", ids):
            iri = article_iri(row["id"])
            node = f"<{iri}>"
            out = lines[str(row["number"])] = [
                f"{node} a schema:NewsArticle",
                f"{node} schema:headline {_text(row['title'])}",
                *_dates(node, {"schema:datePublished": row["published"]}),
                *(f"{node} schema:mentions {self._entity(entity)}" for entity in mentioned[row["number"]]),
            ]
            if url := _link(row["url"]):
                out.append(f"{node} schema:url {url}")
            for item in evidence[row["number"]]:
                out += self._evidence(iri, item, row["version"])
        return lines

    def _evidence(self, article: str, row: sqlite3.Row, version: str) -> list[str]:
        identity = (row["fact"], row["verdict"], *(row[column] for column in _OFFSETS.values()))
        node = f"<{article}#{fingerprint(repr(identity))[:10]}>"
        out = [
            f"<{fact_iri(row['fact'])}> prov:wasDerivedFrom {node}",
            f"{node} prov:wasQuotedFrom <{article}>",
            f"{node} prov:value {_text(row['quote'])}",
            *(f"{node} {predicate} {row[column]}" for predicate, column in _OFFSETS.items()),
        ]
        if row["verdict"]:
            return [*out, f"{node} kb:verdict {json.dumps(row['grade'] == ACCEPTED)}"]
        return [
            *out,
            f"{node} kb:confidence {row['confidence']:.4f}",
            f"{node} kb:ruleVersion {_text(version)}",
            *(f"{node} kb:rule {self._rule(rule)}" for rule in row["rules"].split()[:RULES_SHOWN]),
        ]
