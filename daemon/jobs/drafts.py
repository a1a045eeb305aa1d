"""Score rules that are being edited. The editor asks at every pause in typing, so all that can be kept is."""

import gc
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from daemon.home import Home
from daemon.jobs.labels import read_training, training_files
from daemon.jobs.reading import YOUNG_OBJECTS, Recipe
from daemon.jobs.rules import edited, parse_text
from daemon.jobs.service import stamp
from hiel.extractor import argument_classes, extract, pairs_of, screened
from hiel.groups import Group
from hiel.matcher import Table
from hiel.ruleset import rule_set
from hiel.weighing import reads_article
from learners.corpus import Labelled, read_corpora
from learners.examples import Annotated, annotate
from learners.judging import REGRESSION
from learners.scoring import Counts, count_article
from ontology.annotate import Annotator
from ontology.document import Document
from ontology.records import Extraction
from ontology.syntax import Analysis, Parser

if TYPE_CHECKING:
    from daemon.jobs.service import Service

MOST_ARTICLES = 100
"""The latest that speak of the relation."""

trying = threading.Lock()
"""Held while a draft is tried: neither spaCy nor what is kept here can be shared between threads."""
parser_for = lru_cache(maxsize=1)(Parser)
_parses: dict[str, Analysis] = {}
"""Of the labelled sentences, so that a new label or version does not have them all parsed again."""


@dataclass(frozen=True)
class DraftScore:
    relation: str
    articles: int
    active: Counts
    draft: Counts
    regression_active: Counts
    regression_draft: Counts


@lru_cache(maxsize=1)
def annotator_for(recipe: Recipe) -> Annotator:
    gc.set_threshold(YOUNG_OBJECTS)  # or every other keystroke pays for a search through all that is kept
    return Annotator(recipe.ontology)


@lru_cache(maxsize=1)
def read_draft(service: "Service", recipe: Recipe, text: str) -> list[tuple[Group, Group]]:
    """Each group that the text changes: as it is in force, and as it would be."""
    drafts = edited(recipe.ruleset, parse_text(service, text))
    return [(recipe.ruleset.groups.get(draft.relation) or Group(draft.relation), draft) for draft in drafts]


def score_draft(service: "Service", text: str) -> list[DraftScore]:
    recipe, scores = service.recipe, []
    with trying:
        for active, draft in read_draft(service, recipe, text):
            own, known = _benches(service.home, recipe, active, tuple(stamp(*training_files(service.home))))
            counts = own.before, own.count(draft), known.before, known.count(draft)
            scores.append(DraftScore(draft.relation, len(own.corpus), *counts))
    return scores


class _Bench:
    """Labelled articles, with their pairs laid out for matching."""

    def __init__(self, recipe: Recipe, corpus: Sequence[Annotated], active: Group) -> None:
        self.corpus, self._ontology = corpus, recipe.ontology
        self._tables = lru_cache(maxsize=2)(partial(_lay_out, [one.document for one in corpus]))
        self.before = self.count(active)

    def count(self, group: Group) -> Counts:
        relation = self._ontology.with_relations(rule_set([group]).relations).relations[group.relation]
        plain, parsed = self._tables(*argument_classes(group, relation), reads_article(group.rules))
        found: dict[Document, list[Extraction]] = {one.document: [] for one in self.corpus}
        if len(plain) and len(passed := screened(group, plain)):
            for document, extraction in extract(group, relation, parsed.take(passed)):
                found[document].append(extraction)
        symmetric = [group.relation] if relation.symmetric else []
        counts = (count_article(one.article, found[one.document], "article", symmetric) for one in self.corpus)
        return sum((its[group.relation] for its in counts), Counts())


def _lay_out(
    documents: Sequence[Document], subjects: Sequence[str], objects: Sequence[str], whole: bool
) -> tuple[Table, Table]:
    pairs = pairs_of(documents, subjects, objects, whole)
    return Table(pairs, parsed=False), Table(pairs, parsed=True)


@lru_cache(maxsize=1)
def _benches(home: Home, recipe: Recipe, active: Group, files: object) -> tuple[_Bench, _Bench]:
    def bench(articles: Sequence[Labelled]) -> _Bench:
        about = [article for article in articles if article.speaks_of(active.relation)][-MOST_ARTICLES:]
        corpus = annotate(about, annotator_for(recipe), None)
        sentences = (sentence for one in corpus for sentence in one.document.sentences if sentence.arguments)
        parser_for(recipe.model).parse(sentences, _parses)
        return _Bench(recipe, corpus, active)

    return bench(read_training(home, recipe.ontology.relations).articles), bench(read_corpora([REGRESSION]))
