"""Start a retraining and watch it, and the history of versions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, get_args

from fastapi import Depends, Request, Response
from starlette.datastructures import FormData

from daemon.jobs import labels, rules
from daemon.jobs.retraining import Plan
from daemon.web.pages.articles import RECENT, being_taught
from daemon.web.pages.base import Done, PageNumber, Visit, page_router, paged
from hiel.groups import Group
from hiel.printer import print_group, print_rule
from learners.settings import Algorithm, Learning

router = page_router()

_NAMES = {
    "ga": "Genetic algorithm",
    "pso": "Particle swarm",
    "2po": "Two-phase optimisation",
    "aco": "Ant colony",
    "random": "Random search",
}
_ALGORITHMS = {algorithm: _NAMES[algorithm] for algorithm in get_args(Algorithm)}
_WIDTH, _HEIGHT = 270, 100


@dataclass(frozen=True, slots=True)
class Curve:
    points: list[tuple[float, float]]
    """In the picture's own units."""
    low: float
    high: float
    last: float


@dataclass(frozen=True, slots=True)
class Changes:
    relation: str
    added: list[str]
    removed: list[str]
    reweighted: list[tuple[float | None, str]]
    """The earlier weight, and the rule as it is now."""
    settings: list[str]
    """The group's statement before and after, if it changed."""


@router.get("/learning")
def overview(visit: Visit, page: PageNumber = 1) -> Response:
    service = visit.service
    versions = rules.versions(service.home)
    return visit.render(
        "learning.html",
        relations=being_taught(visit, labels.recent(service.home, RECENT)),
        usual=_learning(visit, None).algorithm,
        parameters={algorithm: _learning(visit, algorithm).parameters() for algorithm in _ALGORITHMS},
        files=len(labels.training_files(service.home)),
        schedule=service.settings.retrain_schedule if service.settings.auto_retrain else None,
        listing=paged(lambda limit, offset: versions[offset : offset + limit], page),
        **_run(visit),
    )


@router.get("/learning/progress")
def progress(visit: Visit) -> Response:
    return visit.render("progress.html", **_run(visit))


async def _fields(request: Request) -> FormData:
    return await request.form()


@router.post("/learning/start")
def start(visit: Visit, fields: Annotated[FormData, Depends(_fields)]) -> Done:
    parameters = {name: value for name, value in fields.items() if value and name not in ("algorithm", "relation")}
    algorithm, relations = str(fields.get("algorithm", "")), [str(name) for name in fields.getlist("relation")]
    visit.service.retraining.start(Plan(algorithm or None, parameters, relations, force=True))
    return Done("Retraining has started. You can leave this page.")


@router.post("/learning/stop")
def stop(visit: Visit) -> Done:
    visit.service.retraining.stop()
    return Done("Stopped.")


@router.get("/learning/versions/{number}")
def version(visit: Visit, number: int) -> Response:
    home = visit.service.home
    found = rules.version(home, number)
    changes = []
    if found.parent is not None:
        old, new = (rules.load_version(home, at).rules.groups for at in (found.parent, number))
        pairs = ((old.get(name) or Group(name), new.get(name) or Group(name)) for name in sorted(old | new))
        changes = [_changes(before, after) for before, after in pairs if before != after]
    return visit.render("version.html", version=found, changes=changes)


@router.post("/learning/versions/{number}/use")
def use(visit: Visit, number: int) -> Done:
    before = rules.active_version(visit.service.home)
    rules.roll_back(visit.service, number)
    return Done(f"Version {number} is in force.", "/learning", f"/learning/versions/{before}/use")


def _changes(before: Group, after: Group) -> Changes:
    old, new = ({rule.body: rule for rule in group.rules} for group in (before, after))
    settings = [print_group(replace(group, rules=())) for group in (before, after)]
    return Changes(
        after.relation,
        added=[print_rule(rule) for body, rule in new.items() if body not in old],
        removed=[print_rule(rule) for body, rule in old.items() if body not in new],
        reweighted=[
            (was.weight, print_rule(rule))
            for body, rule in new.items()
            if (was := old.get(body, rule)).weight != rule.weight
        ],
        settings=settings if before.rules and settings[0] != settings[1] else [],
    )


def _learning(visit: Visit, algorithm: str | None) -> Learning:
    return visit.service.settings.learning.changed({"preset": "default", "algorithm": algorithm})


def _run(visit: Visit) -> dict[str, object]:
    retrainer = visit.service.retraining
    running, now = retrainer.running, retrainer.progress()
    return {
        "algorithms": _ALGORITHMS,
        "running": running,
        "now": now,
        "last": retrainer.last(),
        "searches": _curve(enumerate(now.curve, 1) if now else ()),
        "search": _curve(now.search if now else ()),
    }


def _curve(values: Iterable[tuple[float, float]]) -> Curve | None:
    if not (points := list(values)):
        return None
    xs, ys = zip(*points, strict=True)
    low, high = min(0, *ys), max(0, *ys)
    scaled = [(_WIDTH * x / (max(xs) or 1), _HEIGHT * (high - y) / (high - low or 1)) for x, y in points]
    return Curve([(round(x, 1), round(y, 1)) for x, y in scaled], low, high, max(xs))
