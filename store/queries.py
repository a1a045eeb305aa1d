"""Run SPARQL in other processes, under limits of time, memory and size."""

import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from multiprocessing.connection import Pipe
from typing import Any

from ontology.errors import InputError
from store import worker
from store.graph import Snapshots
from store.vocabulary import PREFIXES

JSON = "application/sparql-results+json"
XML = "application/sparql-results+xml"
TABLE_TYPES = {
    JSON: ("application/json",),
    XML: ("application/xml", "text/xml"),
    "text/csv": (),
    "text/tab-separated-values": (),
}
GRAPH_TYPES = {
    "text/turtle": ("application/x-turtle", "application/turtle"),
    "application/ld+json": ("application/json",),
    "application/rdf+xml": ("application/xml", "text/xml"),
    "application/n-triples": (),
    "application/n-quads": (),
    "text/n3": (),
}
"""Each format, the preferred first, with the looser names that clients ask for it by."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory_mb: int = 1024
    result_mb: float = 64
    query_kb: int = 64
    workers: int = 8


@dataclass(frozen=True)
class Answer:
    media_type: str
    body: bytes


class QueryError(InputError):
    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def negotiate(accept: str, offered: Mapping[str, Sequence[str]]) -> str | None:
    """The offered media type that an Accept header likes best. Among equals, the more exact and the earlier wins."""
    ranges = _ranges(accept.strip() or "*/*")
    ranked = []
    for order, (media_type, aliases) in enumerate(offered.items()):
        names = (media_type, *aliases, media_type.split("/")[0] + "/*", "*/*")
        if (name := next((name for name in names if name in ranges), None)) and ranges[name][0] > 0:
            quality, position = ranges[name]
            ranked.append((-quality, name.count("*"), position, order, media_type))
    return min(ranked)[-1] if ranked else None


@lru_cache(maxsize=64)
def _ranges(accept: str) -> dict[str, tuple[float, int]]:
    ranges = {}
    for position, part in enumerate(accept.lower().replace(" ", "").split(",")):
        name, *parameters = part.split(";")
        try:
            quality = next((float(parameter[2:]) for parameter in parameters if parameter.startswith("q=")), 1.0)
        except ValueError:
            quality = 1.0
        ranges[name] = (quality, position)
    return ranges


class _Worker:
    def __init__(self, memory_mb: int) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            # -P keeps this package's folder off the path; a new session keeps Ctrl-C for the parent.
            self.process = subprocess.Popen(
                [sys.executable, "-P", worker.__file__, str(theirs.fileno()), str(memory_mb)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


class QueryPool:
    def __init__(self, snapshots: Snapshots, limits: Limits) -> None:
        self._snapshots, self.limits = snapshots, limits
        self._slots = threading.Semaphore(limits.workers)
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()

    def run(self, query: str, accept: str, default_graphs: Sequence[str], named_graphs: Sequence[str]) -> Answer:
        limits = self.limits
        if len(query.encode(errors="replace")) > limits.query_kb * 1024:
            raise QueryError(f"the query is longer than {limits.query_kb} KB", 413)
        request = {
            "query": query.removeprefix("\ufeff"),
            "prefixes": PREFIXES,
            "default_graphs": list(default_graphs),
            "named_graphs": list(named_graphs),
            "table": (negotiate(accept, TABLE_TYPES), ", ".join(TABLE_TYPES)),
            "graph": (negotiate(accept, GRAPH_TYPES), ", ".join(GRAPH_TYPES)),
            "seconds": limits.seconds,
            "result_mb": limits.result_mb,
        }
        if not self._slots.acquire(timeout=limits.seconds):
            raise QueryError(f"all {limits.workers} query workers stayed busy: try again later", 503)
        try:
            with self._snapshots.current() as path:
                status, text, body = self._ask(request | {"path": str(path)})
        finally:
            self._slots.release()
        if status != 200:
            raise QueryError(text, status)
        return Answer(text, body)

    def _take(self) -> _Worker:
        while True:
            try:
                taken = self._idle.pop()
            except IndexError:
                return _Worker(self.limits.memory_mb)
            if taken.process.poll() is None:
                return taken
            taken.stop()

    def _ask(self, request: dict[str, Any]) -> tuple[int, str, bytes]:
        taken = self._take()
        self._busy.add(taken)
        try:
            taken.connection.send(request)
            if not taken.connection.poll(self.limits.seconds):
                raise QueryError(f"the query took over {self.limits.seconds:g} seconds: narrow it, or add a LIMIT", 503)
            reply: tuple[int, str, bytes] = taken.connection.recv()
        except (EOFError, OSError):
            code = taken.process.wait()
            taken.stop()
            raise self._cause_of_death(code) from None
        except BaseException:
            taken.stop()
            raise
        finally:
            self._busy.discard(taken)
        self._idle.append(taken)
        return reply

    def _cause_of_death(self, code: int) -> QueryError:
        if code in (-signal.SIGSEGV, -signal.SIGBUS):
            return QueryError("the query is nested too deeply, or an expression in it is too long: simplify it")
        if code == -signal.SIGABRT:
            return QueryError(f"the query needs over {self.limits.memory_mb} MB of memory: narrow it", 422)
        return QueryError(f"the process that ran the query ended with status {code}", 500)

    def close(self) -> None:
        for busy in list(self._busy):
            busy.process.kill()
        while self._idle:
            self._idle.pop().stop()
