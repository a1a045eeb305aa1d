"""Try a change to each rule group on labels that it has not seen, and decide which changes go live."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from statistics import NormalDist

import numpy as np
from scipy.stats import hypergeom

from hiel.extractor import Parse, apply_rules, argument_classes
from hiel.groups import Group
from hiel.ruleset import rule_set
from hiel.tree import Rule
from learners.adapting import Lesson, adapt, start_afresh
from learners.boosting import Boosting
from learners.corpus import Labelled
from learners.examples import Annotated, Examples, make_examples
from learners.progress import Link, Tracker
from learners.scoring import Counts, ScoreView, count_article
from ontology.model import Ontology

REGRESSION = Path(__file__).parent / "data" / "regression.jsonl"
CHANCE = 0.05
"""How often a change that does nothing may pass for a gain."""
LEAST_F1 = 0.25
LEAST_F1_WHEN_NEW = 0.4
"""Labels that point at random names can be learned nearly this well, and no regression corpus would object."""
_FEW = 5
_VIEWS: tuple[ScoreView, ...] = ("article", "accepted")


@dataclass(frozen=True)
class Pupil:
    """A relation as the active rules have it."""

    relation: str
    group: Group | None = None
    written: frozenset[Rule] = frozenset()
    seen: frozenset[str] = frozenset()
    """The `label_key` of each article that the group has been taught."""
    homegrown: bool = False
    """Those articles are all that it knows."""


@dataclass(frozen=True)
class Trial:
    relation: str
    group: Group | None = None
    afresh: bool = False
    gains: Mapping[int, float] = field(default_factory=dict)
    """For each held-out article, how much better the taught rules did."""
    before: Counts = field(default_factory=Counts)
    after: Counts = field(default_factory=Counts)
    regression_before: Counts = field(default_factory=Counts)
    regression_after: Counts = field(default_factory=Counts)
    fault: str = ""
    """Why it cannot go live, whatever the other relations do."""


@dataclass(frozen=True)
class Decision:
    groups: tuple[Group, ...]
    """Those that go live."""
    reason: str
    reasons: dict[str, str]


def label_key(article: Labelled, relation: str) -> str:
    """Changes when the article's labels for the relation do."""
    stated = (
        sorted((f.subject.start, f.subject.end, f.object.start, f.object.end) for f in some if f.relation == relation)
        for some in (article.facts, article.rejected)
    )
    return hashlib.sha256(ascii((article.text, relation in article.complete, *stated)).encode()).hexdigest()[:12]


def is_news(article: Labelled, pupil: Pupil) -> bool:
    return article.speaks_of(pupil.relation) and label_key(article, pupil.relation) not in pupil.seen


def tally(
    group: Group, corpus: Sequence[Annotated], ontology: Ontology, parse: Parse = lambda _: None
) -> list[tuple[Counts, ...]]:
    """For each article, the counts of the likely facts and of the accepted ones."""
    found = apply_rules(rule_set([group]), ontology, [one.document for one in corpus], parse)
    symmetric = [name for name, relation in ontology.relations.items() if relation.symmetric]
    return [
        tuple(count_article(one.article, found[one.document], view, symmetric)[group.relation] for view in _VIEWS)
        for one in corpus
    ]


def total(counts: Iterable[tuple[Counts, ...]], view: int = 0) -> Counts:
    return sum((its[view] for its in counts), Counts())


def try_teaching(
    pupil: Pupil,
    corpus: Sequence[Annotated],
    regression: Sequence[Annotated],
    ontology: Ontology,
    settings: Boosting,
    seed: int = 0,
    link: Link | None = None,
) -> Trial:
    """Each new article is scored by rules that were taught all but its fold. The sentences must have their syntax."""
    name, corpus, regression = pupil.relation, list(corpus), list(regression)
    rng, old = Random(f"{seed} {name}"), pupil.group or Group(name)
    present = {label_key(one.article, name) for one in corpus}
    # A group that has all its labels at hand loses nothing by starting again, and is not held to its first guesses.
    afresh = not old.rules or (pupil.homegrown and not pupil.written and pupil.seen <= present)
    relations = ontology.with_relations(rule_set([old]).relations).relations
    examples = make_examples(corpus, name, ontology, None if afresh else argument_classes(old, relations[name]))
    new = [at for at, one in enumerate(corpus) if is_news(one.article, pupil)]
    if afresh and not examples.facts:
        return Trial(name, fault="it has no rules yet, and no article has a fact of it")
    if not (examples.true.any() if afresh else examples.pairs):
        return Trial(name, fault="no label joins two names or quantities that the ontology lets it join")
    if len(new) < 2:
        return Trial(name, fault="one article is too few to hold any out: label more")

    fold_of, facts = np.full(len(corpus), -1), Counter(examples.articles[examples.true].tolist())
    for turn, at in enumerate(sorted(rng.sample(new, len(new)), key=lambda at: -facts[at])):
        fold_of[at] = turn % settings.folds
    # The other half of the regression corpus stays unseen, so that passing it means something.
    lesson = Lesson(corpus, examples, fold_of, regression if afresh else regression[::2], ontology)
    watch = Tracker(name, 2 * settings.folds, settings.rounds, None, link).finished
    taught = (
        start_afresh(lesson, settings, rng, watch)
        if afresh
        else adapt(old, pupil.written, lesson, settings, rng, watch)
    )

    before = dict(zip(new, tally(old, [corpus[at] for at in new], ontology), strict=True))
    after: dict[int, tuple[Counts, ...]] = {}
    for fold, group in enumerate(taught.by_fold):
        held_out = np.flatnonzero(fold_of == fold).tolist()
        after |= zip(held_out, tally(group, [corpus[at] for at in held_out], ontology), strict=True)
    f1 = total(before.values()).f1
    whole = any(name in corpus[at].article.complete for at in new)
    known = [one for one in regression if name in one.article.complete]
    return Trial(
        relation=name,
        group=taught.group,
        afresh=afresh,
        gains={at: _gain(before[at], after[at], f1 if name in corpus[at].article.complete else None) for at in new},
        before=total(before.values()),
        after=total(after.values()),
        regression_before=total(tally(old, known, ontology)),
        regression_after=total(tally(taught.group, known, ontology)),
        fault=_unlearnable(after, examples, whole, LEAST_F1_WHEN_NEW if afresh else LEAST_F1),
    )


def _gain(before: Sequence[Counts], after: Sequence[Counts], f1: float | None) -> float:
    """An article's share of the change in F1. Where it has only verdicts, in how many of them the rules agree with."""
    changes = [(new.right - old.right, new.wrong - old.wrong) for old, new in zip(before, after, strict=True)]
    if f1 is None:
        return sum(right - wrong for right, wrong in changes) / 2
    right, wrong = changes[0]
    # At an F1 of 0 a wrong fact would be free.
    return right - max(f1, LEAST_F1) / 2 * (right + wrong)


def _unlearnable(held_out: Mapping[int, tuple[Counts, ...]], examples: Examples, whole: bool, least_f1: float) -> str:
    """Rules can gain on labels that mean nothing, by saying yes or no to everything."""
    likely, accepted = total(held_out.values()), total(held_out.values(), 1)
    # Among many rejections, a stray acceptance says little about F1.
    if likely.gold >= (1 if whole else _FEW) and likely.f1 < least_f1:
        return f"held-out F1 is below {least_f1}: check the labels, or add more"
    false = [at for at in examples.articles[~examples.true].tolist() if at in held_out]
    # Pairs can be told apart by the order of their names alone, so whole articles must be told apart too.
    stating = [counts for counts in held_out.values() if counts[0].gold]
    silent = [held_out[at] for at in set(false) if not held_out[at][0].gold]
    by_article = [
        (sum(c[view].right > 0 for c in stating), sum(c[view].wrong > 0 for c in silent)) for view in range(len(_VIEWS))
    ]
    by_pair = [(found.right, min(found.wrong, len(false))) for found in (likely, accepted)]
    if _is_guessing(by_pair, likely.gold, len(false)) or _is_guessing(by_article, len(stating), len(silent)):
        return "the rules tell its true labels from its false ones no better than chance: check them, or add more"
    return ""


def _is_guessing(picks: Sequence[tuple[int, int]], true: int, false: int) -> bool:
    """Fisher's exact test of how many true and false things were picked, at each threshold."""
    luck = min(float(hypergeom.sf(right - 1, true + false, true, right + wrong)) for right, wrong in picks)
    return min(true, false) >= _FEW and luck > CHANCE / len(picks)


def _luck(trials: Iterable[Trial]) -> float:
    """The chance of such a gain if each article were as likely to get worse as better."""
    gains: dict[int, float] = {}
    for trial in trials:
        for article, gain in trial.gains.items():
            gains[article] = gains.get(article, 0) + gain
    spread = math.hypot(*gains.values())
    return NormalDist().cdf(-sum(gains.values()) / spread) if spread else 1.0


def joined(trials: Sequence[Trial]) -> Trial:
    """The counts of several relations together."""
    parts = ("before", "after", "regression_before", "regression_after")
    return replace(Trial("all"), **{part: sum((getattr(t, part) for t in trials), Counts()) for part in parts})  # type: ignore[arg-type]


def decide(trials: Sequence[Trial]) -> Decision:
    """The relations are tested together, where small gains add up, and each alone, where no other can drown it."""
    reasons = {trial.relation: trial.fault for trial in trials if trial.fault}
    sound = [trial for trial in trials if not trial.fault]
    together = _luck(sound) < CHANCE
    kept = []
    for trial in sound:
        if sum(trial.gains.values()) <= 0:
            reasons[trial.relation] = "no better on held-out labels"
        elif together or _luck([trial]) < CHANCE / len(sound):
            kept.append(trial)
        else:
            reasons[trial.relation] = "its gain on held-out labels could be chance: label more articles"
    while kept and (both := joined(kept)).regression_after.f1 < both.regression_before.f1:
        worst = min(kept, key=lambda trial: trial.regression_after.f1 - trial.regression_before.f1)
        kept.remove(worst)
        reasons[worst.relation] = "worse on the regression corpus"
    if kept and _luck(kept) >= CHANCE:
        reasons |= {
            trial.relation: "its gain on held-out labels could be chance: label more articles" for trial in kept
        }
        kept = []
    reasons |= {trial.relation: "better on held-out labels" for trial in kept}
    groups = tuple(trial.group for trial in kept if trial.group)
    return Decision(groups, _why_live(kept) if kept else _why_not(reasons), reasons)


def _why_live(kept: Sequence[Trial]) -> str:
    both, luck = joined(kept), _luck(kept)
    before, after = both.before, both.after
    if after.f1 > before.f1:
        change = f"F1 rose from {before.f1:.2f} to {after.f1:.2f}"
    else:
        change = "the rules agreed with more verdicts"
    odds = "p < 0.001" if luck < 0.001 else f"p = {luck:.3f}"
    return f"on held-out labels {change} ({odds}), and the regression corpus is no worse"


def _why_not(reasons: Mapping[str, str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for relation, reason in sorted(reasons.items()):
        by_reason.setdefault(reason, []).append(relation)
    return "; ".join(f"{', '.join(relations)}: {reason}" for reason, relations in by_reason.items())
