"""Turn Turtle files into an Ontology, with rdflib."""

import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from rdflib import OWL, RDF, RDFS, SKOS, Graph, Namespace, URIRef
from rdflib.term import Node

from ontology import records
from ontology.errors import InputError
from ontology.model import Currency, Instance, Ontology, Relation
from ontology.text import read_text

KB = Namespace(records.KB)


def local_name(node: Node) -> str:
    return re.split(r"[#/:]", str(node))[-1]


def read_turtle(files: Sequence[Path]) -> Ontology:
    graph = Graph()
    for file in files:
        try:
            graph.parse(data=read_text(file), format="turtle")
        except (SyntaxError, ValueError, IndexError, AssertionError) as error:  # rdflib's parser raises all four
            raise InputError(f"{file} is not valid Turtle: {' '.join(str(error).split())[:300]}") from error
    classes = {*graph.subjects(RDF.type, OWL.Class), *graph.subjects(RDFS.subClassOf)} - {KB.Relation}
    ancestors = {
        local_name(node): frozenset(
            local_name(above) for above in graph.transitive_objects(node, RDFS.subClassOf) if above
        )
        for node in classes
    }
    properties = sorted(
        {*graph.subjects(RDF.type, KB.Relation), *graph.subjects(RDF.type, OWL.ObjectProperty)}, key=str
    )
    properties.remove(KB.listedOn)
    currencies = sorted(graph.subjects(RDF.type, KB.Currency), key=str)
    # Where an instance has several classes, the deepest comes last and stands.
    by_depth = sorted(classes - {KB.Currency}, key=lambda node: (len(ancestors[local_name(node)]), str(node)))
    kinds = {node: local_name(kind) for kind in by_depth for node in graph.subjects(RDF.type, kind)}
    return Ontology(
        ancestors=dict(sorted(ancestors.items())),
        forms={local_name(node): _forms(graph, node) for node in sorted({*classes, *properties}, key=str)},
        instances={local_name(node): _instance(graph, node, kinds[node]) for node in sorted(kinds, key=str)},
        relations={local_name(node): _relation(graph, node) for node in properties},
        currencies=tuple(_currency(graph, node) for node in currencies),
    )


def _texts(graph: Graph, node: Node, predicate: URIRef) -> tuple[str, ...]:
    return tuple(sorted(map(str, graph.objects(node, predicate))))


def _forms(graph: Graph, node: Node) -> tuple[str, ...]:
    return _texts(graph, node, RDFS.label) + _texts(graph, node, SKOS.altLabel)


def _instance(graph: Graph, node: Node, kind: str) -> Instance:
    names = _forms(graph, node) or (local_name(node).replace("_", " "),)
    return Instance(str(node), kind, names[0], names, _texts(graph, node, KB.ticker))


def _currency(graph: Graph, node: Node) -> Currency:
    code = str(graph.value(node, KB.code) or local_name(node))
    worth = Decimal(str(graph.value(node, KB.worth) or 1))
    return Currency(code, _texts(graph, node, KB.sign), _forms(graph, node), worth)


def _relation(graph: Graph, node: Node) -> Relation:
    def flag(trait: URIRef) -> bool:
        return "true" in _texts(graph, node, trait)

    stale = str(graph.value(node, KB.staleAfterDays) or "")
    if stale and not stale.isdecimal():
        raise InputError(f"kb:staleAfterDays of {local_name(node)} is {stale!r}: write a whole number of days")
    return Relation(
        name=local_name(node),
        label=str(graph.value(node, RDFS.label) or local_name(node)),
        domain=local_name(graph.value(node, RDFS.domain) or KB.Name),
        range=local_name(graph.value(node, RDFS.range) or KB.Name),
        symmetric=(node, RDF.type, OWL.SymmetricProperty) in graph,
        one_owner=flag(KB.oneOwner),
        new_object_supersedes=flag(KB.newObjectSupersedes),
        new_subject_supersedes=flag(KB.newSubjectSupersedes),
        ends=tuple(sorted(local_name(other) for other in graph.objects(node, KB.ends))),
        stale_after_days=int(stale) if stale else None,
        periodic=flag(KB.periodic),
    )
