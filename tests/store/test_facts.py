from decimal import Decimal

import pytest

from ontology.errors import InputError
from ontology.records import Amount
from store.records import ACCEPTED, FactFilter, Status
from tests.store.news import news, pairs, reextract, tell, triples


def statuses(store, relation):
    facts = store.read.facts(FactFilter(relations=(relation,)))
    return sorted((fact.evidence[0].object.text, str(fact.status), str(fact.ended)[:10]) for fact in facts)


def chief(day, person, company="Orlo", relation="hasCEO", **options):
    return news(day, f"On {day}, [{company}] and its chief [{person}|p] were in the news, {day}.", relation, **options)


@pytest.mark.parametrize("step", [1, -1])
def test_the_later_published_chief_supersedes_whatever_the_order_of_arrival(store, step):
    for story in (
        chief("2024-01-01", "Ann Vale"),
        chief("2024-02-01", "Bob Reed"),
        chief("2024-03-01", "Cy Dunn", "Quill"),
    )[::step]:
        tell(store, story)
    assert pairs(store, "hasCEO") == [("Orlo", "Bob Reed"), ("Quill", "Cy Dunn")]
    assert ("Ann Vale", "superseded", "2024-02-01") in statuses(store, "hasCEO")


def test_a_chief_who_returns_is_current_again(store):
    tell(store, chief("2020-01-01", "Ann Vale"), chief("2021-01-01", "Ann Vale", relation="hadCEO"))
    assert statuses(store, "hasCEO") == [("Ann Vale", "ended", "2021-01-01")]
    tell(store, chief("2021-02-01", "Bob Reed"), chief("2022-01-01", "Ann Vale"))
    assert pairs(store, "hasCEO") == [("Orlo", "Ann Vale")]


@pytest.mark.parametrize(
    "wording",
    ["[Orlo] co-CEO [Ann Vale|p] met her fellow [Bob Reed|p].", "[Orlo] chiefs [Ann Vale|p] and [Bob Reed|p] spoke."],
)
def test_joint_chiefs_both_stand_until_someone_else_is_named(store, wording):
    tell(store, news("2024-01-01", wording, "hasCEO", ("hasCEO", 0, 2)), chief("2024-02-01", "Bob Reed"))
    assert pairs(store, "hasCEO") == [("Orlo", "Ann Vale"), ("Orlo", "Bob Reed")]
    tell(store, chief("2024-03-01", "Cy Dunn"))
    assert pairs(store, "hasCEO") == [("Orlo", "Cy Dunn")]


def test_an_outgoing_chief_goes_once_the_successor_is_named_alone(store):
    handover = "[Orlo] chief [Ann Vale|p] will hand over to [Bob Reed|p]."
    tell(store, news("2024-01-01", handover, "hasCEO", ("hasCEO", 0, 2)), chief("2024-02-01", "Bob Reed"))
    assert pairs(store, "hasCEO") == [("Orlo", "Bob Reed")]


def test_a_candidate_supersedes_nothing_and_stays_out_of_the_plain_triples(store):
    tell(store, chief("2024-01-01", "Ann Vale"), chief("2024-02-01", "Bob Reed", confidence=0.6))
    assert pairs(store, "hasCEO") == [("Orlo", "Ann Vale")]
    assert store.select('SELECT ?l { ?f kb:status "candidate" ; rdf:object/rdfs:label ?l }') == [{"l": "Bob Reed"}]


def test_ownership_ends_a_bid_and_a_new_owner_or_a_sale_ends_ownership(store):
    tell(
        store,
        news("2024-01-01", "[Orlo] bids for [Pell].", "bidsFor"),
        news("2023-01-01", "[Zed] owns [Pell].", "hasSubsidiary"),
    )
    assert pairs(store, "bidsFor") == [("Orlo", "Pell")]
    tell(store, news("2024-02-01", "[Orlo] has bought [Pell].", "hasSubsidiary"))
    assert (pairs(store, "bidsFor"), pairs(store, "hasSubsidiary")) == ([], [("Orlo", "Pell")])
    tell(store, news("2024-03-01", "[Orlo] has sold [Pell].", "hadSubsidiary"))
    assert pairs(store, "hasSubsidiary") == []


def test_a_price_goes_stale_by_the_date_of_the_newest_article_not_by_the_clock(store):
    tell(store, news("2009-01-01", "[Orlo] closed at [$4.10].", "hasShareValue"), news("2009-01-20", "Quiet day."))
    assert pairs(store, "hasShareValue") == [("Orlo", "4.1")]
    tell(store, news("2009-03-01", "Another quiet day."))
    assert pairs(store, "hasShareValue") == []
    assert statuses(store, "hasShareValue") == [("$4.10", "stale", "None")]


def test_an_undated_report_yields_to_a_dated_one_and_never_goes_stale(store):
    tell(
        store,
        news(None, "[Orlo] chief [Ann Vale|p], [$4].", "hasCEO", ("hasShareValue", 0, 2)),
        chief("2001-01-01", "Bob Reed"),
    )
    assert (pairs(store, "hasCEO"), pairs(store, "hasShareValue")) == ([("Orlo", "Bob Reed")], [("Orlo", "4")])


def test_independent_reports_raise_confidence_and_syndicated_copies_do_not(store):
    sentence = "[Orlo] said on Monday that it would go on fighting its old rival [Quill] for every customer."
    tell(store, news("2024-01-01", sentence, "hasCompetitor", confidence=0.9))
    tell(store, news("2024-01-02", f"LONDON (Wire) - {sentence[:-1]}, it added.", "hasCompetitor", confidence=0.9))
    [fact] = store.read.facts()
    assert (fact.confidence, fact.reports, len(store.read.fact(fact.id).evidence)) == (0.9, 1, 2)
    tell(store, news("2024-01-03", "[Quill] has lost ground to [Orlo].", "hasCompetitor", confidence=0.9))
    [fact] = store.read.facts()
    assert (fact.confidence, fact.reports) == (0.99, 2)
    assert pairs(store, "hasCompetitor") == [("Orlo", "Quill"), ("Quill", "Orlo")]


def test_amounts_are_numbers_with_their_measure_period_and_date(store):
    tell(
        store,
        news("2024-04-20", "[Orlo] had first-quarter net profit of [$2 billion].", "hasProfit"),
        news("2024-04-21", "[Orlo] made [$2 billion].", "hasProfit"),
        news("2024-07-20", "[Orlo] had EBITDA of [$2 billion].", "hasProfit"),
        news("2024-07-20", "[Quill] had net profit of [$2 million].", "hasProfit"),
    )
    rows = store.select(
        "SELECT ?m ?p ?d { ?c kb:hasProfit [ schema:value ?v ; schema:currency 'USD' ; kb:measure ?m ; kb:period ?p ;"
        " kb:reportedOn ?d ] FILTER(?v > 1e9 && ?d < NOW()) } ORDER BY ?d"
    )
    assert [(row["m"], row["p"], row["d"][:10]) for row in rows] == [
        ("net", "q1", "2024-04-20"),
        ("ebitda", "unknown", "2024-07-20"),
    ]


def test_an_edited_story_replaces_its_own_evidence(store):
    tell(store, chief("2024-01-01", "Ann Vail", story="a"))
    tell(store, chief("2024-01-01", "Ann Vale", story="a"))
    assert pairs(store, "hasCEO") == [("Orlo", "Ann Vale")]
    assert not [line for line in triples(store) if "vail" in line.lower()]


def test_a_rejection_outranks_the_rules_even_after_new_reports_and_reextraction(store):
    stories = [chief("2024-01-01", "Ann Vale"), chief("2024-02-01", "Bob Reed"), chief("2024-03-01", "Bob Reed")]
    tell(store, *stories[:2])
    decision = store.judge(store.read.facts()[0].id, accept=False)
    assert pairs(store, "hasCEO") == [("Orlo", "Ann Vale")]
    tell(store, stories[2])
    reextract(store, stories)
    assert pairs(store, "hasCEO") == [("Orlo", "Ann Vale")]
    assert [fact.verdict for fact in store.read.facts(FactFilter(statuses=(Status.REJECTED,)))] == [False]
    store.undo(decision)
    assert pairs(store, "hasCEO") == [("Orlo", "Bob Reed")]
    with pytest.raises(InputError, match="undone already"):
        store.undo(decision)


def test_an_accepted_candidate_stays_when_new_rules_no_longer_find_it(store):
    wording = "[Orlo] stood by [Ann Vale|p]."
    tell(store, news("2024-01-01", wording, "hasCEO", confidence=0.2))
    [candidate] = store.read.candidates()
    store.judge(candidate.id, accept=True)
    reextract(store, [news("2024-01-01", wording)])
    assert pairs(store, "hasCEO") == [("Orlo", "Ann Vale")]
    assert (store.read.candidates(), store.read.fact(candidate.id).confidence) == ([], 1)


def test_the_latest_verdict_stands(store):
    tell(store, chief("2024-01-01", "Ann Vale"))
    [fact] = store.read.facts()
    store.judge(fact.id, accept=False)
    store.judge(fact.id, accept=True)
    assert store.read.fact(fact.id).status in ACCEPTED


def test_a_person_can_add_a_fact_even_of_a_new_relation(store):
    story = news("2024-01-01", "[Orlo Inc] grew. Ann Vale founded [Orlo|=Orlo Inc] with $5. It rained.")
    tell(store, story)
    text, article = story.article.text, story.article.id
    orlo, ann, five = ((text.rindex(words), text.rindex(words) + len(words)) for words in ("Orlo", "Ann Vale", "$5"))
    store.state_fact(article, "hasFounder", orlo, ann)
    store.state_fact(article, "hasSales", orlo, five, Amount(Decimal(5), "USD"))
    assert (pairs(store, "hasFounder"), pairs(store, "hasSales")) == ([("Orlo Inc", "Ann Vale")], [("Orlo Inc", "5")])
    assert store.read.story(article).facts[0].evidence[0].quote == "Ann Vale founded Orlo with $5."
    for relation, span, cause in [
        ("has founder>", ann, "cannot name"),
        ("hasSales", ann, "amount"),
        ("hasCEO", (5, 900), "not words"),
    ]:
        with pytest.raises(InputError, match=cause):
            store.state_fact(article, relation, orlo, span)
