"""Watching and stopping a learner, which may run in another process."""

import heapq
import pickle
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hiel.printer import print_body
from hiel.tree import Body
from learners.search.base import Fitness

Curve = tuple[tuple[int, float], ...]

_INTERVAL = 0.2
_LEADERS = 8


@dataclass(frozen=True, slots=True)
class Progress:
    """How far one relation is. Each record replaces the one before, and `dataclasses.asdict` makes it JSON."""

    relation: str
    done: float
    """From 0 to 1: an estimate, since most groups end early."""
    searches: int
    evaluations: int
    curve: Curve
    """The latest search: evaluations and fitness at each new best."""
    history: tuple[float, ...]
    """The best fitness of each finished search."""
    population: tuple[tuple[str, float], ...]
    """The latest search's best rules as HIEL patterns, with their fitness."""
    group: tuple[str, ...]
    """The patterns kept so far; with boosting, in the current fold."""


@dataclass(frozen=True)
class Link:
    """A folder through which learners on this machine report, and are told to stop. Unlike a queue, it pickles."""

    folder: Path

    def send(self, progress: Progress) -> None:
        draft = self.folder / f"{progress.relation}.draft"
        draft.write_bytes(pickle.dumps(progress))
        draft.replace(draft.with_suffix(".sent"))

    def stopped(self) -> bool:
        return (self.folder / "stop").exists()


@contextmanager
def link_to(report: Callable[[Progress], None], stop: threading.Event) -> Iterator[Link]:
    """`report` is called from another thread, a few times a second at most."""
    ended = threading.Event()

    def relay() -> None:
        if stop.is_set():
            (link.folder / "stop").touch()
        for file in sorted(link.folder.glob("*.sent")):
            report(pickle.loads(file.replace(file.with_suffix(".read")).read_bytes()))

    def keep_relaying() -> None:
        while not ended.wait(_INTERVAL / 2):
            relay()

    with tempfile.TemporaryDirectory(prefix="factwire-") as folder:
        link = Link(Path(folder))
        relay()
        thread = threading.Thread(target=keep_relaying, daemon=True)
        thread.start()
        try:
            yield link
        finally:
            ended.set()
            thread.join()
        relay()


class Tracker:
    """Follows the searches for one relation, in `folds` runs of up to `rounds` each, which share the `seconds`."""

    def __init__(self, relation: str, folds: int, rounds: int, seconds: float | None, link: Link | None) -> None:
        self._relation, self._folds, self._rounds, self._seconds, self._link = relation, folds, rounds, seconds, link
        self._began, self._sent = time.monotonic(), float("-inf")
        self._fold = self._round = self._kept = 0
        self._history: list[float] = []
        self.evaluations = 0
        self.first_curve: Curve = ()
        self.interrupted = False

    @property
    def searches(self) -> int:
        return len(self._history)

    def finished(self, fitness: Fitness, rules: Sequence[Body]) -> bool:
        """The watcher of a search that has ended."""
        if len(rules) < self._kept:  # the last fold ended by itself
            self._fold, self._round = self._fold + 1, 0
        self._round, self._kept = self._round + 1, len(rules)
        self.first_curve = self.first_curve or (*fitness.curve, (len(fitness.known), fitness.best_value))
        self._history.append(fitness.best_value)
        if stop := self.under_way(fitness, rules):
            self._fold, self._round, self._kept = self._fold + 1, 0, 0
        self.evaluations += len(fitness.known)
        return stop

    def under_way(self, fitness: Fitness, rules: Sequence[Body]) -> bool:
        now = time.monotonic()
        if self._link:
            self.interrupted = self._link.stopped()
            if now - self._sent > _INTERVAL:
                self._sent = now
                self._link.send(self._progress(fitness, rules))
        late = self._seconds is not None and now - self._began > self._seconds * (self._fold + 1) / self._folds
        return self.interrupted or late

    def _progress(self, fitness: Fitness, rules: Sequence[Body]) -> Progress:
        leaders = heapq.nlargest(_LEADERS, fitness.known.items(), key=lambda entry: entry[1])
        return Progress(
            relation=self._relation,
            done=min(1, (self._fold + self._round / self._rounds) / self._folds),
            searches=self.searches,
            evaluations=self.evaluations + len(fitness.known),
            curve=tuple(fitness.curve),
            history=tuple(self._history),
            population=tuple((print_body(body), value) for body, value in leaders),
            group=tuple(map(print_body, rules)),
        )
