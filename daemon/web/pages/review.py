"""Candidates, the most informative first, and a person's verdicts on them."""

from typing import Annotated

from fastapi import Form, Query, Response

from daemon.jobs import labels
from daemon.web.pages.articles import RECENT, being_taught, read_fact, undoing
from daemon.web.pages.base import Done, Visit, page_router
from daemon.web.pages.facts import fact_called

router = page_router()

_NEXT = 5


@router.get("/review")
def queue(
    visit: Visit, relation: str = "", skip: Annotated[int, Query(ge=0, le=10_000_000)] = 0, fact: str = ""
) -> Response:
    read, recent = visit.store.read, labels.recent(visit.service.home, RECENT)
    relation = visit.relation(relation)
    facts = [fact_called(visit, fact)] if fact else read.candidates(1 + _NEXT, skip, relation or None)
    return visit.render(
        "review.html",
        facts=facts,
        article=visit.store.archive.article(facts[0].evidence[0].article.id) if facts else None,
        relation=relation,
        skip=skip,
        chosen=bool(fact),
        counts=read.counts(),
        recent=recent,
        relations=being_taught(visit, recent),
    )


@router.post("/review/verdict")
def verdict(
    visit: Visit,
    fact: Annotated[str, Form()],
    accept: Annotated[bool, Form()],
    article: Annotated[str | None, Form()] = None,
) -> Done:
    label = labels.judge(visit.service, fact, accept, article)
    return Done("Accepted." if accept else "Rejected.", undo=undoing(label))


@router.post("/review/correction")
def correction(
    visit: Visit, fact: Annotated[str, Form()], article: Annotated[str, Form()], stated: Annotated[str, Form()]
) -> Done:
    return Done("Corrected.", undo=undoing(labels.correct(visit.service, fact, article, read_fact(stated))))
