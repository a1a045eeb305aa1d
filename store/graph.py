"""The pyoxigraph store, and the frozen copies of it that queries read."""

import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph
from pyoxigraph import Quad, RdfFormat

from store.database import StorageError, disk_errors
from store.vocabulary import PREFIXES

_PROLOGUE = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
_WORTH_BULK = 2000
"""Statements from which writing sorted files beats a transaction."""
_LARGEST_BULK = 8_000_000
"""Larger loads leave fewer files to merge, and need more memory."""
_ROOM = 3
"""The free space that compaction asks for, in sizes of the graph. It writes a second copy before the first goes."""
_PATIENCE = 1.0
"""Seconds for which a query waits for a write to end, before it makes do with the snapshot from before it."""


def _turtle(statements: str) -> str:
    return _PROLOGUE + statements.replace("\n", " .\n") + (" ." if statements else "")


def _gathered(parts: Iterable[str]) -> Iterator[str]:
    waiting: list[str] = []
    for part in filter(None, parts):
        waiting.append(part)
        if sum(map(len, waiting)) > _LARGEST_BULK:
            yield "\n".join(waiting)
            waiting = []
    if waiting:
        yield "\n".join(waiting)


class Graph:
    """Statements come as lines of Turtle without their full stops."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.lock = threading.RLock()
        self.revision = self.version = object()
        """Tokens, which are replaced when the statements change, and when the files do."""
        self._failed = False
        self._compacting = threading.Lock()
        with disk_errors(path):
            self._store = pyoxigraph.Store(path)

    @contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        """After one fault of the disk, a store refuses every write until it is opened again."""
        with self.lock, disk_errors(path):
            if self._failed:
                self.close()
                self._store = pyoxigraph.Store(self._path)
            self._failed = True
            yield
            self._failed = False

    def change(self, steps: Iterable[tuple[str, str]]) -> None:
        """Remove and add statements, and have them on disk. Doing it twice is harmless."""
        gone: set[str] = set()
        new: set[str] = set()
        for removed, added in steps:
            gone.update(lines := removed.split("\n"))
            new.difference_update(lines)
            new.update(added.split("\n"))
        with self._writing(self._path):
            for quad in pyoxigraph.parse(_turtle("\n".join(gone - {""})), RdfFormat.TURTLE, lenient=True):
                self._store.remove(quad)
            # Unbound, or a traceback would keep a failed store open.
            load = pyoxigraph.Store.bulk_load if len(new) > _WORTH_BULK else pyoxigraph.Store.load
            load(self._store, _turtle("\n".join(new - {""})), RdfFormat.TURTLE, lenient=True)
            self._store.flush()
            self.revision = self.version = object()

    def fill(self, quads: Iterable[Quad], parts: Iterable[str]) -> None:
        """Add in bulk, to a graph that nothing reads yet. One part is loaded while the next is being made."""
        with disk_errors(self._path), ThreadPoolExecutor(1) as loader:
            loading = loader.submit(self._store.bulk_extend, list(quads))
            for statements in _gathered(parts):
                loading.result()
                loading = loader.submit(self._store.bulk_load, _turtle(statements), RdfFormat.TURTLE, lenient=True)
            loading.result()

    def copy(self, target: Path) -> None:
        """Hard links where the file system allows, so it takes milliseconds."""
        with self._writing(target):
            self._store.backup(target)

    def compact(self) -> None:
        """Merge the files that writes have left, since each look-up searches them all. Writes go on meanwhile."""
        try:
            with self._compacting, disk_errors(self._path):
                if hasattr(self, "_store") and not self._failed and self._has_room():
                    self._store.optimize()
        except StorageError:
            with self.lock:
                self._failed = True
            raise
        with self.lock:
            self.version = object()

    def _has_room(self) -> bool:
        size = 0
        for file in self._path.glob("*.sst"):
            with suppress(FileNotFoundError):  # the store also merges files unasked
                size += file.stat().st_size
        return shutil.disk_usage(self._path).free > _ROOM * size

    def close(self) -> None:
        with self.lock, self._compacting:
            vars(self).pop("_store", None)  # pyoxigraph closes a store when its last reference goes


@dataclass
class _Snapshot:
    path: Path
    version: object
    users: int = 0


class Snapshots:
    """A reader beside a writer is undefined in pyoxigraph, so each query gets a checkpoint that nothing writes to."""

    def __init__(self, folder: Path, graph: Graph) -> None:
        self._folder, self._graph = folder, graph
        self._lock = threading.Lock()
        self._latest: _Snapshot | None = None
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    def follow(self, graph: Graph) -> None:
        with self._lock:
            self._graph = graph

    def prepare(self) -> None:
        """Spare the next query the wait for a checkpoint."""
        with self._lock:
            self._refresh()

    @contextmanager
    def current(self) -> Iterator[Path]:
        with self._lock:
            snapshot = self._refresh()
            snapshot.users += 1
        try:
            yield snapshot.path
        finally:
            with self._lock:
                snapshot.users -= 1
                self._sweep(snapshot)

    def _refresh(self) -> _Snapshot:
        old, graph = self._latest, self._graph
        if old and (old.version is graph.version or not graph.lock.acquire(timeout=_PATIENCE)):
            return old
        if old is None:
            graph.lock.acquire()
        path = self._folder / secrets.token_hex(8) / "graph"
        try:
            with disk_errors(self._folder):
                path.parent.mkdir()
            graph.copy(path)
            self._latest = _Snapshot(path, graph.version)
        except StorageError:
            shutil.rmtree(path.parent, ignore_errors=True)
            if old is None:
                raise
            return old  # a full disk stops the writes, which report it, and not the queries
        finally:
            graph.lock.release()
        if old:
            self._sweep(old)
        return self._latest

    def _sweep(self, snapshot: _Snapshot) -> None:
        if snapshot is not self._latest and not snapshot.users:
            shutil.rmtree(snapshot.path.parent, ignore_errors=True)

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
