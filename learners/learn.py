"""From labelled articles to a rule set."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from functools import partial
from itertools import chain
from random import Random

from hiel.groups import Group
from hiel.ruleset import RuleSet, rule_set
from hiel.tree import Body
from learners import examples
from learners.boosting import Boosting, Watcher
from learners.calibration import with_thresholds
from learners.corpus import Labelled
from learners.examples import Annotated, make_examples
from learners.weighted import HeldOut, learn_weighted
from ontology.annotate import Annotator
from ontology.errors import InputError
from ontology.language import DEFAULT_MODEL
from ontology.model import Ontology
from ontology.syntax import Parser

_CHUNK = 100
_readers: dict[tuple[str, str], tuple[Annotator, Parser]] = {}


@dataclass(frozen=True)
class Learned:
    group: Group
    held_out: HeldOut
    covered: int
    """How many of the labelled facts have a candidate pair; no rule can find the others."""


def _annotate(ontology: Ontology, model: str, articles: Sequence[Labelled]) -> list[Annotated]:
    key = ontology.digest, model
    if key not in _readers:  # a worker loads the model once
        _readers.clear()
        _readers[key] = Annotator(ontology), Parser(model)
    return examples.annotate(articles, *_readers[key])


def annotate_corpus(
    articles: Sequence[Labelled], ontology: Ontology, model: str = DEFAULT_MODEL, executor: Executor | None = None
) -> Iterator[Annotated]:
    chunks = [articles[start : start + _CHUNK] for start in range(0, len(articles), _CHUNK)]
    return chain.from_iterable((executor.map if executor else map)(partial(_annotate, ontology, model), chunks))


def learn_relation(
    corpus: Sequence[Annotated],
    relation: str,
    ontology: Ontology,
    settings: Boosting,
    seed: int,
    seeds: Sequence[Body] = (),
    watch: Watcher | None = None,
) -> Learned:
    found = make_examples(corpus, relation, ontology)
    if not found.true.any():
        raise InputError(
            f"nothing to learn {relation} from: of its {found.facts} labelled facts, none joins two names or quantities. "
            "Where an argument is an ordinary word, add it to the ontology as an instance."
        )
    # Each relation has a generator of its own, so the rules do not depend on the order of work.
    group, held_out = learn_weighted(found, ontology, settings, Random(f"{seed} {relation}"), seeds, watch)
    return Learned(group, held_out, int(found.true.sum()))


def learn(
    corpus: Sequence[Annotated],
    relations: Sequence[str],
    ontology: Ontology,
    settings: Boosting,
    seed: int = 0,
    executor: Executor | None = None,
    done: Callable[[Learned], None] = lambda _: None,
) -> RuleSet:
    def labelled(relation: str) -> int:
        return sum(fact.relation == relation for one in corpus for fact in one.article.facts)

    # The longest jobs go first, so that no worker is left alone with one at the end.
    jobs = [
        partial(learn_relation, corpus, name, ontology, settings, seed)
        for name in sorted(relations, key=labelled)[::-1]
    ]
    results = []
    for result in (
        (f.result() for f in as_completed([executor.submit(job) for job in jobs]))
        if executor
        else (job() for job in jobs)
    ):
        done(result)
        results.append(result)
    results.sort(key=lambda result: result.group.relation)
    return rule_set(with_thresholds([result.group for result in results], [result.held_out for result in results]))
