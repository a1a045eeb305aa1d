import io
import shutil
import subprocess

import httpx
import pytest
import rdflib
import SPARQLWrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from daemon.web.sparql import sparql_router
from ontology.records import KB
from store.store import Store
from tests.store.news import WORLD, news, small_ontology, tell
from tests.store.served import served

CHIEFS = "SELECT ?name WHERE { ?company kb:hasCEO/rdfs:label ?name }"
BIDS = "CONSTRUCT WHERE { ?buyer kb:bidsFor ?target }"
DIRECT = {"Content-Type": "application/sparql-query"}
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("home"), small_ontology()) as opened:
        tell(opened, *WORLD)
        yield opened


@pytest.fixture(scope="module")
def endpoint(store):
    with served(sparql_router(store)) as url:
        yield f"{url}/sparql"


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False) as client:
        yield client


@pytest.mark.parametrize(
    ("method", "encoding"), [("GET", "urlencoded"), ("POST", "urlencoded"), ("POST", "postdirectly")]
)
def test_sparqlwrapper_selects_by_get_and_both_kinds_of_post(endpoint, method, encoding):
    client = SPARQLWrapper.SPARQLWrapper(endpoint, returnFormat=SPARQLWrapper.JSON)
    client.setMethod(method)
    client.setRequestMethod(encoding)
    client.setQuery(CHIEFS + " # é")
    assert [row["name"]["value"] for row in client.queryAndConvert()["results"]["bindings"]] == ["Robert Reed"]


def test_sparqlwrapper_constructs_and_asks_with_its_defaults(endpoint):
    client = SPARQLWrapper.SPARQLWrapper(endpoint)
    client.setQuery(BIDS)
    assert len(client.queryAndConvert()) == 1
    client.setQuery("ASK { ?a kb:bidsFor ?b }")
    assert client.queryAndConvert().getElementsByTagName("boolean")[0].firstChild.data == "true"


def test_rdflib_reads_the_endpoint_as_a_graph(endpoint):
    graph = rdflib.Graph(SPARQLStore(endpoint), identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    [chief] = graph.objects(None, rdflib.URIRef(KB + "hasCEO"))
    assert str(graph.value(chief, rdflib.RDFS.label)) == "Robert Reed"
    [row] = graph.query("SELECT ?v { ?c kb:hasSales/<https://schema.org/value> ?v }")
    assert row.v.toPython() == 380 * 10**9


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_gets_csv(endpoint):
    command = [
        "curl",
        "-fsS",
        "--noproxy",
        "*",
        "-H",
        "Accept: text/csv",
        "--data-urlencode",
        f"query={CHIEFS}",
        endpoint,
    ]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"name\r\nRobert Reed\r\n"


@pytest.mark.parametrize(
    "media_type",
    ["application/sparql-results+json", "application/sparql-results+xml", "text/csv", "text/tab-separated-values"],
)
def test_a_table_comes_in_the_format_asked_for(endpoint, http, media_type):
    response = http.get(endpoint, params={"query": CHIEFS}, headers={"Accept": media_type})
    rows = rdflib.query.Result.parse(io.BytesIO(response.content), content_type=response.headers["content-type"])
    assert response.headers["content-type"].startswith(media_type)
    assert [str(row.name) for row in rows] == ["Robert Reed"]


@pytest.mark.parametrize(
    "media_type", ["text/turtle", "application/ld+json", "application/rdf+xml", "application/n-triples"]
)
def test_a_graph_comes_in_the_format_asked_for(endpoint, http, media_type):
    response = http.post(endpoint, data={"query": "DESCRIBE entity:orlo"}, headers={"Accept": media_type})
    graph = rdflib.Graph().parse(data=response.text, format=media_type)
    assert list(map(str, graph.objects(None, rdflib.RDFS.label))) == ["Orlo Inc"]


@pytest.mark.parametrize("parameter", ["default-graph-uri", "named-graph-uri"])
def test_the_dataset_parameters_replace_the_dataset(endpoint, http, parameter):
    response = http.post(endpoint, params={parameter: "urn:none"}, content=CHIEFS, headers=DIRECT)
    assert response.json()["results"]["bindings"] == []


def test_without_a_query_the_service_describes_itself(endpoint, http):
    graph = rdflib.Graph().parse(data=http.get(endpoint).text, format="turtle")
    assert rdflib.URIRef(endpoint) in graph.objects()


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"data": {"update": "CLEAR ALL"}}, 403, "read-only"),
        ({"content": "CLEAR ALL", "headers": {"Content-Type": "application/sparql-update"}}, 403, "read-only"),
        ({"data": {"query": "SELEKT"}}, 400, "not valid SPARQL"),
        ({"data": {"query": [CHIEFS, CHIEFS]}}, 400, "exactly one query"),
        ({"data": {"query": CHIEFS, "default-graph-uri": "not an iri"}}, 400, "cannot be answered"),
        ({"data": {"query": BIDS}, "headers": {"Accept": "text/csv"}}, 406, "text/turtle"),
        ({"json": {"query": CHIEFS}}, 415, "application/sparql-query"),
        ({"content": b"ASK {} # \xff", "headers": DIRECT}, 400, "UTF-8"),
        ({"content": "#" * 300_000, "headers": DIRECT}, 413, "longer than"),
        ({"content": "ASK" + "{" * 9000 + "}" * 9000, "headers": DIRECT}, 400, "nested"),
    ],
)
def test_an_error_is_a_status_with_its_cause(endpoint, http, request_, status, cause):
    response = http.post(endpoint, **request_)
    assert (response.status_code, cause in response.text) == (status, True), response.text


def test_a_fact_can_be_queried_as_soon_as_it_is_written(endpoint, http, store):
    question = {"query": "ASK { entity:zed kb:hasProduct ?product }"}
    assert http.get(endpoint, params=question).json()["boolean"] is False
    tell(store, news("2024-04-01", "[Zed] makes [Bolt|x].", "hasProduct"))
    assert http.get(endpoint, params=question).json()["boolean"] is True
