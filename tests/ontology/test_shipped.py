"""The shipped names: enough of them, each with one meaning, and no facts."""

from collections import Counter, defaultdict

import pytest
from rdflib import RDF, Graph

from ontology.model import SHIPPED, load_ontology
from ontology.turtle import KB, local_name


@pytest.fixture(scope="module")
def ontology():
    return load_ontology()


@pytest.fixture(scope="module")
def graphs():
    return [Graph().parse(file) for file in sorted(SHIPPED.glob("*.ttl"))]


def shared(owners_and_names):
    owners = defaultdict(set)
    for owner, names in owners_and_names:
        for name in names:
            owners[name].add(owner)
    return {name: found for name, found in owners.items() if len(found) > 1}


@pytest.mark.parametrize(("kind", "least"), [("Name", 3000), ("Company", 2000), ("Product", 900), ("Place", 1000)])
def test_has_enough_concepts(ontology, kind, least):
    assert sum(ontology.is_a(instance.kind, kind) for instance in ontology.instances.values()) >= least


def test_no_name_belongs_to_two_concepts_even_without_its_legal_suffix(ontology):
    suffixes = {*ontology.forms["LegalForm"], "&"}

    def bare(name):
        words = name.split()
        while len(words) > 1 and words[-1] in suffixes:
            words.pop()
        return " ".join(words)

    assert shared((key, map(bare, instance.names)) for key, instance in ontology.instances.items()) == {}


def test_no_ticker_belongs_to_two_companies(ontology):
    assert shared((key, instance.tickers) for key, instance in ontology.instances.items()) == {}


def test_no_word_or_sign_belongs_to_two_currencies(ontology):
    assert shared((currency, currency.words + currency.signs) for currency in ontology.currencies) == {}


def test_each_concept_is_declared_in_one_file(graphs):
    files = Counter(subject for graph in graphs for subject in set(graph.subjects(RDF.type)))
    assert [subject for subject, count in files.items() if count > 1] == []


def test_companies_are_listed_on_exchanges(ontology, graphs):
    exchanges = {local_name(exchange) for graph in graphs for exchange in graph.objects(None, KB.listedOn)}
    assert {ontology.instances[exchange].kind for exchange in exchanges} == {"Exchange"}


def test_ships_no_instance_of_a_relation(ontology, graphs):
    used = {local_name(predicate) for graph in graphs for predicate in graph.predicates()}
    assert ontology.relations
    assert used.isdisjoint(ontology.relations)
