"""Weigh an article's pairs against one another: which stand, and what the others add to their confidence."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from hiel.groups import Group
from hiel.views import Pair
from hiel.weighing import Numbers, Weighing, sigmoid
from ontology.model import Relation

_HEARD = 0.1
"""A pair below this confidence neither supports nor contests another."""


def winners(pairs: Sequence[Pair], confidence: Numbers, floor: float, relation: Relation) -> list[int]:
    """The pairs that stand: each fact once in a sentence, and one subject for an object where the relation says so."""
    taken: set[object] = set()
    kept = []
    above = np.flatnonzero(confidence >= floor)
    likeliest = [pairs[at] for at in above.tolist()]
    # Of equals, the subject nearest to the object is the likeliest.
    nearness = [abs(pair.subject.mention.start - pair.object.mention.start) for pair in likeliest]
    for rank in np.lexsort((np.array(nearness), -confidence[above].round(9))).tolist():
        pair = likeliest[rank]
        claims: set[object] = {(pair.sentence, _fact(pair, relation))}
        if relation.one_owner:
            claims.add(id(pair.object))
        if taken.isdisjoint(claims):
            taken |= claims
            kept.append(above.item(rank))
    return kept


def standing(group: Group, relation: Relation, pairs: Sequence[Pair], weighing: Weighing) -> dict[int, float]:
    """The pairs that stand, each with its final confidence."""
    floor = min(group.review, group.likely)
    confidence = np.where(weighing.passed & weighing.reached, weighing.confidence, -1)
    won = winners(pairs, confidence, min(floor, _HEARD), relation)
    scores = weighing.scores.copy()
    if group.contested and relation.one_owner:
        claims = defaultdict(list)
        for at in np.flatnonzero(confidence >= _HEARD).tolist():
            claims[id(pairs[at].object)].append((pairs[at].subject.entity, confidence[at]))
        for at in won:
            rivals = (sure for subject, sure in claims[id(pairs[at].object)] if subject != pairs[at].subject.entity)
            scores[at] += group.contested * max(rivals, default=0)
    if group.repeated:
        best: dict[Hashable, list[int]] = defaultdict(list)
        for at in won:  # the likeliest come first, and two are enough to give each another
            if len(others := best[_fact(pairs[at], relation)]) < 2 and confidence[at] >= _HEARD:
                others.append(at)
        for at in won:
            elsewhere = (confidence[other] for other in best[_fact(pairs[at], relation)] if other != at)
            scores[at] += group.repeated * next(elsewhere, 0)
    final = np.where(weighing.asserted, weighing.confidence, sigmoid(scores))
    return {at: float(final[at]) for at in won if final[at] >= floor}


def _fact(pair: Pair, relation: Relation) -> Hashable:
    entities = pair.subject.entity, pair.object.entity
    return pair.document, frozenset(entities) if relation.symmetric else entities
