"""An Atom feed of newly accepted facts."""

from datetime import UTC, datetime
from typing import Annotated
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import PlainTextResponse

from daemon.spelling import spelt
from ontology.errors import InputError
from ontology.model import Ontology
from ontology.records import Amount
from store.claims import relation_named
from store.records import Fact, FactFilter
from store.store import Store
from store.vocabulary import BASE

_NEVER = datetime(1970, 1, 1, tzinfo=UTC)
_Many = Annotated[list[str] | None, Query()]


def atom_router(store: Store) -> APIRouter:
    router = APIRouter()

    @router.get("/facts.atom")
    def facts_feed(
        request: Request,
        entity: _Many = None,
        relation: _Many = None,
        kind: Annotated[str, Query(alias="class")] = "",
        watchlist: bool = False,
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    ) -> Response:
        ontology = store.ontology
        names = [name for name in entity or () if name]
        try:
            wanted = FactFilter(
                # A company that is not in the news yet has an empty feed, which fills when it is.
                entities=tuple(found.id for name in names for found in store.read.named(name)) or tuple(names),
                relations=tuple(spelt(name, ontology.relations) for name in relation or () if name),
                kind=spelt(kind, ontology.ancestors, "unknown class {}") if kind else None,
                watched_only=watchlist,
            )
        except InputError as error:
            return PlainTextResponse(f"{error}\n", 400)
        facts = store.read.facts(wanted, limit, by_acceptance=True)
        feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
        _add(
            feed,
            id=f"{BASE}facts?{request.url.remove_query_params('token').query}",
            title=": ".join(filter(None, ("factwire facts", ", ".join(name for name in names if name.isprintable())))),
            updated=max((fact.accepted_at or _NEVER for fact in facts), default=_NEVER).isoformat(),
        )
        _add(SubElement(feed, "author"), name="factwire")
        SubElement(feed, "link", rel="self", href=str(request.url.remove_query_params("token")))
        feed.extend(_entry(fact, ontology) for fact in facts)
        return Response(tostring(feed, "utf-8", xml_declaration=True), media_type="application/atom+xml")

    return router


def _add(parent: Element, **children: str) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = text


def _entry(fact: Fact, ontology: Ontology) -> Element:
    best, entry = fact.evidence[0], Element("entry")
    target = best.object.text if isinstance(fact.object, Amount) else fact.object.label
    _add(
        entry,
        id=fact.iri,
        title=f"{fact.subject.label} {relation_named(ontology, fact.relation).label} {target}",
        updated=(fact.accepted_at or _NEVER).isoformat(),
        summary=best.quote,
        content=f"{best.quote}\n\nFrom: {best.article.title} ({fact.status}, confidence {fact.confidence:.2f})",
    )
    if fact.first_reported:
        _add(entry, published=fact.first_reported.isoformat())
    if best.article.url:
        SubElement(entry, "link", href=best.article.url)
    SubElement(entry, "category", term=fact.relation)
    return entry
