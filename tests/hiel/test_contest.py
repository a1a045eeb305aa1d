import pytest

from hiel.explain import explain
from hiel.extractor import Extractor
from hiel.parser import parse_groups
from hiel.ruleset import rule_set
from ontology.model import load_ontology
from ontology.records import Source

RULES = """GROUP kb:hasCEO bias = -9 repeated = 2 contested = -4 review = 0.05 ;
+9 ($sub, kb:hasCEO, $obj) :- [$sub] "CEO" $obj ;"""
ONCE = "Ford CEO Ann Leiber spoke."
TWICE = f"{ONCE} Then Ford CEO Ann Leiber left."


@pytest.fixture(scope="module")
def extractor():
    ontology = load_ontology()
    return Extractor(ontology, rule_set(parse_groups(RULES, ontology)))


def confidences(extractor, *texts):
    return [[fact.confidence for fact in one.extractions] for one in extractor.read([Source(text) for text in texts])]


def test_a_fact_gains_from_another_sentence_of_its_own_article_alone(extractor):
    assert confidences(extractor, ONCE, ONCE, TWICE) == [[0.5], [0.5], [0.7311, 0.7311]]


def test_a_fact_loses_by_another_subject_for_its_object(extractor):
    assert confidences(extractor, "Ford and Honda CEO Ann Leiber spoke.") == [[0.1192]]


def test_an_explanation_of_one_sentence_counts_the_others(extractor):
    [pair] = explain(extractor, TWICE, at=0).groups[0].pairs
    assert pair.confidence == 0.7311
    assert "the rules alone give 0.500, and another sentence repeats it" in pair.reason
