import numpy as np

from hiel.groups import Group
from learners.calibration import lowered, with_thresholds
from learners.weighted import HeldOut

GROUP = Group("hasCEO", likely=0.5, accept=0.9)
BEFORE = np.array([0.99, 0.95, 0.92, 0.6, 0.1])
LESS_SURE = np.array([0.91, 0.85, 0.8, 0.7, 0.1])


def test_a_less_sure_group_accepts_as_many_facts_as_before():
    assert lowered(GROUP, BEFORE, LESS_SURE, np.array([True, True, True, True, False])) == 0.8


def test_the_threshold_stops_above_a_new_mistake():
    true = np.array([True, True, True, False, False])
    assert lowered(GROUP, BEFORE, np.array([0.91, 0.85, 0.7, 0.8, 0.1]), true) == 0.85


def test_the_threshold_never_rises_and_stays_where_nothing_was_accepted():
    true = np.ones(5, bool)
    assert lowered(GROUP, BEFORE, np.full(5, 0.99), true) == 0.9
    assert lowered(GROUP, np.full(5, 0.2), LESS_SURE, true) == 0.9


def test_the_threshold_never_falls_inside_a_tie():
    after = np.array([0.85, 0.8, 0.8, 0.8, 0.8])
    assert lowered(GROUP, BEFORE, after, np.array([True, True, True, False, False])) == 0.85


def test_a_few_confident_mistakes_barely_move_the_threshold():
    rng = np.random.default_rng(0)
    confidence = np.sort(1 / (1 + np.exp(-rng.uniform(0, 6, 600))))
    true = rng.random(600) < 1 / (1 + np.exp(-0.6 * np.log(confidence / (1 - confidence))))
    unlucky = true & (np.arange(600) < 594)
    accepted = [
        (confidence >= with_thresholds([GROUP], [HeldOut(confidence, its, np.ones(600), 600)])[0].accept).sum()
        for its in (true, unlucky)
    ]
    assert accepted[1] > accepted[0] / 2 > 50
