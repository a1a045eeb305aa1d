"""Score rules that are being edited."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from daemon.home import Home
from daemon.jobs.labels import read_training, training_files
from daemon.jobs.reading import Recipe
from daemon.jobs.rules import edited, parse_text
from daemon.jobs.service import stamp
from hiel.groups import Group
from learners.corpus import read_corpora
from learners.examples import Annotated
from learners.judging import REGRESSION, tally, total
from learners.learn import annotate_corpus
from learners.scoring import Counts

if TYPE_CHECKING:
    from daemon.jobs.service import Service

MOST_ARTICLES = 100
"""The latest that speak of the relation: the editor asks at every pause in typing."""


@dataclass(frozen=True)
class DraftScore:
    relation: str
    articles: int
    active: Counts
    draft: Counts
    regression_active: Counts
    regression_draft: Counts


def score_draft(service: "Service", text: str) -> list[DraftScore]:
    recipe = service.recipe
    groups = edited(recipe.ruleset, parse_text(service, text))
    with _scoring:
        bench = _bench(service.home, recipe, tuple(stamp(*training_files(service.home))))
        return [bench.score(group) for group in groups]


class _Bench:
    def __init__(self, home: Home, recipe: Recipe) -> None:
        self._recipe = recipe
        self._corpora = read_training(home, recipe.ontology.relations).articles, read_corpora([REGRESSION])
        self._annotated: dict[tuple[int, int], Annotated] = {}
        self._active: dict[str, list[Counts]] = {}

    def _about(self, relation: str, which: int) -> Sequence[Annotated]:
        corpus = self._corpora[which]
        keys = [(which, at) for at, article in enumerate(corpus) if article.speaks_of(relation)][-MOST_ARTICLES:]
        missing = [key for key in keys if key not in self._annotated]
        annotated = annotate_corpus([corpus[at] for _, at in missing], self._recipe.ontology, self._recipe.model)
        self._annotated.update(zip(missing, annotated, strict=True))
        return [self._annotated[key] for key in keys]

    def score(self, group: Group) -> DraftScore:
        name = group.relation
        corpora = self._about(name, 0), self._about(name, 1)

        def counts(its: Group) -> list[Counts]:
            return [total(tally(its, corpus, self._recipe.ontology)) for corpus in corpora]

        if name not in self._active:
            self._active[name] = counts(self._recipe.ruleset.groups.get(name) or Group(name))
        active, draft = self._active[name], counts(group)
        return DraftScore(name, len(corpora[0]), active[0], draft[0], active[1], draft[1])


_scoring = threading.Lock()


@lru_cache(maxsize=1)
def _bench(home: Home, recipe: Recipe, files: object) -> _Bench:
    return _Bench(home, recipe)
