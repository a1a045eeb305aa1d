"""Scoring rules on labelled articles, which are read as the daemon reads any other."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from daemon.jobs.reading import Recipe, extractor_for, read
from learners.corpus import Labelled
from learners.scoring import VIEWS, Counts, ScoreView, micro, score
from ontology.errors import InputError
from ontology.records import Source

Figures = dict[str, float]
MEASURES = ("precision", "recall", "f1")


def count(recipe: Recipe, articles: Sequence[Labelled]) -> dict[ScoreView, dict[str, Counts]]:
    found = []
    for article, reading in zip(articles, read(recipe, [Source(article.text) for article in articles]), strict=True):
        if isinstance(reading, str):
            raise InputError(f"cannot read the article {article.id}: {reading}")
        found.append(reading.extractions)
    split = [article if article.sentences else _with_sentences(recipe, article) for article in articles]
    symmetric = {name for name, relation in recipe.ontology.relations.items() if relation.symmetric}
    return {view: score(split, found, view, symmetric) for view in VIEWS}


def _with_sentences(recipe: Recipe, article: Labelled) -> Labelled:
    document = extractor_for(recipe).annotator.annotate(Source(article.text))
    return replace(article, sentences=tuple((sentence.start, sentence.end) for sentence in document.sentences))


def figures(counts: dict[str, Counts]) -> dict[str, Figures]:
    """For each relation that has facts, then for all facts together (micro) and as a mean of the relations (macro)."""

    def of(one: Counts) -> Figures:
        return {name: getattr(one, name) for name in (*MEASURES, "gold")}

    rows = {relation: of(one) for relation, one in counts.items() if one.gold}
    macro = {name: fmean([row[name] for row in rows.values()] or [0]) for name in MEASURES}
    return rows | {"micro": of(micro(counts)), "macro": macro | {"gold": micro(counts).gold}}
