import pytest

from hiel.extractor import Extractor
from hiel.parser import parse_groups
from hiel.ruleset import RuleSet, rule_set
from ontology.model import load_ontology
from ontology.records import Source


@pytest.fixture(scope="session")
def ontology():
    return load_ontology()


@pytest.fixture(scope="session")
def extractor_of(ontology):
    """Gives one extractor, and so one copy of the model, other rules each time."""
    extractor = Extractor(ontology, RuleSet({}))

    def with_rules(text):
        extractor.rules = rule_set(parse_groups(text, ontology))
        return extractor

    return with_rules


@pytest.fixture(scope="session")
def extract(extractor_of):
    return lambda rules, text: extractor_of(rules).read([Source(text)])[0].extractions


@pytest.fixture(scope="session")
def pairs(extract):
    """The subject and object of each fact, as written."""
    return lambda rules, text: [(fact.subject.text, fact.object.text) for fact in extract(rules, text)]
