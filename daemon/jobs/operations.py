"""What commands ask of the process that holds the home. A command imports this, so it imports little itself."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from daemon.jobs.workers import WORTH_A_POOL, Workers, workers
from feeds.article import Article
from ontology.errors import InputError
from ontology.records import Reading

if TYPE_CHECKING:
    from daemon.jobs.reading import Recipe
    from daemon.jobs.service import Service
    from store.records import Entity, Profile, Queued, Watched


class Progress(NamedTuple):
    done: int
    total: int
    facts: int = 0
    set_aside: int = 0


def keep(service: "Service", articles: Sequence[Article]) -> int:
    """Queue the articles, and return how many are new or edited."""
    archive = service.store.archive

    def says_less(article: Article) -> bool:
        """Than another source's copy of the story, which it must not replace."""
        stored = archive.article(article.id) if archive.is_new(article) else None
        return stored is not None and stored.feed != article.feed and len(stored.text) >= len(article.text)

    added = archive.add([article for article in articles if not says_less(article)]) if articles else 0
    if added:
        service.queue.wake()
    return added


def _workers_for(
    service: "Service", articles: int, jobs: int | None, cluster: str | None
) -> AbstractContextManager[Workers]:
    if articles and cluster:
        return workers(jobs, cluster)
    if service.workers and (articles < WORTH_A_POOL or not jobs):
        return nullcontext(service.workers)
    return workers(jobs, isolated=True) if articles >= WORTH_A_POOL else workers(1)


def totals(service: "Service") -> Progress:
    """A mark for `work_off` to count from, since a daemon starts on articles as soon as they are queued."""
    return Progress(service.queue.articles, 0, service.queue.facts, service.store.read.counts().set_aside)


def work_off(service: "Service", since: Progress, jobs: int | None, cluster: str | None) -> Iterator[Progress]:
    queue, pending = service.queue, service.store.read.counts().pending
    total = pending + queue.articles - since.done
    with _workers_for(service, pending, jobs, cluster) as pool:
        while not queue.is_empty():
            _check(service)
            for _ in queue.work_off(pool):
                yield Progress(queue.articles - since.done, total)
            time.sleep(0.02)  # the rest are with the daemon's own workers
    now = totals(service)
    yield Progress(now.done - since.done, total, now.facts - since.facts, now.set_aside - since.set_aside)


def _check(service: "Service") -> None:
    if service.stopping.is_set():
        raise InputError("factwire is stopping. Nothing is lost: run the command again.")


def reextraction_is_due(service: "Service") -> bool:
    return bool(service.store.read.rule_versions().keys() - {service.recipe.version})


def reextract(service: "Service", jobs: int | None = None, cluster: str | None = None) -> Iterator[Progress]:
    from daemon.jobs.reading import BATCH

    service.refresh()
    with service.reextracting, _workers_for(service, service.store.read.counts().articles, jobs, cluster) as pool:
        recipe, done = service.recipe, 0
        with service.store.reextraction() as new:
            for batch, results in pool.stream(partial(_read_again, recipe), new.batches(BATCH)):
                _check(service)
                pairs = [(queued, it) for queued, it in zip(batch, results, strict=True) if not isinstance(it, str)]
                new.write([queued for queued, _ in pairs], [reading for _, reading in pairs], recipe.version)
                done += len(pairs)
                yield Progress(done, new.total)
        if done < new.total:  # the store has queued those that failed, to be tried again or set aside
            yield from (Progress(done, new.total) for _ in service.queue.work_off(pool))
    yield Progress(done, new.total, service.store.read.counts().facts, new.total - done)


def _read_again(recipe: "Recipe", batch: Sequence["Queued"]) -> list[Reading | str]:
    from daemon.jobs.reading import read

    return read(recipe, [queued.source for queued in batch])


def retry(service: "Service") -> int:
    count = service.store.archive.retry()
    service.queue.wake()
    return count


def query(service: "Service", sparql: str, accept: str) -> tuple[str, bytes]:
    answer = service.store.query(sparql, accept)
    return answer.media_type, answer.body


def export(service: "Service", file: Path, form: str) -> None:
    with file.open("wb") as out:
        service.store.export(out, form)


def backup(service: "Service", target: Path) -> None:
    service.store.backup(target, skip=[service.home.run])


def entities(service: "Service", search: str) -> list["Profile"]:
    read = service.store.read
    return [profile for entity in read.entities(search) if (profile := read.profile(entity.id))]


def _entity(service: "Service", name: str) -> "Entity":
    if profile := service.store.read.profile(name):
        return profile.entity
    found = service.store.read.named(name)
    if len(found) == 1:
        return found[0]
    problem = f"{name!r} names several entities" if found else f"no entity is called {name!r}"
    choices = ", ".join(f"{entity.id} ({entity.label})" for entity in found or service.store.read.entities(name, 5))
    raise InputError(f"{problem}: " + (f"give one of {choices}" if choices else "`factwire entity find` lists them"))


def merge(service: "Service", name: str, into: str) -> int:
    return service.store.merge(_entity(service, name).id, _entity(service, into).id)


def split(service: "Service", entity: str, name: str) -> int:
    return service.store.split(_entity(service, entity).id, name)


def judge(service: "Service", fact: str, accept: bool) -> str:
    from daemon.jobs import labels

    return labels.judge(service, fact.strip("<> ").rpartition("/")[2], accept)


def undo(service: "Service", decision: str) -> None:
    """A merge or a split has a number, and a verdict has the name of its label."""
    from daemon.jobs import labels

    if decision.isdecimal() and len(decision) < 18:
        service.store.undo(int(decision))
    else:
        labels.undo(service, decision)


def watch(service: "Service", add: Sequence[str], remove: Sequence[str]) -> list["Watched"]:
    archive, dropped = service.store.archive, {term.casefold() for term in remove}
    if strangers := dropped - {term.casefold() for term in archive.watchlist()}:
        raise InputError(f"{min(strangers)!r} is not on the watchlist")
    if add or remove:
        archive.set_watchlist([term for term in (*archive.watchlist(), *add) if term.casefold() not in dropped])
    return service.store.read.coverage()
