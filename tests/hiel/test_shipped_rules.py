"""The kinds of sentence that extractors get wrong, against the shipped rules."""

import pytest

from hiel.extractor import Extractor
from hiel.ruleset import SHIPPED_RULES, load_rules
from ontology.model import load_ontology
from ontology.records import Source

CASES = {
    "a former chief": (
        "Lena Varga, the former chief executive of Tollam Corp, has joined a charity.",
        {"hadCEO Tollam Corp Lena Varga"},
    ),
    "another officer": ("Tollam Corp Chief Financial Officer Lena Varga declined to comment.", set()),
    "a vice president": ("Lena Varga, vice president of Tollam Corp, declined to comment.", set()),
    "two chiefs": (
        "Tollam Corp CEO Lena Varga met Brisco Ltd CEO Omar Haddad on Monday.",
        {"hasCEO Tollam Corp Lena Varga", "hasCEO Brisco Ltd Omar Haddad"},
    ),
    "a pending bid": (
        "Tollam Corp agreed to buy Brisco Ltd for $2.4 billion.",
        {"bidsFor Tollam Corp Brisco Ltd", "hasDealValue Brisco Ltd $2.4 billion"},
    ),
    "a closed deal": (
        "Tollam Corp completed its acquisition of Brisco Ltd on Friday.",
        {"hasSubsidiary Tollam Corp Brisco Ltd"},
    ),
    "talks": ("Tollam Corp is in talks to buy Brisco Ltd, two people said.", set()),
    "a denied rumour": ("Tollam Corp denied that it had offered $2.4 billion to buy Brisco Ltd.", set()),
    "a minority stake": ("Tollam Corp bought a 9 percent stake in Brisco Ltd.", set()),
    "a sold unit": (
        "Tollam Corp sold Brisco Ltd in 2019.",
        {"hadSubsidiary Tollam Corp Brisco Ltd"},
    ),
    "a negated rivalry": ("Tollam Corp is not a rival of Brisco Ltd, its lawyers argued.", set()),
    "a list of rivals": (
        "Tollam Corp competes with Brisco Ltd and Anvers SA.",
        {"hasCompetitor Tollam Corp Brisco Ltd", "hasCompetitor Tollam Corp Anvers SA"},
    ),
    "an ended venture": ("Tollam Corp ended its joint venture with Brisco Ltd last spring.", set()),
    "a supplier": ("Tollam Corp supplies brake parts to Brisco Ltd.", set()),
    "a forecast": ("Tollam Corp expects revenue of $5.1 billion next year.", set()),
    "last year's figure": (
        "Tollam Corp reported a net profit of $310 million, compared with $270 million a year earlier.",
        {"hasProfit Tollam Corp $310 million"},
    ),
    "a figure per share": (
        "Tollam Corp posted a net loss of £48m, or 12p a share.",
        {"hasLoss Tollam Corp £48m"},
    ),
    "a subject in the sentence before": (
        "Tollam Corp reported its results on Tuesday. Revenue rose 6 percent to $5.1 billion.",
        {"hasSales Tollam Corp $5.1 billion"},
    ),
    "the size of a move": (
        "Shares of Tollam Corp fell $1.10 to $42.35 in afternoon trading.",
        {"hasShareValue Tollam Corp $42.35"},
    ),
    "a price target": ("Analysts raised their price target on Tollam Corp shares to $60.", set()),
    "a headline alone": (
        "Tollam Names Lena Varga as Chief Executive",
        {"hasCEO Tollam Lena Varga"},
    ),
}


@pytest.fixture(scope="module")
def extractor():
    ontology = load_ontology()
    return Extractor(ontology, load_rules(SHIPPED_RULES, ontology))


@pytest.mark.parametrize(("text", "true"), CASES.values(), ids=CASES)
def test_what_is_asserted_is_found_and_nothing_else_is_accepted(extractor, text, true):
    [reading] = extractor.read([Source(text)])
    found = {f"{fact.relation} {fact.subject.text} {fact.object.text}": fact for fact in reading.extractions}
    assert {name for name, fact in found.items() if fact.accepted} <= true
    assert {name for name, fact in found.items() if fact.likely} >= true


def test_each_group_is_short_enough_to_read_and_gives_each_rule_its_record(extractor):
    assert extractor.rules.groups.keys() == extractor.ontology.relations.keys()
    for group in extractor.rules.groups.values():
        assert len(group.rules) <= 150
        assert all(rule.note for rule in group.rules)
