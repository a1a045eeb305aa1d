"""The rule groups in force, and their editor."""

import re
from typing import Annotated

from fastapi import Form, Response
from pydantic import AfterValidator

from daemon.jobs import rules
from daemon.jobs.drafts import score_draft
from daemon.web.pages.base import Done, MissingError, Visit, page_router
from daemon.web.pages.preview import preview
from daemon.web.pages.wording import segment
from hiel.parser import HielError
from hiel.printer import print_rule
from ontology.errors import InputError
from store.records import Evidence, FactFilter

router = page_router()

_SEARCHED = 150
"""Facts, and as many candidates, among which each rule's example is sought."""
# Text that is pasted from a file may bring its byte order mark.
Text = Annotated[str, Form(), AfterValidator(lambda text: text.replace("\ufeff", ""))]


@router.get("/rules")
def groups(visit: Visit) -> Response:
    service = visit.service
    return visit.render("rules.html", groups=service.recipe.ruleset.groups, version=rules.version(service.home))


@router.get("/rules/editor")
def editor(visit: Visit, relation: str) -> Response:
    name = visit.relation(relation)
    if not re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII):
        raise InputError(f"{relation!r} cannot name a relation: use letters and digits, as in foundedBy")
    return visit.render("editor.html", relation=name, text=rules.group_text(visit.service, name))


@router.get("/rules/groups/{relation}")
def group(visit: Visit, relation: str) -> Response:
    relation = visit.relation(relation)
    found = visit.service.recipe.ruleset.groups.get(relation)
    if found is None:
        raise MissingError(f"there are no rules for {relation}.")
    read = visit.store.read
    examples: dict[str, list[Evidence]] = {}
    for fact in (*read.facts(FactFilter(relations=(relation,)), _SEARCHED), *read.candidates(_SEARCHED, 0, relation)):
        for text in fact.evidence[0].rules:
            examples.setdefault(text, []).append(fact.evidence[0])
    listed = [(text := print_rule(rule), rule.note, examples.get(text, [])) for rule in found.rules]
    return visit.render("group.html", group=found, listed=listed)


@router.post("/rules/matches")
def matches(visit: Visit, text: Text = "", containing: Text = "", start: Annotated[int, Form(ge=0)] = 0) -> Response:
    try:
        return visit.render("matches.html", found=preview(visit.service, text, containing.strip(), start), problems=())
    except HielError as error:
        return visit.render("matches.html", found=None, problems=error.problems)


@router.post("/rules/score")
def score(visit: Visit, text: Text = "") -> Response:
    return visit.render("score.html", scores=score_draft(visit.service, text))


@router.post("/rules")
def save(visit: Visit, text: Text = "", reason: Text = "") -> Done:
    saved = rules.save_edit(visit.service, text, reason)
    return Done(
        f"Version {saved.number} is in force.",
        f"/rules/groups/{segment(saved.relations[0])}",
        f"/learning/versions/{saved.parent}/use",
    )
