"""The SPARQL 1.1 Protocol, read-only."""

from functools import partial
from urllib.parse import parse_qs

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pyoxigraph import NamedNode, RdfFormat, parse, serialize

from store.queries import GRAPH_TYPES, QueryError, negotiate
from store.store import Store
from store.worker import READ_ONLY

_FORM, _QUERY, _UPDATE = "application/x-www-form-urlencoded", "application/sparql-query", "application/sparql-update"
_WAITING_PER_WORKER = 8
_DESCRIPTION = """
@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
@prefix formats: <http://www.w3.org/ns/formats/> .
[] a sd:Service ; sd:endpoint {endpoint} ; sd:supportedLanguage sd:SPARQL11Query ;
    sd:defaultEntailmentRegime <http://www.w3.org/ns/entailment/Simple> ;
    sd:defaultDataset [ a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] ] ;
    sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML, formats:SPARQL_Results_CSV,
        formats:SPARQL_Results_TSV, formats:Turtle, formats:JSON-LD, formats:RDF_XML,
        formats:N-Triples, formats:N-Quads .
"""


def sparql_router(store: Store) -> APIRouter:
    router = APIRouter()
    # Threads of its own, so that slow queries never use up those that serve the pages and /healthz.
    threads = CapacityLimiter(store.limits.workers * _WAITING_PER_WORKER)

    async def sparql(request: Request) -> Response:
        accept = request.headers.get("accept", "")
        try:
            parameters = await _parameters(request, store.limits.query_kb)
            if "update" in parameters:
                raise QueryError(READ_ONLY, 403)
            if not parameters and request.method != "POST":
                return _description(request, accept)
            if len(queries := parameters.get("query", [])) != 1:
                raise QueryError(f"give exactly one query parameter, not {len(queries)}")
            if not threads.available_tokens:
                raise QueryError("too many queries are waiting: try again later", 503)
            graphs = parameters.get("default-graph-uri", []), parameters.get("named-graph-uri", [])
            answer = await to_thread.run_sync(partial(store.query, queries[0], accept, *graphs), limiter=threads)
        except QueryError as error:
            return PlainTextResponse(f"{error}\n", error.status)
        return Response(answer.body, media_type=answer.media_type, headers={"Vary": "Accept"})

    router.add_route("/sparql", sparql, methods=["GET", "POST"])
    return router


async def _parameters(request: Request, query_kb: int) -> dict[str, list[str]]:
    encoded, direct = request.scope["query_string"], []
    try:
        if request.method == "POST":
            media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
            if media_type == _UPDATE:
                raise QueryError(READ_ONLY, 403)
            if media_type not in (_FORM, _QUERY):
                raise QueryError(f"send the query as {_QUERY} or as {_FORM}", 415)
            body = await _body(request, query_kb)
            if media_type == _FORM:
                encoded += b"&" + body
            else:
                direct.append(body.decode())
        parameters = parse_qs(encoded.decode(), errors="strict")
    except UnicodeDecodeError:
        raise QueryError("the query is not UTF-8") from None
    if direct:
        parameters.setdefault("query", []).extend(direct)
    return parameters


async def _body(request: Request, query_kb: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > query_kb * 1024 * 4:  # percent-encoding triples it at most
            raise QueryError(f"the query is longer than {query_kb} KB", 413)
    return bytes(body)


def _description(request: Request, accept: str) -> Response:
    media_type = negotiate(accept, GRAPH_TYPES) or "text/turtle"
    try:
        endpoint = NamedNode(str(request.url.replace(query="")))
    except ValueError:
        raise QueryError("the Host header is not a host name") from None
    triples = parse(_DESCRIPTION.format(endpoint=endpoint), RdfFormat.TURTLE)
    body = serialize(triples, format=RdfFormat.from_media_type(media_type))
    return Response(body, media_type=media_type, headers={"Vary": "Accept"})
