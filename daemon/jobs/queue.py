"""Work off the pending articles: workers read them, and this process alone writes."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

import structlog

from daemon.jobs.reading import BATCH, Recipe, read
from daemon.jobs.workers import Workers, result_of
from ontology.errors import InputError
from ontology.records import Reading
from store.records import Queued, Written
from store.store import Store

log = structlog.get_logger()
HUNG_SECONDS = 600


class _Flight(NamedTuple):
    batch: list[Queued]
    version: str


class Queue:
    """Several threads may work it off at once, such as the daemon's own and a backfill's."""

    def __init__(self, store: Store, recipe: Callable[[], Recipe], stopping: threading.Event) -> None:
        self._store, self._recipe, self._stopping = store, recipe, stopping
        self._lock = threading.Lock()
        self._claimed: set[str] = set()
        self._work = threading.Event()
        self.articles = self.facts = 0
        """Read, and newly accepted, since this process started."""
        self._facts_by_feed: Counter[str | None] = Counter()
        self.listeners: list[Callable[[Written], None]] = []

    def wake(self) -> None:
        self._work.set()

    def sleep(self, seconds: float) -> None:
        self._work.wait(seconds)
        self._work.clear()

    def new_facts_from(self, feed: str) -> int:
        """Since this was last asked."""
        with self._lock:
            return self._facts_by_feed.pop(feed, 0)

    def is_empty(self) -> bool:
        return not self._claimed and not self._store.archive.pending(1)

    def work_off(self, workers: Workers) -> Iterator[None]:
        """Yields now and then, and ends when nothing is left to claim."""
        flying: dict[Future[list[Reading | str]], _Flight] = {}
        heard = time.monotonic()
        try:
            while not self._stopping.is_set():
                while len(flying) < workers.window and (batch := self._claim(busy=bool(flying))):
                    recipe = self._recipe()
                    try:
                        future = workers.submit(read, recipe, [queued.source for queued in batch])
                    except BaseException:
                        self._release(batch)
                        raise
                    flying[future] = _Flight(batch, recipe.version)
                if not flying:
                    return
                for future in wait(flying, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    self._land(flying[future], future, workers)
                    self._release(flying.pop(future).batch)
                    heard = time.monotonic()
                if time.monotonic() - heard > HUNG_SECONDS:
                    workers.kill()
                yield
        finally:
            for future, flight in flying.items():
                future.cancel()
                self._release(flight.batch)

    def _claim(self, busy: bool) -> list[Queued]:
        """An article that has failed goes alone, so that if it kills its worker it takes no other with it."""
        with self._lock:
            pending = self._store.archive.pending(BATCH, skip=tuple(self._claimed))
            batch = [queued for queued in pending if not queued.attempts] or ([] if busy else pending[:1])
            self._claimed.update(queued.article.id for queued in batch)
            return batch

    def _release(self, batch: list[Queued]) -> None:
        with self._lock:
            self._claimed.difference_update(queued.article.id for queued in batch)

    def _land(self, flight: _Flight, future: Future[list[Reading | str]], workers: Workers) -> None:
        try:
            results = result_of(future)
        except workers.deaths:
            if self._stopping.is_set():
                return
            log.warning("worker died", articles=len(flight.batch))
            results = ["the worker that read it died or hung"] * len(flight.batch)
        by_feed: dict[str | None, list[tuple[Queued, Reading]]] = defaultdict(list)
        for queued, result in zip(flight.batch, results, strict=True):
            if not isinstance(result, str):
                by_feed[queued.article.feed].append((queued, result))
            else:
                self._fail(queued, result)
        for feed, pairs in by_feed.items():
            batch, readings = zip(*pairs, strict=True)
            try:
                written = self._store.write(batch, readings, flight.version)
            except (InputError, OSError):
                raise  # such as a full disk, which is no fault of the articles
            except Exception as error:  # noqa: BLE001 - or one article would block the queue for ever
                for queued in batch:
                    self._fail(queued, f"{type(error).__name__}: {error}")
                continue
            with self._lock:
                self.articles += written.articles
                self.facts += written.facts
                self._facts_by_feed[feed] += written.facts
            for listener in self.listeners:
                listener(written)

    def _fail(self, queued: Queued, problem: str) -> None:
        if self._store.archive.fail(queued.article.id, problem):
            log.error("article set aside", title=queued.article.title[:100], url=queued.article.url, error=problem)
