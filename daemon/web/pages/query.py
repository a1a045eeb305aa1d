"""Ask the graph in SPARQL."""

import csv
import io
import json
import re
import time
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from fastapi import Response

from daemon.web.pages.base import Visit, page_router
from store.examples import EXAMPLES
from store.export import inert
from store.queries import JSON, QueryError
from store.vocabulary import PREFIXES, fact_iri

router = page_router()

_ROWS = 500
_CHARACTERS = 100_000
_ACCEPT = {
    "csv": "text/csv",
    "json": JSON,
    "xml": "application/sparql-results+xml",
    "ttl": "text/turtle",
    "jsonld": "application/ld+json",
}
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


class Cell(NamedTuple):
    text: str
    link: str | None = None
    numeric: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    columns: list[str]
    rows: list[list[Cell]]
    total: int


@router.get("/query")
def editor(visit: Visit, query: str = "") -> Response:
    result: dict[str, object] = {"problem": None, "table": None, "graph": None}
    started = time.perf_counter()
    if query.strip():
        try:
            answer = visit.store.query(query, f"{JSON}, text/turtle")
        except QueryError as error:
            result["problem"] = str(error)
        else:
            if answer.media_type.startswith(JSON):
                result["table"] = _table(json.loads(answer.body))
            else:
                result["graph"] = answer.body[: 4 * _CHARACTERS].decode(errors="replace")
    return visit.render(
        "query.html",
        query=query,
        examples=EXAMPLES,
        prefixes=PREFIXES,
        most=_CHARACTERS,
        seconds=time.perf_counter() - started,
        **result,
    )


@router.get("/query/answer.{form}")
def download(visit: Visit, form: Literal["csv", "json", "xml", "ttl", "jsonld"], query: str) -> Response:
    answer = visit.store.query(query, _ACCEPT["json" if form == "csv" else form])
    body = _spreadsheet(json.loads(answer.body)) if form == "csv" else answer.body
    return Response(body, media_type=_ACCEPT[form], headers={"Content-Disposition": "attachment"})


def _bindings(results: dict[str, Any]) -> tuple[list[str], list[dict[str, Any]]]:
    if "boolean" in results:
        return ["answer"], [{"answer": {"type": "literal", "value": "yes" if results["boolean"] else "no"}}]
    return results["head"]["vars"], results["results"]["bindings"]


def _table(results: dict[str, Any]) -> Table:
    columns, rows = _bindings(results)
    return Table(columns, [[_cell(row.get(name)) for name in columns] for row in rows[:_ROWS]], len(rows))


def _cell(term: dict[str, Any] | None) -> Cell:
    if term is None:
        return Cell("")
    value = str(term["value"])
    if term["type"] != "uri":
        return Cell(value, numeric="datatype" in term and bool(_NUMBER.fullmatch(value)))
    for space, page in ((PREFIXES["entity"], "/entities/"), (fact_iri(""), "/facts/")):
        if value.startswith(space):
            return Cell(f"{space.split('/')[-2]}:{value.removeprefix(space)}", page + value.removeprefix(space))
    for prefix, space in PREFIXES.items():
        if value.startswith(space):
            return Cell(f"{prefix}:{value.removeprefix(space)}")
    return Cell(value, value if value.startswith(("http://", "https://")) else None)


def _spreadsheet(results: dict[str, Any]) -> bytes:
    """Unlike the endpoint's CSV, which is for programs: no text can be a formula, and a mark says that it is UTF-8."""
    columns, rows = _bindings(results)
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(columns)
    for row in rows:
        values = (str(row[name]["value"]) if name in row else "" for name in columns)
        writer.writerow(value if _NUMBER.fullmatch(value) else inert(value) for value in values)
    return out.getvalue().encode("utf-8-sig")
