"""Everything that a home folder keeps of articles and facts, behind one object that any thread may use."""

import json
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from filelock import FileLock, Timeout

from ontology.errors import InputError
from ontology.model import Ontology
from ontology.records import Amount, Reading
from store import export, verdicts
from store.archive import Archive
from store.claims import Decisions, replay
from store.database import StorageError, disk_errors
from store.graph import Snapshots
from store.queries import JSON, Answer, Limits, QueryPool
from store.reader import Reader
from store.records import Queued, Written
from store.reextraction import Reextraction
from store.state import State, basis_of
from store.views import View

FORMAT = "1"
_FORMAT_FILE, _FOLDER, _ARCHIVE = "FORMAT", "store", "articles.db"
_ACTIVE = "store:active"
_WATCHED_FOR = 60
"""Seconds after a query during which each write gets the graph ready for the next."""
_MOST_UNPUBLISHED = 6_000_000
_REST = 500
"""Compaction rewrites the whole graph, so the next one waits this many times as long as the last one took."""


class StoreBusyError(InputError):
    """Another process has the home open."""


class Store:
    def __init__(self, home: Path, ontology: Ontology, limits: Limits | None = None) -> None:
        self._home, self._folder = home, home / _FOLDER
        self._writing = threading.RLock()
        self._switching = threading.Lock()
        self._reextracting = threading.Lock()
        self._job: Reextraction | None = None
        self._watched_until = self._rested_at = 0.0
        self._compacted_revision: object = None
        with ExitStack() as stack:
            stack.enter_context(_claim(home))
            self.archive = Archive(self._folder / _ARCHIVE)
            stack.callback(self.archive.database.close)
            self._decisions: Decisions = replay(self.archive.decisions())
            self._state = self._open_state(ontology)
            stack.callback(lambda: self._state.close())
            self._snapshots = Snapshots(self._folder / "snapshots", self._state.graph)
            stack.callback(self._snapshots.close)
            self._queries = QueryPool(self._snapshots, limits or Limits())
            stack.callback(self._queries.close)
            self.use(ontology)
            self._follow_decisions()  # and whatever a crash cut short
            self._state.declare(ontology)
            self._cleanup = stack.pop_all()
        self.read = Reader(self.archive, self._view, lambda: self._state.lexicon)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._writing:
            self._cleanup.close()

    @property
    def ontology(self) -> Ontology:
        return self._state.lexicon.ontology

    @property
    def limits(self) -> Limits:
        return self._queries.limits

    def _open_state(self, ontology: Ontology) -> State:
        active = self.archive.recall(_ACTIVE)
        for folder in self._folder.glob("state-*"):
            if folder.name != active:
                shutil.rmtree(folder)
        if active and (self._folder / active).exists():
            return State(self._folder / active, ontology)
        state = self._new_state(ontology)
        state.complete(self._decisions)
        self.archive.requeue(self.archive.revisions())  # facts that were deleted are rebuilt from the articles
        self.archive.remember(_ACTIVE, state.folder.name)
        return state

    def _new_state(self, ontology: Ontology, tables_from: State | None = None) -> State:
        return State(self._folder / f"state-{secrets.token_hex(4)}", ontology, tables_from=tables_from)

    @contextmanager
    def _draft(self, ontology: Ontology, tables_from: State | None = None) -> Iterator[State]:
        """A new state, deleted at the end unless it has become the active one."""
        state = self._new_state(ontology, tables_from)
        try:
            yield state
        finally:
            if self.archive.recall(_ACTIVE) != state.folder.name:
                state.discard()

    def _switch(self, new: State) -> None:
        self.archive.remember(_ACTIVE, new.folder.name)
        with self._switching:
            old, self._state = self._state, new
        self._snapshots.follow(new.graph)
        old.discard()

    @contextmanager
    def _view(self) -> Iterator[View]:
        with ExitStack() as stack:
            with self._switching:  # once open, a view outlives the deletion of its files
                view = View(stack.enter_context(self._state.database.reading()), self.ontology)
            yield view

    def use(self, ontology: Ontology) -> None:
        """Follow a change to the ontology. What was read stays as it is until re-extraction; its names are relinked."""
        with self._writing:
            if self._state.basis == basis_of(ontology):
                if ontology.relations != self.ontology.relations:
                    self._state.declare(ontology)
                return
            with self._draft(ontology, tables_from=self._state) as new:
                new.update((), self._decisions, afresh=True)
                new.complete(self._decisions)
                self._switch(new)

    def write(self, batch: Sequence[Queued], readings: Sequence[Reading], rule_version: str) -> Written:
        """Make the facts durable, and only then mark the articles done."""
        with self._writing:
            revisions = self.archive.revisions(queued.number for queued in batch)
            read = {
                queued.number: (queued, reading, rule_version)
                for queued, reading in zip(batch, readings, strict=True)
                if revisions.get(queued.number) == queued.revision
            }
            facts = self._state.update(list(read.values()), self._decisions)
            if job := self._job:
                job.take(read.values())
            delays = [
                max(0.0, time.time() - queued.article.published.timestamp())
                for queued, reading, _ in read.values()
                if queued.article.feed and queued.article.published and any(e.accepted for e in reading.extractions)
            ]
            self.archive.finish([(queued, reading.parses) for queued, reading, _ in read.values()], delays)
            if time.monotonic() < self._watched_until:
                self._state.publish()
                self._snapshots.prepare()
            elif self._state.unpublished > _MOST_UNPUBLISHED or not self.archive.pending(1):
                self._state.publish()  # in a backlog that nobody queries, a few large loads cost half as much
        return Written(len(read), facts, tuple(delays))

    @contextmanager
    def reextraction(self) -> Iterator[Reextraction]:
        """Build a new state beside the active one, and switch to it if the block ends normally."""
        if not self._reextracting.acquire(blocking=False):
            raise InputError("a re-extraction is running already: wait for it to end")
        try:
            with self._draft(self.ontology) as new:
                with self._writing:
                    job = self._job = Reextraction(self.archive, new, self._state.numbers(), lambda: self._decisions)
                yield job
                job.flush()
                new.complete(self._decisions)
                with self._writing:
                    ontology = self.ontology
                    job.flush()
                    new.publish()
                    self.archive.requeue(job.skipped())
                    self._switch(new)
                    self.use(ontology)
        finally:
            self._job = None
            self._reextracting.release()

    def judge(self, fact_id: str, accept: bool, article_id: str | None = None) -> int:
        article = self._article(article_id) if article_id else None
        return self._decide(lambda view: verdicts.on_fact(view, fact_id, accept, article))

    def state_fact(
        self,
        article_id: str,
        relation: str,
        subject: verdicts.Span,
        object: verdicts.Span,  # noqa: A002
        amount: Amount | None = None,
    ) -> int:
        article, lexicon = self._article(article_id), self._state.lexicon
        return self._decide(lambda view: verdicts.new_fact(view, lexicon, article, relation, subject, object, amount))

    def merge(self, entity_id: str, into_id: str) -> int:
        return self._decide(lambda view: verdicts.merge(view, entity_id, into_id))

    def split(self, entity_id: str, name: str) -> int:
        return self._decide(lambda view: verdicts.split(view, entity_id, name))

    def undo(self, decision_id: int) -> None:
        with self._writing:
            self.archive.withdraw(decision_id)
            self._follow_decisions()

    def _article(self, article_id: str) -> Queued:
        queued = self.archive.queued(article_id)
        if queued is None:
            raise InputError(f"there is no article {article_id}")
        return queued

    def _decide(self, make: Callable[[View], verdicts.Decision]) -> int:
        with self._writing:
            with self._view() as view:
                decision = make(view)
            number = self.archive.decide(*decision)
            self._follow_decisions()
        return number

    def _follow_decisions(self) -> None:
        self._decisions = replay(self.archive.decisions())
        self._state.update((), self._decisions)
        self._state.publish()

    def publish(self) -> None:
        """Bring the graph up to date, if a backlog or a full disk has left it behind."""
        if self._state.unpublished:
            with self._writing:
                self._state.publish()

    def compact(self) -> bool:
        """Make queries faster, if that is due: once after opening, and then only for a changed graph that is in use."""
        graph, start = self._state.graph, time.monotonic()
        wanted = self._compacted_revision is None or self._rested_at < start < self._watched_until
        if not wanted or graph.revision is self._compacted_revision or self.archive.pending(1):
            return False
        self._compacted_revision = graph.revision
        try:
            graph.compact()
        finally:
            self._rested_at = start + (time.monotonic() - start) * _REST
        self._snapshots.prepare()
        return True

    def query(
        self, sparql: str, accept: str = "*/*", default_graphs: Sequence[str] = (), named_graphs: Sequence[str] = ()
    ) -> Answer:
        self._watched_until = time.monotonic() + _WATCHED_FOR
        with suppress(StorageError):  # a full disk stops the writes, which report it, and not the queries
            self.publish()
        return self._queries.run(sparql, accept, default_graphs, named_graphs)

    def select(self, sparql: str) -> list[dict[str, str]]:
        """The rows of a SELECT, as plain strings."""
        rows = json.loads(self.query(sparql, JSON).body).get("results", {}).get("bindings", ())
        return [{name: term["value"] for name, term in row.items()} for row in rows]

    def export(self, out: BinaryIO, format: str) -> None:  # noqa: A002
        if format not in export.FORMATS:
            raise InputError(f"cannot export as {format}: choose one of {', '.join(export.FORMATS)}")
        if format in export.RDF_FORMATS:
            self.publish()
            with self._snapshots.current() as snapshot:
                export.write_graph(snapshot, out, format)
        else:
            export.write_table(self.read.every_fact(), out)

    def backup(self, target: Path, skip: Sequence[Path] = ()) -> None:
        """Make `target` a complete home folder, less the paths in `skip`. It appears only when it is whole."""
        target = target.resolve()
        if target.is_relative_to(self._home.resolve()):
            raise InputError(f"{target} is inside the home folder: choose a place outside it")
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{target} exists and is not an empty folder: choose a new one")
        draft = target.with_name(f"{target.name}.{secrets.token_hex(4)}.partial")

        def left_out(folder: str, names: list[str]) -> set[str]:
            special = {name for name in names if not (Path(folder, name).is_file() or Path(folder, name).is_dir())}
            return special | {name for name in names if Path(folder, name) in (self._folder, *skip)}

        try:
            with disk_errors(target):
                shutil.copytree(self._home, draft, ignore=left_out)
                (draft / _FOLDER).mkdir()
                with self._writing:
                    self._state.publish()
                    self.archive.database.copy(draft / _FOLDER / _ARCHIVE)
                    self._state.copy(draft / _FOLDER / self._state.folder.name)
                draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _claim(home: Path) -> Iterator[None]:
    """Check the home's format, and be its only user."""
    stamp = home / _FORMAT_FILE
    lock = FileLock(home / _FOLDER / "store.lock", timeout=0, thread_local=False)
    with disk_errors(home):
        if stamp.exists() and (found := stamp.read_text(errors="replace").strip()) not in ("", FORMAT):
            raise InputError(f"{home} has format {found}, and this factwire reads format {FORMAT}: upgrade factwire")
        (home / _FOLDER).mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise StoreBusyError(f"another factwire process has {home} open: stop it, or use another --home") from None
    try:
        with disk_errors(home):
            if not stamp.exists() or not stamp.stat().st_size:
                stamp.write_text(f"{FORMAT}\n")
        yield
    finally:
        lock.release()
