"""The namespaces of the graph, and the IRIs of what is in it."""

from urllib.parse import quote

from ontology.model import Ontology
from ontology.records import KB

BASE = KB.removesuffix("kb#")
PREFIXES = {
    "kb": KB,
    "entity": f"{BASE}entity/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "schema": "https://schema.org/",
    "prov": "http://www.w3.org/ns/prov#",
}


def entity_iri(entity: str, ontology: Ontology) -> str:
    instance = ontology.instances.get(entity)
    return instance.iri if instance else PREFIXES["entity"] + quote(entity, safe="")


def fact_iri(fact: str) -> str:
    return f"{BASE}fact/{fact}"


def article_iri(article: str) -> str:
    return f"{BASE}article/{quote(article, safe='')}"
