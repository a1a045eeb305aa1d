"""The steps of a retraining: from a version to what can be taught, and from the trials to a new version."""

from collections.abc import Collection, Mapping, Sequence

from daemon.home import Home
from daemon.jobs.reading import Recipe
from daemon.jobs.rules import Base, Lineage, Score, Version, add_version, keys_of
from learners.boosting import Boosting
from learners.corpus import Labelled, read_corpora
from learners.examples import Annotated
from learners.judging import REGRESSION, Pupil, Trial, decide, is_news, joined, label_key, try_teaching
from learners.progress import Link
from learners.settings import Learning


def regression() -> list[Labelled]:
    return read_corpora([REGRESSION])


def relations_of(article: Labelled) -> set[str]:
    return {*article.complete, *(fact.relation for fact in article.facts + article.rejected)}


def pupils(base: Base, articles: Sequence[Labelled], relations: Collection[str]) -> list[Pupil]:
    """The relations that have labels which `base` has not been taught."""
    written, lineage = base.lineage.written(base.rules), base.lineage
    everyone = (
        Pupil(
            relation=name,
            group=base.rules.groups.get(name),
            written=frozenset(rule for rule in written if rule.relation == name),
            seen=frozenset(lineage.labels.get(name, ())),
            homegrown=name in lineage.homegrown,
        )
        for name in sorted(relations)
    )
    return [pupil for pupil in everyone if any(is_news(article, pupil) for article in articles)]


def teach(
    corpus: Sequence[Annotated],
    labelled: int,
    recipe: Recipe,
    learning: Mapping[str, Learning],
    link: Link,
    pupil: Pupil,
) -> Trial:
    """Runs in a worker. The first `labelled` articles are the user's, and the rest the regression corpus."""
    own = learning[pupil.relation]
    method = own.method()
    assert isinstance(method, Boosting)
    return try_teaching(pupil, corpus[:labelled], corpus[labelled:], recipe.ontology, method, own.seed, link)


def score(trial: Trial, kept: bool = False, reason: str = "") -> Score:
    before, after, known = trial.before, trial.after, trial.regression_before.gold
    return Score(
        before=round(before.f1, 3),
        after=round(after.f1, 3),
        regression_before=round(trial.regression_before.f1, 3) if known else None,
        regression_after=round(trial.regression_after.f1, 3) if known else None,
        facts=before.gold,
        kept=kept,
        reason=reason or trial.fault,
        mistakes_before=before.wrong + before.missed,
        mistakes_after=after.wrong + after.missed,
    )


def conclude(home: Home, base: Base, articles: Sequence[Labelled], trials: Sequence[Trial]) -> Version:
    """A refused attempt is saved too, to be looked at. One that learned nothing is not, and has the number 0."""
    decision = decide(trials)
    live = [trial for trial in trials if trial.group in decision.groups]
    saved = live or [trial for trial in trials if trial.group]
    scores = {trial.relation: score(trial, trial in live, decision.reasons[trial.relation]) for trial in trials}
    scores["all"] = score(joined(saved), bool(live), decision.reason)
    about = Version(0, None, "retrained", None, bool(live), decision.reason, scores=scores)
    if not saved:
        return about
    groups, old = [trial.group for trial in saved if trial.group], base.lineage
    labels, homegrown = dict(old.labels), set(old.homegrown)
    for trial in saved:
        name = trial.relation
        taught = {label_key(article, name) for article in articles if article.speaks_of(name)}
        labels[name] = sorted(taught.union(labels.get(name, ())) if not trial.afresh else taught)
        homegrown |= {name} if trial.afresh else set()
    learned = [*old.learned, *keys_of(groups, but=old.written(base.rules))]
    return add_version(home, base, groups, Lineage(learned, labels, sorted(homegrown)), about)
