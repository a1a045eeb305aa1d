"""What the process that holds a home has open."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog

from daemon.errors import describe
from daemon.home import Home
from daemon.jobs.queue import Queue
from daemon.jobs.reading import load_recipe
from daemon.jobs.retraining import Retrainer
from daemon.jobs.rules import active_rules
from daemon.jobs.workers import Workers
from daemon.settings import Settings
from ontology.errors import InputError
from store.database import StorageError
from store.queries import Limits
from store.store import Store

log = structlog.get_logger()


class Service:
    def __init__(self, home: Home, settings: Settings) -> None:
        self.home, self.settings = home, settings
        self.stopping = threading.Event()
        self.troubles: dict[str, str] = {}
        """Why a job failed, for each whose last run did."""
        self.url: str | None = None
        self.workers: Workers | None = None
        """The daemon's. A command that holds the home has neither these nor a `url`."""
        self.feeds = settings.feeds
        self.feeds_are_fixed = False
        """They came from the command line, so a change to the settings file leaves them alone."""
        self.reextracting = threading.Lock()
        self._refreshing = threading.Lock()
        self._stamp, self._mistake = self._sources(), ""
        self.recipe = load_recipe(home, settings.model)
        limits = Limits(seconds=settings.query_timeout, memory_mb=settings.query_memory)
        self.store = Store(home.root, self.recipe.ontology, limits=limits)
        self.queue = Queue(self.store, lambda: self.recipe, self.stopping)
        self.retraining = Retrainer(self)

    def close(self) -> None:
        self.stopping.set()
        self.retraining.stop()
        self.store.close()

    def _sources(self) -> list[object]:
        return stamp(*self.home.ontology.glob("*"), *active_rules(self.home).glob("*"))

    def refresh(self) -> None:
        """Take up a change of rules or ontology. If it has a mistake this raises, and the old ones stay in force."""
        with self._refreshing:
            if (sources := self._sources()) != self._stamp:
                self._mistake, self._stamp = self._reload(), sources
            if self._mistake:
                raise InputError(self._mistake)

    def _reload(self) -> str:
        """The mistake in the files, if any. Finding it can take seconds, so it stands until they change."""
        try:
            recipe = load_recipe(self.home, self.settings.model)
            if recipe.version != self.recipe.version:
                self.store.use(recipe.ontology)
                self.recipe = recipe
                log.info("rules reloaded", version=recipe.version)
        except StorageError:
            raise
        except InputError as error:
            return str(error)
        return ""

    @contextmanager
    def attempt(self, job: str) -> Iterator[None]:
        """A job that fails is logged once and shown in the status, and the daemon carries on."""
        try:
            yield
        except Exception as error:
            expected = isinstance(error, InputError | OSError)
            message = describe(error) if expected else f"{type(error).__name__}: {error}"
            if self.troubles.get(job) != message and not self.stopping.is_set():
                log.error(f"{job} failed", error=message, exc_info=not expected)
            self.troubles[job] = message
        else:
            self.troubles.pop(job, None)


def stamp(*files: Path) -> list[object]:
    """Changes when any of the files does."""
    return [(file, (info := file.stat()).st_ctime_ns, info.st_size) for file in sorted(files) if file.exists()]
