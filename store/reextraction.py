"""Fill a new state from the kept articles while the old one goes on answering."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence

from ontology.records import Reading
from store.archive import Archive
from store.claims import Decisions
from store.records import Queued
from store.state import Read, State

_SETTLE_EVERY = 500
"""Articles taken in at once. Nobody is waiting to see them, and a popular fact is then weighed less often."""


class Reextraction:
    def __init__(
        self, archive: Archive, new: State, numbers: Iterable[int], decisions: Callable[[], Decisions]
    ) -> None:
        self._archive, self._new, self._decisions = archive, new, decisions
        self._numbers = sorted(numbers)
        self._lock = threading.Lock()
        self._waiting: dict[int, Read] = {}
        self._revisions: dict[int, int] = {}
        self.total = len(self._numbers)

    def batches(self, size: int = 64) -> Iterator[list[Queued]]:
        for start in range(0, self.total, size):
            yield self._archive.numbered(self._numbers[start : start + size])

    def write(self, batch: Sequence[Queued], readings: Sequence[Reading], rule_version: str) -> None:
        self.take((queued, reading, rule_version) for queued, reading in zip(batch, readings, strict=True))
        if len(self._waiting) >= _SETTLE_EVERY:
            self.flush()

    def take(self, reads: Iterable[Read]) -> None:
        """Also given what the old state is given meanwhile, so that nothing goes missing at the switch."""
        with self._lock:
            for read in reads:
                queued = read[0]
                if queued.revision >= self._revisions.get(queued.number, 0):
                    self._revisions[queued.number] = queued.revision
                    self._waiting[queued.number] = read

    def flush(self) -> None:
        with self._lock:
            reads, self._waiting = list(self._waiting.values()), {}
        self._new.update(reads, self._decisions())
        self._archive.keep_parses((queued, reading.parses) for queued, reading, _ in reads)

    def skipped(self) -> list[int]:
        return [number for number in self._numbers if number not in self._revisions]
