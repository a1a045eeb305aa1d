"""One company, person or product: what is known of it, and which names are its own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Annotated

from fastapi import Form, Path, Response

from daemon.web.pages.base import Done, MissingError, Visit, page_router
from daemon.web.pages.wording import inverse, relation_label, segment
from ontology.model import Ontology, Relation
from store.records import Entity, Fact, Profile

router = page_router()

_LISTED = 500
_NEIGHBOURS = 10
_RADII = 132, 112
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Node:
    entity: Entity
    ties: tuple[str, ...]
    x: float
    y: float


@router.get("/entities")
def search(visit: Visit, q: str = "") -> Response:
    kinds: dict[str, list[Entity]] = {}
    for found in visit.store.read.entities(q, _LISTED):
        kinds.setdefault(_broad(visit.store.ontology, found), []).append(found)
    return visit.render("entities.html", q=q, kinds=dict(sorted(kinds.items(), key=lambda it: (not it[0], it[0]))))


@router.get("/entities/{entity_id}")
def entity(visit: Visit, entity_id: str, like: str = "") -> Response:
    read, relations = visit.store.read, visit.service.recipe.ontology.relations
    profile = _profile(visit, entity_id)
    ties = _by_tie(profile, relations)
    return visit.render(
        "entity.html",
        profile=profile,
        entity=profile.entity,
        ties=ties,
        timeline=sorted(profile.timeline, key=lambda fact: fact.first_reported or _UNDATED, reverse=True),
        nodes=_graph(profile.entity, ties),
        watched_as=[term for term in visit.store.archive.watchlist() if profile.entity in read.named(term)],
        broad=partial(_broad, visit.store.ontology),
        like=like,
        alike=[other for other in read.entities(like, 8) if other != profile.entity] if like.strip() else [],
    )


@router.post("/entities/{entity_id}/merge")
def merge(visit: Visit, entity_id: str, other: Annotated[str, Form()]) -> Done:
    label = _profile(visit, other).entity.label
    decision = visit.store.merge(other, entity_id)
    here = f"/entities/{segment(entity_id)}"
    return Done(f"Merged {label} into this.", here, f"/decisions/{decision}/undo")


@router.post("/entities/{entity_id}/split")
def split(visit: Visit, entity_id: str, name: Annotated[str, Form()]) -> Done:
    return Done(f"{name} now stands alone.", undo=f"/decisions/{visit.store.split(entity_id, name)}/undo")


@router.post("/decisions/{decision}/undo")
def undo(visit: Visit, decision: Annotated[int, Path(ge=1, lt=2**63)]) -> Done:
    visit.store.undo(decision)
    return Done("Undone.")


def _profile(visit: Visit, entity_id: str) -> Profile:
    profile = visit.store.read.profile(entity_id)
    if profile is None:
        raise MissingError("there is no such entity. It may have been merged into another: search for its name.")
    return profile


def _broad(ontology: Ontology, entity: Entity) -> str:
    """Its narrowest class that some relation joins, if it has one."""
    joined = {kind for it in ontology.relations.values() for kind in (it.domain, it.range)} - {"Name"}
    return max(
        sorted(joined & ontology.ancestors.get(entity.kind, set())),
        key=lambda kind: len(ontology.ancestors[kind]),
        default="",
    )


def _by_tie(profile: Profile, relations: Mapping[str, Relation]) -> dict[str, list[Fact]]:
    """Current facts under headings that read from this entity outwards: "has subsidiary", "is subsidiary of"."""
    ties: dict[str, list[Fact]] = {}
    for fact in profile.current:
        label = relation_label(relations, fact.relation)
        outward = fact.subject == profile.entity or (fact.relation in relations and relations[fact.relation].symmetric)
        ties.setdefault(label if outward else inverse(label), []).append(fact)
    return ties


def _graph(centre: Entity, ties: Mapping[str, Sequence[Fact]]) -> list[Node]:
    """The best reported neighbours on an ellipse. Each kind of tie gets a place before any gets a second."""
    found: dict[Entity, list[str]] = {}
    ranked = [(rank, tie, fact) for tie, facts in ties.items() for rank, fact in enumerate(facts)]
    for _, tie, fact in sorted(ranked, key=lambda it: it[0]):
        other = fact.object if fact.subject == centre else fact.subject
        if isinstance(other, Entity) and (other in found or len(found) < _NEIGHBOURS):
            found.setdefault(other, []).append(tie)
    nodes = []
    for place, (other, its) in enumerate(sorted(found.items(), key=lambda it: it[1])):
        angle = 2 * math.pi * (place + 0.5 * (len(found) <= 4)) / len(found)
        nodes.append(Node(other, tuple(its), round(_RADII[0] * math.sin(angle)), round(-_RADII[1] * math.cos(angle))))
    return nodes
