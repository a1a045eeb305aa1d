"""Write the whole graph, or a table of its facts."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import pyoxigraph
from pyoxigraph import RdfFormat

from ontology.records import Amount
from store.records import Fact
from store.vocabulary import PREFIXES

RDF_FORMATS = {"turtle": RdfFormat.TURTLE, "nquads": RdfFormat.N_QUADS, "jsonld": RdfFormat.JSON_LD}
FORMATS = (*RDF_FORMATS, "csv")
_COLUMNS = (
    "subject relation object value currency measure period status confidence reports first_reported last_confirmed"
    " ended sentence url subject_iri object_iri fact_iri"
)


def write_graph(snapshot: Path, out: BinaryIO, name: str) -> None:
    graph = pyoxigraph.Store.read_only(str(snapshot))
    graph.dump(out, RDF_FORMATS[name], from_graph=pyoxigraph.DefaultGraph(), prefixes=PREFIXES)


def write_table(facts: Iterable[Fact], out: BinaryIO) -> None:
    out.write(_line(_COLUMNS.split()))
    for fact in facts:
        best, target = fact.evidence[0], fact.object
        if isinstance(target, Amount):
            described, iri = (inert(best.object.text), f"{target.value:f}", target.currency), ""
        else:
            described, iri = (inert(target.label), "", ""), target.iri
        dates = (day and day.isoformat() for day in (fact.first_reported, fact.last_confirmed, fact.ended))
        row = (
            *(inert(fact.subject.label), fact.relation, *described, fact.measure, fact.period),
            *(fact.status, fact.confidence, fact.reports, *dates),
            *(inert(best.quote), inert(best.article.url or ""), fact.subject.iri, iri, fact.iri),
        )
        out.write(_line(row))


def _line(cells: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().encode()


def inert(text: str) -> str:
    """A spreadsheet would take a publisher's words that start like this for a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
