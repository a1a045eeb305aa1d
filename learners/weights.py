"""Logistic regression on which rules match which pairs, and dropping the rules that add least."""

import numpy as np
from scipy.sparse import csr_array

from hiel.rows import Flags, Indexes
from hiel.weighing import Numbers, sigmoid


def fit(
    matches: Flags | Numbers,
    true: Flags | Numbers,
    counts: Numbers,
    ridge: float | Numbers,
    prior: Numbers | None = None,
    start: Numbers | None = None,
) -> tuple[Numbers, Numbers]:
    """Weights for the rows of `matches` (rules by pairs), drawn towards `prior`, and the curvature of the loss there.

    Each pair stands for `counts` pairs. scikit-learn has no prior mean and does not give the curvature.
    """
    used = counts > 0
    design, true, counts = csr_array(matches[:, used].T, dtype=np.float64), true[used], counts[used]
    centre = np.zeros(len(matches)) if prior is None else prior
    penalty = np.ones(len(matches)) * ridge

    def loss(weights: Numbers) -> float:
        scores = design @ weights
        return float(counts @ (np.logaddexp(0, scores) - true * scores) + penalty @ (weights - centre) ** 2 / 2)

    weights = centre if start is None else start
    lowest = loss(weights)
    for _ in range(40):
        odds = sigmoid(design @ weights)
        curvature = (design.T @ design.multiply((counts * odds * (1 - odds))[:, None])).toarray() + np.diag(penalty)
        step = np.linalg.solve(curvature, design.T @ (counts * (true - odds)) - penalty * (weights - centre))
        while (lower := loss(weights + step)) > lowest + 1e-9:
            step /= 2
        weights, lowest = weights + step, lower
        if np.abs(step).max() < 0.02:
            break
    return weights, curvature


def strongest(weights: Numbers, curvature: Numbers, most: int, least: float) -> Indexes:
    """The rules to keep, the first always. The one whose loss the others can best make up for goes, then the next."""
    inverse, weights = np.linalg.inv(curvature), weights.copy()
    kept = np.ones(len(weights), bool)
    while kept.sum() > 1:
        worth = np.where(kept, weights**2 / np.maximum(inverse.diagonal(), 1e-12), np.inf)
        weakest = 1 + int(worth[1:].argmin())
        if kept.sum() <= most and worth[weakest] >= least:
            break
        column = inverse[:, weakest] / inverse[weakest, weakest]
        weights -= column * weights[weakest]
        inverse -= np.outer(column, inverse[weakest])
        kept[weakest] = False
    return np.flatnonzero(kept)
