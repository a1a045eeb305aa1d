"""Retraining runs: one at a time, learning in other processes. Nothing is written until a run has its verdict."""

import hashlib
import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, wait
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeVar

import structlog

from daemon.jobs import operations, rules
from daemon.jobs.labels import read_training, training_files
from daemon.jobs.workers import Workers, workers
from daemon.spelling import respelt, spelt
from learners.corpus import Labelled, as_json
from ontology.errors import InputError

if TYPE_CHECKING:
    from daemon.jobs.service import Service
    from learners.progress import Progress as Searching
    from learners.settings import Learning

log = structlog.get_logger()
T = TypeVar("T")
R = TypeVar("R")
JOB, READING = "retraining", "reading training/"
SETTLE = 1.0
"""Seconds for which a file must not have changed, or it is taken to be still arriving."""
_LONGEST_WAIT = 60
_LAST, _LABELS = "retraining:last", "retraining:labels"


@dataclass(frozen=True)
class Plan:
    algorithm: str | None = None
    parameters: Mapping[str, object] = field(default_factory=dict)
    relations: Sequence[str] = ()
    seed: int | None = None
    force: bool = False
    """Try the labels again even if they are those of the last run."""
    jobs: int = 1


@dataclass(frozen=True)
class Progress:
    stage: Literal["reading", "learning", "judging"] = "reading"
    relations: Sequence[str] = ()
    done: Sequence[str] = ()
    relation: str = ""
    algorithm: str = ""
    curve: Sequence[float] = ()
    """The best gain of each search so far, for `relation`."""
    search: Sequence[tuple[int, float]] = ()
    """The latest search: evaluations and gain at each new best."""
    best: Sequence[tuple[float, str]] = ()
    group: Sequence[str] = ()
    scores: Mapping[str, rules.Score] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    outcome: Literal["live", "refused", "nothing new", "stopped", "failed"]
    reason: str
    finished: float = field(default_factory=time.time)
    version: int | None = None
    problems: Sequence[str] = ()

    @property
    def sentence(self) -> str:
        what = {"live": f"version {self.version} went live", "refused": "the rules stay as they were"}
        return f"{what.get(self.outcome, self.outcome)}: {self.reason}"


class _StoppedError(Exception):
    pass


class Retrainer:
    def __init__(self, service: "Service") -> None:
        self._service = service
        self._starting, self._stop = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._progress: Progress | None = None
        self._last: Outcome | None = None

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def progress(self) -> Progress | None:
        return self._progress

    def last(self) -> Outcome | None:
        kept = self._service.store.archive.recall(_LAST)
        return self._last or (Outcome(**kept) if kept else None)

    def start(self, plan: Plan, *, scheduled: bool = False) -> None:
        self._learning(plan, "")
        with self._starting:
            if self.running:
                if scheduled:
                    return
                raise InputError("a retraining is running already: wait for it to end, or stop it")
            self._stop.clear()
            if not scheduled:
                self._progress = Progress()
            self._thread = threading.Thread(target=self._run, args=[plan, scheduled], daemon=True)
            self._thread.start()

    def on_schedule(self) -> None:
        if self._service.settings.auto_retrain:
            self.start(Plan(), scheduled=True)

    def stop(self) -> None:
        self._stop.set()
        if self._thread:
            self._thread.join()

    def _learning(self, plan: Plan, relation: str) -> "Learning":
        settings = self._service.settings
        own = {respelt(name, [relation]): algorithm for name, algorithm in settings.retrain_algorithms.items()}
        learning = settings.learning.changed({"preset": "default", "algorithm": plan.algorithm})
        learning = learning.changed({"seed": plan.seed, **plan.parameters})
        if learning.preset != "default":
            raise InputError("retraining adapts weighted rules, which the paper preset lacks: use `factwire learn`")
        # Parameters belong to one algorithm, so a run that names any uses that one throughout.
        return learning if plan.algorithm or plan.parameters else learning.changed({"algorithm": own.get(relation)})

    def _run(self, plan: Plan, scheduled: bool) -> None:
        service, outcome, problems = self._service, None, []
        with service.attempt(JOB):
            try:
                self._settle()
                service.refresh()
                training = read_training(service.home, service.recipe.ontology.relations)
                self._report(problems := training.problems, scheduled)
                outcome = self._retrain(training.articles, plan)
            except _StoppedError:
                outcome = Outcome("stopped", "the rules stay as they were, and no label is lost")
            except BrokenExecutor:
                raise InputError("the process that was learning died, most likely for lack of memory") from None
        outcome = replace(outcome or Outcome("failed", service.troubles.get(JOB, "")), problems=problems)
        if outcome.outcome != "nothing new" or not scheduled:
            self._last = outcome
        if outcome.outcome != "nothing new":
            log.info("retrained", outcome=outcome.outcome, version=outcome.version, reason=outcome.reason)
            with service.attempt("recording the retraining"):
                service.store.archive.remember(_LAST, asdict(outcome))
                service.store.archive.remember(JOB, {"finished": outcome.finished, "outcome": outcome.sentence})

    def _report(self, problems: Sequence[str], scheduled: bool) -> None:
        """Whoever started a run by hand is told in its outcome."""
        troubles, message = self._service.troubles, "\n".join(problems)
        if troubles.pop(READING, "") != message and problems and scheduled:
            log.error(f"{READING} failed", error=message)
        if problems:
            troubles[READING] = message

    def _check(self) -> None:
        if self._stop.is_set() or self._service.stopping.is_set():
            raise _StoppedError

    def _settle(self) -> None:
        deadline = time.time() + _LONGEST_WAIT
        while (now := time.time()) < deadline:
            self._check()
            dropped = (file for file in training_files(self._service.home) if file.parent.name != "review")
            if not any(file.exists() and abs(now - file.stat().st_mtime) < SETTLE for file in dropped):
                return
            time.sleep(0.1)

    def _retrain(self, articles: Sequence[Labelled], plan: Plan) -> Outcome:
        service, archive = self._service, self._service.store.archive
        if not articles:
            return Outcome("nothing new", f"there are no labelled articles in {service.home.training}")
        fingerprint = hashlib.sha256(json.dumps([as_json(article) for article in articles]).encode()).hexdigest()
        if fingerprint == archive.recall(_LABELS) and not plan.force:
            return Outcome("nothing new", "the labels are those of the last run (--force tries them again)")
        outcome = self._teach(articles, plan)
        if not plan.relations:
            archive.remember(_LABELS, fingerprint)
        return outcome

    def _teach(self, articles: Sequence[Labelled], plan: Plan) -> Outcome:
        # These bring SciPy, which a daemon that never retrains has no need of.
        from daemon.jobs import retraining_steps as steps
        from learners.learn import pack_corpus
        from learners.progress import link_to

        service, recipe = self._service, self._service.recipe
        base = rules.load_version(service.home)
        known = {*recipe.ontology.relations, *(name for article in articles for name in steps.relations_of(article))}
        for name in service.settings.retrain_algorithms:
            spelt(name, known)
        pupils = steps.pupils(base, articles, {spelt(name, known) for name in plan.relations} or known)
        if not pupils:
            return Outcome("nothing new", f"version {base.number} has been taught every label (roll back to try anew)")
        learning = {pupil.relation: self._learning(plan, pupil.relation) for pupil in pupils}
        articles = [article for article in articles if any(map(article.speaks_of, learning))]
        self._progress = Progress("reading", list(learning))
        trials = []
        with (
            workers(plan.jobs, isolated=True) as pool,
            link_to(partial(self._searching, learning), threading.Event()) as link,
        ):
            stream = partial(self._stream, pool)
            corpus = pack_corpus([*articles, *steps.regression()], recipe.ontology, recipe.model, stream)
            self._note(stage="learning")
            for _, trial in stream(partial(steps.teach, corpus, len(articles), recipe, learning, link), pupils):
                trials.append(trial)
                self._note(done=[t.relation for t in trials], scores={t.relation: steps.score(t) for t in trials})
        self._note(stage="judging")
        self._check()
        version = steps.conclude(service.home, base, articles, trials)
        self._note(scores=version.scores)
        service.refresh()
        return Outcome("live" if version.promoted else "refused", version.reason, version=version.number or None)

    def _stream(self, pool: Workers, work: Callable[[T], R], inputs: Iterable[T]) -> Iterator[tuple[T, R]]:
        for item, future in [(item, pool.submit(work, item)) for item in inputs]:
            while not wait([future], 0.1).done:
                self._check()
            yield item, future.result()

    def _note(self, **changes: object) -> None:
        with self._starting:
            self._progress = replace(self._progress or Progress(), **changes)  # type: ignore[arg-type]

    def _searching(self, learning: Mapping[str, "Learning"], news: "Searching") -> None:
        self._note(
            relation=news.relation,
            algorithm=learning[news.relation].algorithm,
            curve=news.history,
            search=news.curve,
            best=[(gain, rule) for rule, gain in news.population],
            group=news.group,
        )


def retrain(service: "Service", plan: Plan) -> Iterator[Progress | Outcome]:
    """For a command: a whole run, which stops if the command goes away."""
    retrainer = service.retraining
    retrainer.start(plan)
    try:
        while retrainer.running:
            yield retrainer.progress() or Progress()
            time.sleep(0.1)
    except BaseException:
        retrainer.stop()
        raise
    yield from filter(None, [retrainer.last()])


def reread(service: "Service") -> Iterator[operations.Progress]:
    """For a command that has changed the rules: when it ends, the facts are those of the new rules."""
    service.refresh()
    with service.reextracting:  # the daemon may have begun by itself
        due = service.settings.auto_reextract and operations.reextraction_is_due(service)
    if due:
        yield from operations.reextract(service)
