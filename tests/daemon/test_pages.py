"""What the pages say, without a browser."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from html import unescape
from urllib.parse import urlencode

import pytest
from fastapi.testclient import TestClient
from lxml import html

from daemon.home import Home
from daemon.jobs import operations, rules
from daemon.jobs.handover import hold
from daemon.settings import Settings
from daemon.web.app import create_app
from daemon.web.pages import wording
from feeds.article import Article
from ontology.records import Amount
from store.records import FactFilter

MARKUP = "<script>alert(1)</script><b id='x' onclick=\"go()\">"
RULES = """
GROUP kb:foundedBy subjects = Company objects = Person bias = -3 ;
# support 7
+6 ($sub, kb:foundedBy, $obj) :- $sub "was" "founded" "by" $obj ;
+2.5 ($sub, kb:foundedBy, $obj) :- $sub "was" "started" "by" $obj ;
"""
NEWS = [
    ("old", "Early days", "Velmora Inc was founded by Anna Holt.", 2020),
    ("new", "Later days", "Dorvane Inc was founded by Peter Imrie in a garage.", 2024),
    ("weak", "Rumours", f"Kastrix Inc was started by Maria Orlo {MARKUP} once.", 2022),
    ("other", "Names", "Velmo Group Inc said nothing.", 2021),
    ("markup", MARKUP, f"Torquil Inc was founded by David Stane, says {MARKUP} =1+1 Ltd today.", 2019),
]


def opened(folder):
    return hold(Home(folder), Settings(feeds=()))


def client_of(service):
    headers = {"Authorization": f"Bearer {service.home.token()}"}
    return TestClient(create_app(service), base_url="http://127.0.0.1", headers=headers)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("pages") / "home") as service:
        rules.save_edit(service, RULES, MARKUP)
        since = operations.totals(service)
        articles = [
            Article(
                name, f"{title}\n\n{body}", title, f"https://news.example/{name}'x", datetime(year, 5, 1, tzinfo=UTC)
            )
            for name, title, body, year in NEWS
        ]
        operations.keep(service, articles)
        list(operations.work_off(service, since, 1, None))
        yield service


@pytest.fixture(scope="module")
def client(service):
    return client_of(service)


def texts(response, path):
    assert response.is_success, response.text
    return [" ".join(found.text_content().split()) for found in html.fromstring(response.text).xpath(path)]


def subjects(client, **filters):
    return texts(client.get("/", params={"relation": "foundedBy", **filters}), "//article/h2/a[1]")


def entity(service, name):
    [found] = service.store.read.named(name)
    return found.id


def stating(article, subject, target, relation):
    text = next(f"{title}\n\n{body}" for name, title, body, _ in NEWS if name == article)
    spans = ((text.rindex(words), text.rindex(words) + len(words)) for words in (subject, target))
    return " ".join(f"{start} {end}" for start, end in spans) + f" {relation}"


def crawl(client):
    """One page for each address that links lead to, leaving out variations of the query."""
    waiting, seen = ["/", "/rules/editor?relation=foundedBy"], set()
    while waiting:
        address = waiting.pop()
        if (path := address.partition("?")[0]) not in seen:
            seen.add(path)
            response = client.get(address)
            assert response.status_code == 200, address
            if response.headers["content-type"].startswith("text/html"):
                yield response
                links = map(unescape, re.findall(r'(?:href|src)="(/[^"#]*)', response.text))
                waiting += (link for link in links if not re.match("/rules/groups/(?!foundedBy)", link))


def test_a_fact_shows_its_sentence_marked_with_its_source_and_rules(client):
    page = client.get("/?q=garage&relation=foundedBy")
    assert texts(page, "//article/h2") == ["Dorvane Inc founded by Peter Imrie"]
    assert texts(page, "//mark[@class='subject'] | //mark[@class='object']") == ["Dorvane Inc", "Peter Imrie"]
    assert texts(page, "//footer/a")[:2] == ["Later days", "news.example ↗"]
    assert texts(page, "//details//code") == ['$sub "was" "founded" "by" $obj']


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"since": "", "confidence": ""}, ["Dorvane Inc", "Velmora Inc", "Torquil Inc"]),
        ({"since": "2020-05-01", "until": "2020-05-01"}, ["Velmora Inc"]),
        ({"confidence": 99}, []),
        ({"show": "candidates"}, ["Kastrix Inc"]),
        ({"page": 2}, []),
    ],
)
def test_facts_come_latest_first_and_can_be_filtered(client, filters, expected):
    assert subjects(client, **filters) == expected


def test_a_pasted_watchlist_puts_its_facts_first_and_shows_what_has_no_coverage(client):
    client.post("/watchlist", data={"names": '\ufeffvelmora,ZZZZ\r\n\r\n"Nowhere, Inc."\t'})
    assert subjects(client) == ["Velmora Inc", "Dorvane Inc", "Torquil Inc"]
    assert texts(client.get("/watchlist"), "//tr[.//*='no coverage']/td[1]") == ["ZZZZ", "Nowhere, Inc."]
    client.post("/watchlist/remove", data={"name": ["velmora", "ZZZZ", "Nowhere, Inc."]})
    assert subjects(client, watched=1) == []


def test_an_entity_reads_its_facts_from_its_own_side(client, service):
    page = client.get(f"/entities/{entity(service, 'Anna Holt')}")
    assert texts(page, "//div[@class='tie']//a[@class='name']") == ["Velmora Inc"]
    assert texts(page, "//svg[@class='graph']//text") == ["Anna Holt", "← founded by", "Velmora Inc"]


def test_entities_are_merged_and_split_and_each_step_can_be_undone(client, service):
    here, other = f"/entities/{entity(service, 'Velmora Inc')}", entity(service, "Velmo Group Inc")

    def names():
        return set(texts(client.get(here), "//*[@id='names']//b"))

    assert other in client.get(here, params={"like": "velmo"}).text
    merged = client.post(f"{here}/merge", data={"other": other}).json()
    assert names() == {"Velmora Inc", "Velmo Group Inc"}
    split = client.post(f"{here}/split", data={"name": "Velmo Group Inc"}).json()
    assert names() == {"Velmora Inc"}
    client.post(split["undo"])
    assert len(names()) == 2
    client.post(merged["undo"])
    assert names() == {"Velmora Inc"}


def test_a_rejected_fact_is_no_longer_ticked_in_its_article(client, service):
    def ticked():
        [offered] = html.fromstring(client.get("/articles/old").text).xpath("//@data-facts")
        return re.findall(r'"relation": "foundedBy".*?"ticked": (\w+)', offered)

    [fact] = service.store.read.facts(FactFilter("Velmora", ("foundedBy",)))
    assert ticked() == ["true"]
    done = client.post("/review/verdict", data={"fact": fact.id, "accept": "false"}).json()
    assert ticked() == ["false"]
    client.post(done["undo"])
    assert ticked() == ["true"]


def test_a_group_shows_weights_support_and_examples(client):
    [first, _] = texts(client.get("/rules/groups/foundedBy"), "//ol/li")
    assert re.match(r"\+6.00.*support 7.*Dorvane Inc was founded by Peter Imrie", first)


def test_the_preview_shows_the_facts_that_a_draft_wins_and_loses_and_its_score(client):
    draft = {"text": "\ufeff" + RULES.replace("+6", "+1").replace("+2.5", "+7").replace("\n", "\r\n")}
    assert texts(client.post("/rules/matches", data=draft), "//h2")[:2] == [
        "Dorvane Inc founded by Peter Imrie lost",
        "Kastrix Inc founded by Maria Orlo new fact",
    ]
    assert len(texts(client.post("/rules/matches", data=draft | {"containing": "GARAGE"}), "//h2")) == 1
    fact = stating("weak", "Kastrix Inc", "Maria Orlo", "foundedBy")
    done = client.post("/articles/weak", data={"fact": fact, "complete": "foundedBy"}).json()
    assert texts(client.post("/rules/score", data=draft), "//td")[::3] == ["1 labelled article", "0.00 → 1.00"]
    client.post(done["undo"])


def test_a_version_shows_what_it_changed_and_the_one_before_can_be_put_back(client, service):
    before = service.recipe.version
    done = client.post("/rules", data={"text": RULES.replace("+6", "+5").replace('"started"', '"begun"')}).json()
    page = client.get(f"/learning/versions/{rules.active_version(service.home)}")
    assert texts(page, "//summary") == ["1 rule added", "1 rule removed", "1 weight changed"]
    assert service.recipe.version != before
    client.post(done["undo"])
    assert service.recipe.version == before


def test_every_link_works_and_markup_is_text_on_every_page(client):
    client.post("/watchlist", data={"name": MARKUP})
    facts = [stating("markup", MARKUP, "David Stane", "quotes"), stating("markup", "=1+1 Ltd", MARKUP, "quotes")]
    done = client.post("/articles/markup", data={"fact": facts, "complete": "quotes"}).json()
    asked = urlencode(
        {"q": MARKUP, "query": f"SELECT * {{ ?s ?p ?o FILTER CONTAINS(STR(?o), '<b') }} #</textarea>{MARKUP}"}
    )
    pages = [*crawl(client), *(client.get(f"{path}?{asked}") for path in ("/", "/entities", "/articles", "/query"))]
    pages += (client.post("/rules/matches", data={"text": text}) for text in (RULES, MARKUP))
    spreadsheet = client.get(
        "/query/answer.csv", params={"query": "SELECT ?n (-1 AS ?m) { ?e kb:quotes [] ; rdfs:label ?n }"}
    )
    client.post(done["undo"])
    client.post("/watchlist/remove", data={"name": MARKUP})

    showing = set()
    for page in pages:
        tree = html.fromstring(page.text)
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert not tree.xpath("//script[not(@src)] | //style | //*[@style or @onclick or @id='x']"), page.url
        assert all(source.startswith("/static/") for source in tree.xpath("//@src"))
        if MARKUP in tree.text_content():
            showing.add(page.url.path.split("/")[1])
    assert showing == {"", "facts", "entities", "watchlist", "review", "articles", "rules", "learning", "query"}
    assert "'=1+1 Ltd,-1" in spreadsheet.text


def test_a_query_links_only_to_the_web_and_says_what_is_wrong_with_it(client):
    page = client.get("/query", params={"query": "SELECT * { VALUES ?x { <javascript:go> <https://a.example/> } }"})
    assert (texts(page, "//td"), texts(page, "//td/a")) == (
        ["javascript:go", "https://a.example/"],
        ["https://a.example/"],
    )
    assert texts(client.get("/query", params={"query": "ASK {}"}), "//td") == ["yes"]
    assert "Anna Holt" in client.get("/query", params={"query": "DESCRIBE ?p { [] kb:foundedBy ?p }"}).text
    broken = client.get("/query", params={"query": "SELECT {"})
    assert texts(broken, "//*[@role='alert']")
    assert texts(broken, "//textarea") == ["SELECT {"]


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/?since=soon", 400),
        ("/?page=0", 400),
        ("/rules/editor?relation=a;b", 400),
        ("/learning/versions/99", 400),
        ("/nowhere", 404),
        ("/facts/none", 404),
        ("/entities/none", 404),
        ("/articles/none", 404),
        ("/rules/groups/none", 404),
    ],
)
def test_a_wrong_address_gets_a_page_with_a_way_back(client, address, status):
    response = client.get(address, headers={"Accept": "text/html"})
    assert response.status_code == status
    assert "Back to the facts" in response.text


@pytest.mark.parametrize(
    ("address", "fields", "words"),
    [
        ("/articles/old", {"fact": "1 2 3"}, "needs a subject"),
        ("/articles/old", {"fact": "0 5 900 905 foundedBy"}, "not words of the article"),
        ("/review/verdict", {"fact": "gone", "accept": "true"}, "no fact"),
        ("/review/verdict", {"fact": "gone"}, "accept"),
        ("/rules", {"text": ""}, "no rule to save"),
        ("/learning/start", {"algorithm": "guess"}, "algorithm"),
        (f"/decisions/{10**30}/undo", {}, "decision"),
    ],
)
def test_a_wrong_form_gets_one_plain_message(client, address, fields, words):
    response = client.post(address, data=fields)
    assert (response.status_code, response.headers["content-type"]) == (400, "text/plain; charset=utf-8")
    assert words in response.text


def test_without_the_token_pages_say_how_to_sign_in_and_offer_no_change(client):
    page = client.get("/review?relation=foundedBy", headers={"Authorization": ""})
    assert "factwire status" in page.text
    assert texts(page, "//form[@method='post'][@action]//button[@disabled]")[:2] == ["Accept a", "Reject r"]


def test_an_empty_home_says_what_to_do_next(home):
    with opened(home) as service:
        client = client_of(service)
        for path in ("/", "/entities", "/watchlist", "/review", "/articles", "/learning", "/feeds"):
            assert texts(client.get(path), "//*[@class='empty']/p"), path


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("1.80E+9", "1.8 billion"),
        ("210000000", "210 million"),
        ("26.4", "26.40"),
        ("0.0125", "0.0125"),
        ("1200", "1,200"),
    ],
)
def test_money_is_short_and_loses_no_digit(value, words):
    assert wording.money(Amount(Decimal(value), "USD")) == f"{words} USD"


@pytest.mark.parametrize("address", ["/?relation={}", "/review?relation={}", "/rules/groups/{}"])
def test_an_address_may_name_a_relation_in_any_case(client, address):
    usual, other = (texts(client.get(address.format(name)), "//main") for name in ("foundedBy", "kb:FOUNDEDBY"))
    assert other == usual
