"""The process that runs queries. pyoxigraph cannot cancel a query and some crash it, so this one is expendable.

It is run as a script and imports nothing of factwire, which lets it start in a few hundredths of a second.
"""

import io
import math
import os
import re
import resource
import secrets
import signal
import sys
from multiprocessing.connection import Connection
from typing import Any

import pyoxigraph as ox

_SERVICE = re.compile("(ser)(vice)", re.IGNORECASE)
_UPDATE = re.compile(r"(?im)\b(insert|delete)\s*(data|where|\{)|^\s*(load|clear|drop|create|copy|move|add)\b")
READ_ONLY = "this endpoint is read-only: facts change through articles, rules and verdicts, not through updates"


class RefusedError(Exception):
    """Its arguments are an HTTP status and the cause."""


class _Capped(io.BytesIO):
    def __init__(self, megabytes: float) -> None:
        super().__init__()
        self._megabytes = megabytes

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._megabytes * 2**20:
            raise RefusedError(422, f"the answer is over {self._megabytes:g} MB: add a LIMIT, or use `factwire export`")
        return super().write(data)


def _parse(query: str, prefixes: dict[str, str]) -> None:
    """Raise SyntaxError or not, and run nothing: a value for a variable that the query lacks stops it after parsing."""
    absent = {ox.Variable("v" + secrets.token_hex(8)): ox.Literal("")}
    try:
        ox.Store().query(query, prefixes=prefixes, substitutions=absent)  # type: ignore[arg-type]
    except RuntimeError:
        return


def _refuse_service(query: str, prefixes: dict[str, str]) -> None:
    """Only the parser can tell the keyword from a name: spoiling the word breaks the query if it was the keyword."""
    spoiled, count = _SERVICE.subn(rf"\1x{secrets.token_hex(8)}\2", query)
    if count:
        _parse(query, prefixes)
        try:
            _parse(spoiled, prefixes)
        except SyntaxError:
            raise RefusedError(403, "SERVICE is not allowed: a query can read this store only") from None


def _graph_named(iri: str) -> ox.NamedNode | ox.DefaultGraph:
    """rdflib sends its own name for the default graph."""
    return ox.DefaultGraph() if iri == "urn:x-rdflib:default" else ox.NamedNode(iri)


def _answer(store: ox.Store, request: dict[str, Any]) -> tuple[str, bytes]:
    query, prefixes = request["query"], request["prefixes"]
    dataset = {}
    if request["default_graphs"] or request["named_graphs"]:
        dataset = {
            "default_graph": [_graph_named(iri) for iri in request["default_graphs"]],
            "named_graphs": [ox.NamedNode(iri) for iri in request["named_graphs"]],
        }
    _refuse_service(query, prefixes)
    results = store.query(query, prefixes=prefixes, **dataset)  # type: ignore[arg-type]
    is_graph = isinstance(results, ox.QueryTriples)
    media_type, offered = request["graph" if is_graph else "table"]
    if media_type is None:
        raise RefusedError(406, f"this kind of query answers in one of: {offered}")
    out = _Capped(request["result_mb"])
    if isinstance(results, ox.QueryTriples):
        ox.serialize(results, out, ox.RdfFormat.from_media_type(media_type), prefixes=prefixes)
    else:
        results.serialize(out, ox.QueryResultsFormat.from_media_type(media_type))
    return media_type, out.getvalue()


def _reply(store: ox.Store, request: dict[str, Any]) -> tuple[int, str, bytes]:
    try:
        return 200, *_answer(store, request)
    except RefusedError as error:
        return error.args[0], error.args[1], b""
    except SyntaxError as error:
        if _UPDATE.search(request["query"]):
            return 403, READ_ONLY, b""
        return 400, f"the query is not valid SPARQL: {' '.join(str(error.msg).split())[:300]}", b""
    except (ValueError, RuntimeError) as error:
        return 400, f"the query cannot be answered: {error}", b""
    except MemoryError:
        os.abort()  # as pyoxigraph does when it runs out, so that both are reported alike


def main(descriptor: int, memory_mb: int) -> None:
    os.nice(5)  # ingestion comes before a runaway query
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (memory_mb * 2**20,) * 2)
    connection = Connection(descriptor)
    path, store = None, ox.Store()
    while True:
        try:
            request = connection.recv()
        except (EOFError, OSError):
            return
        signal.alarm(math.ceil(request["seconds"]) + 2)  # in case nobody is left to kill it
        try:
            if request["path"] != path:
                path, store = request["path"], ox.Store.read_only(request["path"])
            reply = _reply(store, request)
        except OSError as error:
            path, reply = None, (500, f"the graph cannot be read: {error}", b"")
        connection.send(reply)
        signal.alarm(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
