"""From labelled articles to a rule set."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from dataclasses import dataclass
from functools import partial
from itertools import chain
from random import Random

from hiel.groups import Group
from hiel.ruleset import RuleSet, rule_set
from hiel.tree import Body
from learners import examples
from learners.boosting import Boosting
from learners.calibration import with_thresholds
from learners.corpus import Labelled
from learners.covering import learn_covering
from learners.examples import Annotated, make_examples
from learners.packing import Packed, pack
from learners.presets import Method
from learners.progress import Curve, Link, Tracker
from learners.weighted import HeldOut, learn_weighted
from ontology.annotate import Annotator
from ontology.errors import InputError
from ontology.language import DEFAULT_MODEL
from ontology.model import Ontology
from ontology.syntax import Parser

_CHUNK = 50
_DIED = "a worker died, most likely for lack of memory. Try fewer --jobs"
_thread = threading.local()


@dataclass(frozen=True)
class Learned:
    group: Group
    held_out: HeldOut | None
    """None where the rules have no weights, or the learning was interrupted."""
    covered: int
    """How many of the labelled facts have a candidate pair; no rule can find the others."""
    facts: int
    seconds: float
    """Processor time."""
    searches: int
    evaluations: int
    curve: Curve
    """How the first search converged."""


@dataclass(frozen=True, slots=True)
class Skipped:
    relation: str
    reason: str


@dataclass(frozen=True, slots=True)
class Limits:
    """What ends the learning early. The rules found by then are kept."""

    seconds: float | None = None
    workers: int = 1
    """How many relations are learned at once, and so how the seconds are shared out."""
    link: Link | None = None


def _annotate(ontology: Ontology, model: str, articles: Sequence[Labelled]) -> list[Annotated]:
    if getattr(_thread, "key", None) != (key := (ontology.digest, model)):  # a worker loads the model once
        _thread.key, _thread.readers = key, (Annotator(ontology), Parser(model))
    return examples.annotate(articles, *_thread.readers)


def _annotate_and_pack(ontology: Ontology, model: str, articles: Sequence[Labelled]) -> bytes:
    return pack(_annotate(ontology, model, articles))


def _chunks(articles: Sequence[Labelled]) -> list[Sequence[Labelled]]:
    return [articles[start : start + _CHUNK] for start in range(0, len(articles), _CHUNK)]


def annotate_corpus(
    articles: Sequence[Labelled], ontology: Ontology, model: str = DEFAULT_MODEL, executor: Executor | None = None
) -> Iterator[Annotated]:
    """For use in this process."""
    mapped = executor.map if executor else map
    return chain.from_iterable(mapped(partial(_annotate, ontology, model), _chunks(articles)))


def pack_corpus(
    articles: Sequence[Labelled],
    ontology: Ontology,
    model: str,
    stream: Callable[[Callable[..., bytes], Iterable[Sequence[Labelled]]], Iterable[tuple[Sequence[Labelled], bytes]]],
    advance: Callable[[int], object] = lambda _: None,
) -> Packed:
    """Annotate for use in workers. `stream` maps in order and gives each input with its result.

    `advance` is told how many articles are done.
    """
    chunks, done = [], 0
    for some, chunk in stream(partial(_annotate_and_pack, ontology, model), _chunks(articles)):
        chunks.append(chunk)
        advance(done := done + len(some))
    return Packed(articles, chunks)


def learn_relation(
    corpus: Sequence[Annotated],
    relation: str,
    ontology: Ontology,
    method: Method,
    seed: int,
    seeds: Sequence[Body] = (),
    seconds: float | None = None,
    link: Link | None = None,
) -> Learned:
    if isinstance(method, Boosting):
        tracker = Tracker(relation, method.folds, method.rounds, seconds, link)
    else:
        tracker = Tracker(relation, 1, method.max_rules + method.rejections, seconds, link)
    labelled = list(corpus)
    began = time.thread_time()
    found = make_examples(labelled, relation, ontology)
    if not found.facts:
        raise InputError("no article has a fact of it")
    if not found.true.any():
        raise InputError(
            f"none of its {found.facts} labelled facts joins two names or quantities. "
            "Where an argument is an ordinary word, add it to the ontology as an instance"
        )
    # Each relation has a generator of its own, so the rules do not depend on the order of work.
    rng, held_out = Random(f"{seed} {relation}"), None
    if isinstance(method, Boosting):
        group, held_out = learn_weighted(found, ontology, method, rng, seeds, tracker.finished)
    else:
        group = learn_covering(found, ontology, method, rng, seeds, tracker.finished, tracker.under_way)
    if not group.rules:  # its bias alone could make a fact of every pair
        raise InputError(
            f"no rule tells its {found.true.sum()} true pairs from its {(~found.true).sum()} false ones. "
            'Label more articles, among them some with "facts": []'
        )
    return Learned(
        group=group,
        held_out=None if tracker.interrupted else held_out,
        covered=int(found.true.sum()),
        facts=found.facts,
        seconds=time.thread_time() - began,
        searches=tracker.searches,
        evaluations=tracker.evaluations,
        curve=tracker.first_curve,
    )


def _attempt(
    job: Callable[[float | None, Link | None], Learned], relation: str, end: float | None, turns: int, link: Link | None
) -> Learned | Skipped:
    """`turns` is how many jobs this worker has yet to do before the `end`."""
    if link and link.stopped():
        return Skipped(relation, "the learning was stopped before its turn")
    try:
        return job(None if end is None else (end - time.time()) / turns, link)
    except InputError as error:
        return Skipped(relation, str(error))


def learn(
    corpus: Sequence[Annotated],
    relations: Sequence[str],
    ontology: Ontology,
    method: Method,
    seed: int = 0,
    executor: Executor | None = None,
    done: Callable[[Learned | Skipped], None] = lambda _: None,
    seeds: RuleSet | None = None,
    limits: Limits | None = None,
) -> RuleSet:
    """The groups that could be learned; `done` hears of each relation. The searches start from the rules in `seeds`."""
    limits = limits or Limits()
    end = None if limits.seconds is None else time.time() + limits.seconds
    if executor and not isinstance(corpus, Packed):
        corpus = Packed([one.article for one in corpus], [pack(corpus)])
    articles = corpus.articles if isinstance(corpus, Packed) else [one.article for one in corpus]
    labelled = Counter(fact.relation for article in articles for fact in article.facts)
    # The longest jobs go first, so that no worker is left alone with one at the end. Against the clock they go last,
    # and get the time that the others did not need.
    names = sorted(relations, key=labelled.__getitem__, reverse=end is None)
    jobs = {}
    for at, name in enumerate(names):
        written = [rule.body for rule in seeds.groups[name].rules] if seeds and name in seeds.groups else []
        job = partial(learn_relation, corpus, name, ontology, method, seed, written)
        jobs[name] = partial(_attempt, job, name, end, math.ceil((len(names) - at) / limits.workers), limits.link)
    learned = []
    for result in _results(jobs, executor):
        done(result)
        if isinstance(result, Learned):
            learned.append(result)
    learned.sort(key=lambda result: result.group.relation)
    groups, held_out = [one.group for one in learned], [one.held_out for one in learned if one.held_out]
    return rule_set(with_thresholds(groups, held_out) if held_out else groups)


def _results(
    jobs: Mapping[str, Callable[[], Learned | Skipped]], executor: Executor | None
) -> Iterator[Learned | Skipped]:
    if executor is None:
        yield from (job() for job in jobs.values())
        return
    relations = {executor.submit(job): name for name, job in jobs.items()}
    for future in as_completed(relations):
        died = isinstance(future.exception(), BrokenExecutor)
        yield Skipped(relations[future], _DIED) if died else future.result()
