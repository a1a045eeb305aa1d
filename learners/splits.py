"""Dividing a corpus so that the articles and each relation's labels are shared out alike."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from learners.corpus import Labelled

Split = tuple[list[int], list[int]]
"""The numbers of the training articles, and of the test articles."""

_ARTICLES = ""


def stratified(articles: Sequence[Labelled], folds: int, rng: Random) -> list[Split]:
    """The splits of a cross-validation. The first of five is a stratified 80/20 split."""
    loads = [Counter(fact.relation for fact in article.facts) + Counter([_ARTICLES]) for article in articles]
    totals = sum(loads, Counter[str]())
    shares = [{name: count / totals[name] for name, count in load.items()} for load in loads]
    held: list[dict[str, float]] = [dict.fromkeys(totals, 0.0) for _ in range(folds)]
    fold_of = {}
    # The articles that weigh most go first, each to the fold that has least of what it brings.
    for at in sorted(
        rng.sample(range(len(articles)), len(articles)), key=lambda at: -round(max(shares[at].values()), 2)
    ):
        fold_of[at] = fold = min(
            rng.sample(range(folds), folds),
            key=lambda fold: sum(held[fold][n] * share for n, share in shares[at].items()),
        )
        for name, share in shares[at].items():
            held[fold][name] += share
    numbers = range(len(articles))
    return [
        ([at for at in numbers if fold_of[at] != fold], [at for at in numbers if fold_of[at] == fold])
        for fold in range(folds)
    ]
