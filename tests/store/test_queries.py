import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from store.queries import GRAPH_TYPES, JSON, TABLE_TYPES, XML, Limits, QueryError, negotiate
from store.store import Store
from tests.store.news import WORLD, pairs, small_ontology, tell, triples

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
DOUBLINGS = " ".join(f"BIND(CONCAT(?x{n}, ?x{n}) AS ?x{n + 1})" for n in range(40))
GREEDY = f"SELECT (STRLEN(?x40) AS ?n) {{ BIND(STR(RAND()) AS ?x0) {DOUBLINGS} }}"


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    limits = Limits(seconds=10, memory_mb=200, result_mb=1)
    with Store(tmp_path_factory.mktemp("limited"), small_ontology(), limits) as store:
        tell(store, *WORLD)
        yield store


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        pytest.param("ASK " + "{" * 20_000 + "}" * 20_000, 400, "nested too deeply", id="nested braces"),
        pytest.param("ASK { FILTER(" + "1+" * 30_000 + "1) }", 400, "too long", id="flat sum"),
        pytest.param(GREEDY, 422, "200 MB", id="memory"),
        ("SELECT * { ?a ?b ?c . ?d ?e ?f }", 422, "over 1 MB"),
        pytest.param("ASK {} #" + "x" * 70_000, 413, "64 KB", id="long query"),
        ("SELECT * { ?a ?b }", 400, "not valid SPARQL: error at 1:"),
        ("ASK { ?a nope:x ?c }", 400, "not valid SPARQL"),
        ("INSERT DATA { kb:a kb:b kb:c }", 403, "read-only"),
        ("DROP ALL", 403, "read-only"),
    ],
)  # fmt: skip
def test_a_harmful_query_gets_its_cause_and_the_next_query_is_answered(limited, query, status, cause):
    with pytest.raises(QueryError, match=cause) as caught:
        limited.query(query)
    assert caught.value.status == status
    assert pairs(limited, "hasCEO") == [("Orlo Inc", "Robert Reed")]


def test_an_endless_query_is_stopped_while_writes_and_other_queries_carry_on(tmp_path):
    with Store(tmp_path, small_ontology(), Limits(seconds=3)) as store, ThreadPoolExecutor() as threads:
        endless = threads.submit(store.query, ENDLESS)
        tell(store, WORLD[0])
        assert pairs(store, "hasCEO") == [("Orlo Inc", "Ann Vale")]
        with pytest.raises(QueryError, match="over 3 seconds"):
            endless.result()
        assert pairs(store, "hasCEO")
        assert len(list(tmp_path.glob("store/snapshots/*"))) == 1


@pytest.mark.parametrize(
    "pattern",
    ["SERVICE <{u}> {{}}", "service silent <{u}> {{}}", "SERVICESILENT<{u}>{{}}", "?a ?b 1SERVICE<{u}>{{}}",
     r"\u0053ERVICE <{u}> {{}}", "BIND(<{u}> AS ?service) SERVICE ?service {{}}",
     "FILTER EXISTS {{ {{ SELECT * {{ SeRvIcE <{u}> {{}} }} }} }}"],
)  # fmt: skip
def test_service_is_refused_and_calls_nobody(limited, pattern):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        with pytest.raises(QueryError, match=r"SERVICE is not allowed|not valid SPARQL"):
            limited.query("SELECT * { " + pattern.format(u=f"http://127.0.0.1:{listener.getsockname()[1]}/") + " }")
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_word_service_is_fine_anywhere_else(limited):
    query = "PREFIX service: <urn:service:> SELECT ?service { BIND('SERVICE <x> {}' AS ?service)"
    query += " OPTIONAL { service:a ?b ?c } } # SERVICE"
    assert limited.select(query) == [{"service": "SERVICE <x> {}"}]


@pytest.mark.parametrize(
    ("accept", "table", "graph"),
    [
        ("", JSON, "text/turtle"),
        ("application/json", JSON, "application/ld+json"),
        ("text/csv;q=0.5, application/sparql-results+xml", XML, None),
        ("*/*, text/csv, application/n-triples", "text/csv", "application/n-triples"),
        ("Text/*; q=oops, text/csv;q=0", "text/tab-separated-values", "text/turtle"),
        ("image/png", None, None),
    ],
)
def test_the_format_follows_the_accept_header(accept, table, graph):
    assert (negotiate(accept, TABLE_TYPES), negotiate(accept, GRAPH_TYPES)) == (table, graph)


def test_compaction_leaves_fewer_files_and_the_same_answers(store, tmp_path):
    def files():
        return len(list(tmp_path.glob("home/store/snapshots/*/graph/*.sst")))

    for story in WORLD[:2]:
        tell(store, story)
    before, scattered = triples(store), files()
    assert store.compact()
    assert triples(store) == before
    assert files() < scattered
    assert not store.compact()
    tell(store, *WORLD[2:])
    assert pairs(store, "hasSubsidiary") == [("Orlo Inc", "Pell Systems")]


def test_compaction_waits_for_the_backlog(store):
    store.archive.add([WORLD[0].article])
    assert not store.compact()
    tell(store, WORLD[0])
    assert store.compact()
