import io

import feedparser
import httpx
import pytest

from daemon.web.atom import atom_router
from store.store import Store
from tests.store.news import WORLD, news, small_ontology, tell
from tests.store.served import served


@pytest.fixture(scope="module")
def fetch(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("home"), small_ontology()) as store, served(atom_router(store)) as url:
        tell(store, *WORLD, news("2020-01-01", "[<b>Zed</b> & Co] has president [Al Roe|p].", "hasPresident"))
        store.archive.set_watchlist(["PELL"])
        with httpx.Client(trust_env=False) as client:
            yield lambda query="": client.get(f"{url}/facts.atom?{query}")


def entries(response):
    feed = feedparser.parse(io.BytesIO(response.content))
    assert (feed.version, feed.bozo) == ("atom10", False)
    return feed.entries


def test_each_accepted_fact_is_an_entry_with_its_sentence_and_source(fetch):
    assert len({entry.id for entry in entries(fetch())}) == 12
    [entry] = entries(fetch("relation=bidsFor"))
    assert entry.title == "Orlo Inc bids for Quill Ltd"
    assert (entry.summary, entry.link) == ("Orlo offered to buy Quill Ltd for $2 billion.", WORLD[5].article.url)


@pytest.mark.parametrize(
    ("query", "relations"),
    [
        ("entity=AAPL", ["hasCompetitor", "hasPartner", "hasSales"]),
        ("entity=Apple+Inc&entity=quill&relation=HASSALES&relation=kb:bidsFor", ["bidsFor", "hasSales"]),
        ("class=Product", ["hasProduct"]),
        ("watchlist=1", ["hasProduct", "hasSubsidiary"]),
        ("entity=Nobody", []),
    ],
)
def test_the_feed_can_be_filtered(fetch, query, relations):
    assert sorted(entry.category for entry in entries(fetch(query))) == relations


def test_markup_in_a_name_stays_text(fetch):
    response = fetch("relation=hasPresident")
    assert "<b>" not in response.text
    assert entries(response)[0].title_detail.type == "text/plain"


def test_a_mistyped_filter_is_refused_with_the_likely_fix(fetch):
    response = fetch("class=Compnay")
    assert (response.status_code, response.text) == (400, "unknown class Compnay: did you mean Company?\n")


def test_the_token_is_not_repeated_in_the_feed(fetch):
    assert "hunter2" not in fetch("token=hunter2").text
