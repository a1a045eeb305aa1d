import re
from datetime import date
from pathlib import Path

import pytest

from store.examples import EXAMPLES
from store.records import FactFilter, FeedYield, Status
from tests.store.news import WORLD, tell


@pytest.mark.parametrize(
    ("wanted", "relations"),
    [
        (FactFilter(search="quill ORLO"), ["bidsFor", "hasDealValue"]),
        (FactFilter(search="phones"), ["hasCompetitor"]),
        (FactFilter(search="100%"), []),
        (FactFilter(relations=("hasCEO",), statuses=(Status.CURRENT,)), ["hasCEO"]),
        (FactFilter(entities=("Apple",)), ["hasCompetitor", "hasPartner", "hasSales"]),
        (FactFilter(kind="NYSECompany"), ["hasProduct", "hasSubsidiary"]),
        (FactFilter(since=date(2024, 4, 20), until=date(2024, 4, 21)), ["hasProfit", "hasSales"]),
        (FactFilter(min_confidence=0.99), ["hasCEO"]),
        (FactFilter(statuses=(Status.CANDIDATE,)), ["hasCEO", "hasPartner"]),
    ],
)
def test_filters_narrow_the_facts(world, wanted, relations):
    assert sorted(fact.relation for fact in world.read.facts(wanted)) == relations


def test_the_latest_fact_comes_first_with_its_evidence(world):
    [evidence] = world.read.facts(limit=1)[0].evidence
    text = world.archive.article(evidence.article.id).text
    assert text[slice(*evidence.sentence)] == evidence.quote == "Orlo shares closed at $41.50."
    assert text[evidence.object.start : evidence.object.end] == evidence.object.text == "$41.50"
    assert (evidence.rules, evidence.rule_version) == (('+2.0 $sub "x" $obj',), "v1")


def test_a_watchlist_takes_names_and_tickers_and_shows_what_is_not_covered(store):
    tell(store, *WORLD)
    store.archive.set_watchlist(["\ufeffaapl", " NYSE:PELL ", "", "quill limited", "Nobody Inc", "AAPL"])
    covered = [(item.term, item.articles, item.facts) for item in store.read.coverage()]
    assert covered == [("AAPL", 3, 3), ("NYSE:PELL", 2, 2), ("quill limited", 3, 2), ("Nobody Inc", 0, 0)]
    assert store.read.facts(watched_first=True)[0].relation == "hasSales"
    assert len(store.read.facts(FactFilter(watched_only=True))) == 7


def test_the_most_doubtful_candidate_comes_first(world):
    assert [fact.confidence for fact in world.read.candidates()] == [0.55, 0.2]
    assert [fact.relation for fact in world.read.candidates(relation="hasPartner")] == ["hasPartner"]


def test_a_profile_has_facts_history_neighbours_and_news(world):
    [orlo] = world.read.entities("orl")
    profile = world.read.profile(orlo.id)
    assert (profile.entity.label, profile.tickers, profile.articles, len(profile.news)) == ("Orlo Inc", ("ORLO",), 9, 9)
    assert {name for name, _ in profile.names} == {"Orlo", "Orlo Inc"}
    assert [fact.status for fact in profile.timeline if fact.relation == "hasCEO"] == ["current", "superseded"]
    assert {near.entity.label for near in profile.neighbours} == {
        "Robert Reed",
        "Apple Inc.",
        "Quill Ltd",
        "Pell Systems",
    }
    assert world.read.profile("nobody") is None


def test_a_story_has_its_entities_and_its_own_evidence(world):
    story = world.read.story(WORLD[1].article.id)
    assert [entity.label for entity in story.entities] == ["Orlo Inc", "Robert Reed"]
    assert [evidence.object.text for fact in story.facts for evidence in fact.evidence] == ["Bob Reed"]
    assert world.read.headlines(limit=1)[0].id == WORLD[-1].article.id
    assert [queued.article for queued in world.archive.latest(5, ["PHONES"])] == [WORLD[3].article]


def test_counts_are_ready_for_status(world):
    counts = world.read.counts()
    assert (counts.articles, counts.pending, counts.facts, counts.current, counts.candidates) == (12, 0, 11, 10, 2)
    assert counts.median_delay > 0
    assert world.read.feed_yields() == {"http://a.example/": FeedYield(2, 2, 0, 0)}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.question)
def test_each_example_query_has_an_answer(world, example):
    assert world.select(example.query)


def test_the_manual_shows_each_example_and_its_other_queries_run(world):
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "queries.md").read_text()
    assert len(EXAMPLES) >= 12
    for example in EXAMPLES:
        assert f"### {example.question}\n\n```sparql\n{example.query}\n```" in manual
    for query in re.findall(r"```sparql\n(.*?)```", (docs / "data-model.md").read_text(), re.DOTALL):
        assert world.select(query)
