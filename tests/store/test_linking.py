from dataclasses import replace
from random import Random

import pytest

from ontology.errors import InputError
from ontology.model import Instance
from ontology.records import KB
from tests.store.news import APPLE, news, pairs, reextract, tell, triples


def mentioned(store):
    return sorted(
        row["l"]
        for row in store.select("SELECT ?l { { SELECT DISTINCT ?e { ?a schema:mentions ?e } } ?e rdfs:label ?l }")
    )


def say(store, *markups):
    for markup in markups:
        tell(store, news("2024-01-01", markup))


NAMES = [
    (["[Apple|@Apple]", "[Apple Inc.]", "[AAPL|@Apple]", "[Apple REIT]"], ["Apple Inc.", "Apple REIT"]),
    (["[Wal-Kart Inc]", "[WalKart]", "[The Wal Kart Company]"], ["The Wal Kart Company"]),
    (["[Société Orlo SA]", "[Societe Orlo]"], ["Société Orlo SA"]),
    (["[QLL]", "[Quill Motors Co|#QLL.N]", "[Quill Motor|#NYSE:QLL]"], ["Quill Motors Co"]),
    (["[Quill Motors|#QLL.N]", "[Zed Mining|#QLL.L]"], ["Quill Motors", "Zed Mining"]),
    (["[Pell]", "[Pell|=Pell Brothers]"], ["Pell Brothers"]),
    (["[Pell]", "[Pell|=Pell Brothers]", "[Pell|=Pell Air Lines]"], ["Pell", "Pell Air Lines", "Pell Brothers"]),
    (["[Pell Inc]", "[Pell|=Pell Hospitality REIT]"], ["Pell Hospitality REIT", "Pell Inc"]),
    (["[Ann Vale|p]", "[Vale|p|=Bob Vale]", "[Vale|p]"], ["Ann Vale", "Bob Vale"]),
    (["[Tim Vale|p]", "[Timothy D. Vale|p]"], ["Timothy D. Vale"]),
    (["[Phoenix Group]", "[Phoenix|@Phoenix]"], ["Phoenix", "Phoenix Group"]),
    (["[Orlo]", "[Orlo Aircraft Industries]"], ["Orlo Aircraft Industries"]),
    (["[Orlo]", "[Orlo Hospitality REIT]"], ["Orlo", "Orlo Hospitality REIT"]),
    (["[Orlo Corp]", "[Orlo Electronics Inc]"], ["Orlo Corp", "Orlo Electronics Inc"]),
    (["[Orlo Bros]", "[Orlo Brothers Inc]"], ["Orlo Brothers Inc"]),
    (["[Orlo Technology Ltd]", "[Orlo Technologies]"], ["Orlo Technology Ltd"]),
    (["[Western]", "[Western|=Western Sands Inc]"], ["Western", "Western Sands Inc"]),
    (["[Ann B. Vale|p]", "[Ann B. Vale]", "[Ann Vale|p]"], ["Ann B. Vale"]),
    (["[Z9|x]", "[Apple Z9|x]"], ["Apple Z9"]),
    (["[Dart|x]", "[Dart SE|x]"], ["Dart", "Dart SE"]),
    (["[Orlo]", "[Orlo.com]"], ["Orlo"]),
    (["[Orlo]", "[Orlo+|x]"], ["Orlo", "Orlo+"]),
    (["[St. Orlo Inc|#STO.N]", "[St. Olaf plc|#STO.L]"], ["St. Olaf plc", "St. Orlo Inc"]),
    (["[Apple|@Apple]", "[Apple Private Bank|#AAPL.O]"], ["Apple", "Apple Private Bank"]),
    (["[Orlo Capital]", "[Orlo Capital Management]"], ["Orlo Capital Management"]),
    (["[Ann Vale|p]", "[Ann Vale Associates]"], ["Ann Vale", "Ann Vale Associates"]),
    (["[Vale]", "[Ann Vale|p]", "[Vale Capital]"], ["Ann Vale", "Vale", "Vale Capital"]),
    (["[Wen]", "[Wendle Foods Inc|#WEN.N]"], ["Wen", "Wendle Foods Inc"]),
    (["[Lin Wanru|p]", "[Wanru Lin|p]"], ["Wanru Lin"]),
    (["[Ministry of Trade]", "[Trade Ministry]"], ["Ministry of Trade"]),
    (["[University of Orlo]", "[Orlo University]"], ["Orlo University", "University of Orlo"]),
    (["[Institute]", "[Institute|=Orlo Institute]"], ["Institute", "Orlo Institute"]),
    (["[Zingo|x]", "[Zingos|x]"], ["Zingo"]),
    (["[Matrix|x]", "[Matrix Group]", "[Matrix]"], ["Matrix", "Matrix Group"]),
    (["[Matrix|x]", "[Matrix]"], ["Matrix"]),
    (["[Dart 5|x]", "[Dart 5s|x]"], ["Dart 5", "Dart 5s"]),
]  # fmt: skip


@pytest.mark.parametrize(("markups", "labels"), NAMES)
def test_names_of_one_thing_are_one_entity_and_of_two_things_two(store, markups, labels):
    say(store, *markups)
    assert mentioned(store) == labels


@pytest.mark.parametrize("seed", range(3))
def test_names_that_arrive_one_by_one_in_any_order_are_linked_as_in_a_rebuild(store, seed):
    stories = [news("2024-01-01", markup) for markup in sorted({markup for some, _ in NAMES for markup in some})]
    Random(seed).shuffle(stories)
    for story in stories:
        tell(store, story)
    piecemeal = triples(store)
    reextract(store, stories, "v1")
    assert triples(store) == piecemeal


def test_a_bare_surname_is_the_person_of_that_surname_at_that_company(store):
    tell(store, news("2024-02-01", "[Orlo] chief [Vale|p] resigns soon.", "hasCEO"))
    tell(store, news("2024-02-01", "[Quill] chief [Vale|p] stays.", "hasCEO"))
    tell(store, news("2024-01-01", "[Orlo] chief [Ann Vale|p] spoke.", "hasCEO"))
    assert pairs(store, "hasCEO") == [("Orlo", "Ann Vale"), ("Quill", "Vale")]


def test_the_head_of_a_company_that_bears_their_name_is_not_the_company(store):
    tell(store, news("2024-02-01", "[Ann Vale Corp] chief [Ann Vale|p] spoke.", "hasCEO"))
    assert pairs(store, "hasCEO") == [("Ann Vale Corp", "Ann Vale")]


def test_a_publishers_tags_are_mentions_even_where_the_text_lacks_the_name(store):
    story = news("2024-02-01", "[Orlo] lays off staff.")
    tags = (("Orlo Inc", "Organisation"), ("Apple Inc", "Organisation"), ("Ann B Vale", "Person"))
    tell(store, replace(story, article=replace(story.article, tags=tags)))
    assert mentioned(store) == ["Ann B Vale", "Apple Inc", "Orlo Inc"]
    assert store.read.named("Orlo")[0].kind == "Company"


def test_a_new_entity_has_its_names_its_ticker_and_every_class_above_its_own(store):
    say(store, "[Pell Systems Inc|#PELL.O] or [Pell|=Pell Systems Inc]")
    rows = store.select("SELECT ?o { entity:pellsystems a|skos:altLabel|kb:ticker ?o }")
    said = {row["o"].rpartition("#")[2] for row in rows}
    assert said == {"NASDAQCompany", "ListedCompany", "Company", "Organisation", "Name", "Pell", "PELL"}


def test_a_known_company_keeps_its_iri_and_is_found_by_a_class_above(store):
    say(store, "[Apple Computer Inc]")
    assert store.select("SELECT ?e { ?a schema:mentions ?e . ?e a kb:Company }") == [{"e": APPLE}]


def test_an_id_that_was_absorbed_leads_to_the_survivor(store):
    say(store, "[Pell]", "[Pell|=Pell Brothers]")
    assert store.read.profile("pell").entity.id == "pellbrothers"
    assert store.select("SELECT ?l { entity:pell owl:sameAs/rdfs:label ?l }") == [{"l": "Pell Brothers"}]


TWO_NAMES = (
    news("2024-01-01", "[Facepage] chief [Ann Vale|p] spoke.", "hasCEO"),
    news("2024-02-01", "[Metro Platforms] chief [Bob Reed|p] spoke.", "hasCEO"),
    news("2024-02-02", "[Metro Platforms] rivals [Facepage].", "hasCompetitor"),
)


def test_a_merge_joins_the_facts_survives_reextraction_and_can_be_undone(store):
    tell(store, *TWO_NAMES)
    before = triples(store)
    decision = store.merge("facepage", "metroplatforms")
    assert pairs(store, "hasCEO") == [("Metro Platforms", "Bob Reed")]
    assert pairs(store, "hasCompetitor") == []
    merged = triples(store)
    reextract(store, TWO_NAMES, "v1")
    assert triples(store) == merged
    store.undo(decision)
    assert triples(store) == before


def test_splitting_off_a_merged_name_gives_it_its_old_id(store):
    tell(store, *TWO_NAMES)
    before = triples(store)
    store.merge("facepage", "metroplatforms")
    store.split("metroplatforms", "Facepage")
    assert triples(store) == before


def test_a_split_holds_for_later_articles_too(store):
    tell(
        store, news("2024-01-01", "[Merk & Co] chief [Ann Vale|p].", "hasCEO"), news("2024-01-02", "[Merk KGaA] grew.")
    )
    store.split("merk", "Merk KGaA")
    tell(store, news("2024-02-01", "[Merk KGaA] chief [Bob Reed|p].", "hasCEO"))
    assert pairs(store, "hasCEO") == [("Merk & Co", "Ann Vale"), ("Merk KGaA", "Bob Reed")]


def test_impossible_merges_and_splits_say_why(store):
    say(store, "[Orlo]")
    with pytest.raises(InputError, match="no entity nobody"):
        store.merge("orlo", "nobody")
    with pytest.raises(InputError, match="itself"):
        store.merge("orlo", "orlo")
    with pytest.raises(InputError, match="only name"):
        store.split("orlo", "Orlo")
    with pytest.raises(InputError, match="not a name"):
        store.split("orlo", "Quill")


def test_a_doubtful_name_is_an_entity_only_as_a_party_to_a_likely_fact(store):
    def doubting(story):
        reading = story.reading
        mentions = [replace(mention, doubtful=True) for mention in reading.mentions]
        facts = tuple(replace(fact, subject=mentions[0], object=mentions[1]) for fact in reading.extractions)
        return replace(story, reading=replace(reading, mentions=tuple(mentions), extractions=facts))

    tell(store, doubting(news("2024-01-01", "[Key Picks] and [More Orlo].", "hasPartner", confidence=0.2)))
    tell(store, doubting(news("2024-01-02", "[Quill] makes the [Dart|x].", "hasProduct")))
    assert mentioned(store) == ["Dart", "Quill"]


def learn(store, **names):
    known = {key: Instance(KB + key, "Company", its[0], its) for key, its in names.items()}
    store.use(replace(store.ontology, instances=store.ontology.instances | known, digest="larger"))


def test_an_iri_leads_on_when_the_ontology_learns_its_name(store):
    say(store, "[Metro Platforms]")
    learn(store, Metro=("Metro Platforms",))
    assert store.select("SELECT ?e { entity:metroplatforms owl:sameAs ?e }") == [{"e": KB + "Metro"}]


def test_a_merge_neither_lapses_nor_spreads_when_the_ontology_learns_a_name(store):
    tell(store, *TWO_NAMES, news("2024-03-01", "[Vast Machines] chief [Cy Dunn|p] spoke.", "hasCEO"))
    decision = store.merge("facepage", "metroplatforms")
    learn(store, Vast=("Vast Machines", "Facepage"))
    assert pairs(store, "hasCEO") == [("Metro Platforms", "Bob Reed"), ("Vast Machines", "Cy Dunn")]
    store.undo(decision)
    assert pairs(store, "hasCompetitor") == [("Metro Platforms", "Vast Machines"), ("Vast Machines", "Metro Platforms")]


def test_a_rejection_holds_when_the_ontology_learns_the_company(store):
    story = news("2024-01-01", "[Laiko Bank] chief [Orlov|p] spoke.", "hasCEO")
    tell(store, story)
    store.judge(store.read.facts()[0].id, accept=False)
    learn(store, Laiko=("Laiko Bank",))
    again = news("2024-01-01", "[Laiko Bank|@Laiko] chief [Orlov|p] spoke.", "hasCEO", story=story.article.id)
    reextract(store, [again])
    assert pairs(store, "hasCEO") == []


def test_a_full_name_joins_a_known_one_of_two_words_but_not_of_one(store):
    learn(store, OrloPell=("Orlo Pell",), Quill=("Quill",))
    say(store, "[Orlo Pell Stores Inc]", "[Orlo Pell Capital]", "[Quill Systems Inc]")
    assert mentioned(store) == ["Orlo Pell", "Orlo Pell Capital", "Quill Systems Inc"]
