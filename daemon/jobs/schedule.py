"""What the daemon does, and when."""

import asyncio

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from daemon.jobs import operations
from daemon.jobs.cron import cron_trigger
from daemon.jobs.poller import Poller
from daemon.jobs.reading import warm_up
from daemon.jobs.service import Service, stamp
from daemon.jobs.workers import Workers
from daemon.settings import load_settings
from feeds.links import public_address

log = structlog.get_logger()
LOOK_EVERY = 2
PAUSE_AFTER_FAILURE = 10


def schedule(service: Service, poller: Poller) -> AsyncIOScheduler:
    # By default a job that is a second late is dropped.
    scheduler = AsyncIOScheduler(job_defaults={"misfire_grace_time": None, "coalesce": True})
    poller.follow(scheduler)
    scheduler.add_job(Changes(service, poller, scheduler).look, "interval", seconds=LOOK_EVERY)
    scheduler.add_job(poller.fetch_pages, "interval", seconds=15)
    scheduler.add_job(poller.fetch_pages)
    scheduler.add_job(service.retraining.on_schedule, cron_trigger(service.settings.retrain_schedule))
    return scheduler


class Changes:
    """Takes up new rules, ontology files and feeds without a restart."""

    def __init__(self, service: Service, poller: Poller, scheduler: AsyncIOScheduler) -> None:
        self._service, self._poller, self._scheduler = service, poller, scheduler
        self._settings = stamp(service.home.settings_file)

    async def look(self) -> None:
        service = self._service
        with service.attempt("reloading the rules"):
            await asyncio.to_thread(service.refresh)
        if service.feeds_are_fixed or (latest := stamp(service.home.settings_file)) == self._settings:
            return
        with service.attempt("reloading the feeds"):
            service.feeds = load_settings(service.home).feeds
            self._poller.follow(self._scheduler)
            await asyncio.to_thread(note_feeds, service)
            self._settings = latest


def note_feeds(service: Service) -> None:
    service.store.archive.remember("feeds", [public_address(feed.url) for feed in service.feeds])


def keep_reading(service: Service, workers: Workers) -> None:
    """Runs on a thread of its own until the service stops."""
    workers.submit(warm_up, service.recipe)  # while the first polls are out
    while not service.stopping.is_set():
        with service.attempt("reading"):
            for _ in service.queue.work_off(workers):
                pass
            service.store.publish()
        if "reading" in service.troubles:
            service.stopping.wait(PAUSE_AFTER_FAILURE)
        else:
            service.queue.sleep(LOOK_EVERY)


def keep_current(service: Service) -> None:
    """Re-extract after a change of rules, and compact the graph. Runs on its own thread until the service stops."""
    clean, rounds = None, 0
    while not service.stopping.wait(LOOK_EVERY):
        rounds += 1
        with service.attempt("compacting the graph"):
            service.store.compact()
        # A batch that was out during the change lands later, so a version once found clean is checked now and then.
        if service.recipe.version == clean and rounds % 15:
            continue
        clean = service.recipe.version
        with service.attempt("re-extracting"):
            catch_up(service)


def catch_up(service: Service) -> None:
    if (
        service.settings.auto_reextract
        and not service.reextracting.locked()
        and operations.reextraction_is_due(service)
    ):
        *_, last = operations.reextract(service)
        log.info("re-extracted", articles=last.done, facts=last.facts)
