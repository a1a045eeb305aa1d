"""The latest facts, and one fact with all its evidence."""

from datetime import date
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field, model_validator

from daemon.web.pages.base import MissingError, PageNumber, Visit, page_router, paged
from store.records import ACCEPTED, Fact, FactFilter, Status

router = page_router()

_STATUSES = {
    "accepted": ACCEPTED,
    "current": (Status.CURRENT,),
    "past": tuple(status for status in ACCEPTED if status != Status.CURRENT),
    "candidates": (Status.CANDIDATE,),
    "rejected": (Status.REJECTED,),
}


class Filters(BaseModel):
    q: str = Field("", max_length=500)
    relation: str = ""
    entity: str = ""
    show: Literal["accepted", "current", "past", "candidates", "rejected"] = "accepted"
    confidence: int = Field(0, ge=0, le=100)
    since: date | None = None
    until: date | None = None
    watched: bool = False
    page: PageNumber = 1

    @model_validator(mode="before")
    @classmethod
    def _filled_in(cls, fields: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in fields.items() if value != ""}


@router.get("/")
def latest(visit: Visit, filters: Annotated[Filters, Query()]) -> Response:
    read, filters.relation = visit.store.read, visit.relation(filters.relation)
    wanted = FactFilter(
        search=filters.q,
        relations=(filters.relation,) if filters.relation else (),
        entities=(filters.entity,) if filters.entity else (),
        statuses=_STATUSES[filters.show],
        min_confidence=filters.confidence / 100,
        since=filters.since,
        until=filters.until,
        watched_only=filters.watched,
    )
    return visit.render(
        "facts.html",
        filters=filters,
        filtered=wanted != FactFilter(),
        statuses=_STATUSES,
        listing=paged(partial(read.facts, wanted, watched_first=True), filters.page),
        watched=read.watched(),
        named=read.entities(filters.q, 6)
        if filters.q.strip()
        else read.named(filters.entity)
        if filters.entity
        else [],
        counts=read.counts(),
    )


@router.get("/facts/{fact_id}")
def fact(visit: Visit, fact_id: str, page: PageNumber = 1) -> Response:
    found = fact_called(visit, fact_id)
    listing = paged(lambda limit, offset: found.evidence[offset : offset + limit], page, size=15)
    return visit.render("fact.html", fact=found, listing=listing)


def fact_called(visit: Visit, fact_id: str) -> Fact:
    found = visit.store.read.fact(fact_id)
    if found is None:
        raise MissingError("there is no such fact. New rules or a merge may have replaced it: search for its names.")
    return found
