"""Stored articles, and labelling one."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

from fastapi import Form, Response

from daemon.jobs import labels
from daemon.spelling import counted
from daemon.web.pages.base import Done, MissingError, PageNumber, Visit, page_router, paged
from feeds.article import Article
from learners.corpus import Fact, Span
from ontology.errors import InputError
from ontology.model import Relation
from store.claims import relation_named
from store.records import Headline, Story

router = page_router()

RECENT = 8
_FACT = re.compile(r"(\d{1,9}) (\d{1,9}) (\d{1,9}) (\d{1,9}) (.+)")


@router.get("/articles")
def headlines(visit: Visit, q: str = "", page: PageNumber = 1) -> Response:
    def fetch(limit: int, offset: int) -> Sequence[Article | Headline]:
        if not q.strip():
            return visit.store.read.headlines("", limit, offset)
        return [queued.article for queued in visit.store.archive.latest(offset + limit, [q.strip()])[offset:]]

    return visit.render("articles.html", q=q, listing=paged(fetch, page))


@router.get("/articles/{article_id}")
def article(visit: Visit, article_id: str) -> Response:
    story = visit.store.read.story(article_id)
    if story is None:
        raise MissingError("there is no such article, or it has not been read yet.")
    earlier = labels.recent(visit.service.home, labels.MAX_FACTS, article_id)
    offered = [asdict(fact) | about for fact, about in _offered(story, earlier).items()]
    recent = labels.recent(visit.service.home, RECENT)
    own, latest = (next((label for label in some if label.kind == "article"), None) for some in (earlier, recent))
    # Someone who teaches one relation labels article after article for it alone.
    checked = label.labelled.complete if (label := own or latest) else ()
    relations = being_taught(visit, [*earlier, *recent])
    return visit.render("article.html", story=story, offered=offered, label=own, checked=checked, relations=relations)


@router.post("/articles/{article_id}")
def save(
    visit: Visit,
    article_id: str,
    fact: Annotated[list[str] | None, Form()] = None,
    complete: Annotated[str, Form()] = "",
) -> Done:
    facts = [read_fact(one) for one in fact or ()]
    label = labels.label_article(visit.service, article_id, facts, [complete] if complete else None)
    return Done(f"Saved with {counted(len(facts), 'fact')}.", undo=undoing(label))


@router.post("/labels/{label_id}/undo")
def undo(visit: Visit, label_id: str) -> Done:
    labels.undo(visit.service, label_id)
    return Done("Undone.")


def undoing(label_id: str) -> str:
    return f"/labels/{label_id}/undo"


def being_taught(visit: Visit, recent: Sequence[labels.Label]) -> dict[str, Relation]:
    """The relations in force, and new ones that so far only labels name."""
    ontology = visit.service.recipe.ontology
    named = (name for it in recent for name in (*it.labelled.complete, *(fact.relation for fact in it.labelled.facts)))
    return {name: relation_named(ontology, name) for name in (*ontology.relations, *named)}


def read_fact(field: str) -> Fact:
    """As text.js writes it: the offsets of the subject and of the object, then the relation."""
    parts = _FACT.fullmatch(field)
    if parts is None:
        raise InputError("a fact needs a subject, a relation and an object")
    first, second = (Span(int(parts[at]), int(parts[at + 1])) for at in (1, 3))
    return Fact(parts[5], first, second)


def _offered(story: Story, earlier: Sequence[labels.Label]) -> dict[Fact, dict[str, object]]:
    """What the rules found, ticked where they believe it, unless a person has said otherwise."""
    confidence: dict[Fact, float] = {}
    ticked: dict[Fact, bool] = {}
    for fact in story.facts:
        for evidence in fact.evidence:
            found = labels.as_fact(fact.relation, evidence)
            if evidence.verdict is None:
                confidence[found] = evidence.confidence
            ticked.setdefault(found, evidence.likely and fact.verdict is not False)
    for labelled in (label.labelled for label in reversed(earlier) if label.labelled.text == story.article.text):
        ticked |= {fact: False for fact in ticked if fact.relation in labelled.complete or fact in labelled.rejected}
        ticked |= dict.fromkeys(labelled.facts, True)
    in_order = sorted(ticked, key=lambda fact: (not ticked[fact], fact.object.start, fact.subject.start))
    return {fact: {"ticked": ticked[fact], "confidence": confidence.get(fact)} for fact in in_order}
