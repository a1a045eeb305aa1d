"""Thresholds on confidence, chosen from facts that were found in held-out articles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit

from hiel.groups import Group
from hiel.rows import Flags
from hiel.weighing import Numbers, sigmoid
from learners.weighted import HeldOut
from learners.weights import fit

PRECISION = 0.9
_ENOUGH = 30
_MOST_SPARE = 0.03


def with_thresholds(groups: Sequence[Group], held_out: Sequence[HeldOut]) -> list[Group]:
    """One pair of thresholds serves all the relations: a confidence means the same in each."""
    confidence, true, counts = (
        np.concatenate([getattr(one, part) for one in held_out]) for part in ("confidence", "true", "counts")
    )
    if true.sum() < _ENOUGH:
        return list(groups)
    order = np.argsort(-confidence, kind="stable")
    right, found = np.cumsum(true[order]), np.cumsum(counts[order])
    # Halfway to the next fact down: where the labels leave a gap, a new fact may fall a little short of the old ones.
    cuts = (confidence[order] + np.append(confidence[order][1:], 0)) / 2
    likely = cuts[np.argmax(right / (found + sum(one.facts for one in held_out)))]
    # One standard error to spare, since a threshold that just reaches a precision falls short on new articles.
    error = np.minimum(np.sqrt(PRECISION * (1 - PRECISION) / found), _MOST_SPARE)
    expected = np.cumsum(_smoothed(confidence[order], true[order], counts[order]))
    precise = np.flatnonzero((expected / found >= PRECISION + error) & (found >= 10))
    accept = cuts[precise[-1]] if len(precise) else 0.99
    likely, accept = round(float(likely), 3), round(float(max(accept, likely, 0.5)), 3)
    return [replace(group, likely=likely, accept=accept, review=min(group.review, likely)) for group in groups]


def _smoothed(confidence: Numbers, true: Numbers, counts: Numbers) -> Numbers:
    """How many of each fact are true by a curve through them all, since a few confident mistakes can sway a count."""
    sure = confidence > 0.5
    right = true > 0
    if min((sure & right).sum(), (sure & ~right).sum()) < _ENOUGH:
        return true
    design = np.array([np.ones(len(true)), logit(np.clip(confidence, 1e-6, 1 - 1e-6))])
    return sigmoid(fit(design, right, counts * sure, 0.01)[0] @ design) * counts


def lowered(group: Group, before: Numbers, after: Numbers, true: Flags) -> float:
    """The lowest `accept` at which new confidences accept no more pairs than the old ones, and no more false ones."""
    accepted = before >= group.accept
    most, most_false = accepted.sum(), (accepted & ~true).sum()
    for cut in np.unique(np.floor(after[after < group.accept] * 1000) / 1000):
        taken = after >= cut
        if cut >= max(group.likely, 0.5) and taken.sum() <= most and (taken & ~true).sum() <= most_false:
            return float(cut)
    return group.accept
