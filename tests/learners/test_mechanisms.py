import math
from collections import Counter
from random import Random

import pytest

from learners.covering import f_measure
from learners.experiment import time_adjusted
from learners.search.aco import CLOSE, NEST, Ant, AntColony, Junction, Trails
from learners.search.base import Fitness, run
from learners.search.ga import GeneticAlgorithm
from learners.search.moves import Moving
from learners.search.pso import ParticleSwarm
from learners.search.random_search import RandomSearch
from learners.search.two_phase import TwoPhase, acceptance


class Digits:
    """Rules are tuples of digits. It counts what it is asked for."""

    def __init__(self):
        self.calls = Counter()

    def sample(self, rng):
        self.calls["sample"] += 1
        return tuple(rng.choices(range(10), k=12))

    def mutate(self, body, rng):
        self.calls["mutate"] += 1
        at = rng.randrange(len(body))
        return (*body[:at], rng.randrange(10), *body[at + 1 :])

    def prune(self, body, rng):
        self.calls["prune"] += 1
        at = rng.randrange(len(body))
        return body[:at] + body[at + 1 :] or body

    def cross(self, one, other, rng):
        self.calls["cross"] += 1
        at = rng.randrange(1, 12)
        return one[:at] + other[at:], other[:at] + one[at:]


class DigitGraph:
    def __init__(self, space, fitness, threshold):
        self.reward = lambda body: fitness(body) ** 8
        self._junctions = [Junction({(place, digit): 1 for digit in range(10)}) for place in range(12)]

    def walk(self, ants):
        return [tuple(ant.choose(junction)[1] for junction in self._junctions) for ant in ants]


def height(body):
    return sum(body) / 108


def test_a_particle_holds_one_draw_to_both_ratios():
    assert ParticleSwarm().chances(0.099, 0.299, 0.449) == pytest.approx((1 / 3, 1 / 3, 1 / 3))
    assert ParticleSwarm().chances(0.399, 0.499, 0.999) == pytest.approx((0.8, 0, 0.2))


def test_the_initial_constant_keeps_a_useless_swarm_on_its_current_rules():
    assert ParticleSwarm().chances(0, 0, 0) == (1, 0, 0)
    assert ParticleSwarm().chances(-0.2, 0, 0.099) == (1, 0, 0)


def test_weights_shift_a_particle_towards_the_best_rules():
    swarm = ParticleSwarm(current_weight=0.5, own_best_weight=0.8)
    assert swarm.chances(0.4, 0.4, 0.4) == pytest.approx((0.5, 0.3, 0.2))


def test_a_particle_with_no_fitness_starts_afresh():
    space = Digits()
    run(ParticleSwarm(population=5, iterations=3), space, Fitness(lambda _: 0), Random(0))
    assert space.calls == {"sample": 20}


def test_a_move_is_the_best_of_ten_replacements_and_ten_removals():
    space, fitness = Digits(), Fitness(height)
    moved = Moving().move((1,) * 12, [], space, fitness, Random(0))
    assert space.calls == {"mutate": 10, "prune": 10}
    assert moved == fitness.best


def test_annealing_takes_any_gain_and_a_loss_by_the_temperature():
    assert acceptance(500, 0.001) == acceptance(0, 0.05) == 1
    assert acceptance(-0.05, 0.05) == pytest.approx(1 / math.e)
    assert acceptance(-0.01, 0.001) == pytest.approx(0.0000454, rel=0.001)


def test_each_step_takes_a_tenth_off_the_temperature_until_it_is_frozen():
    temperatures = list(TwoPhase().temperatures())
    assert temperatures[:3] == pytest.approx([0.05, 0.045, 0.0405])
    assert len(temperatures) == 38


@pytest.mark.parametrize(("return_after", "furthest"), [(0, 38), (3, 3)])
def test_annealing_can_return_to_its_best(return_after, furthest):
    class Slope:
        def sample(self, rng):
            return (0,)

        def mutate(self, body, rng):
            return (body[0] + 1,)

    fitness = Fitness(lambda body: 1 - body[0] * 1e-9)
    run(TwoPhase(1, 0, population=1, iterations=1, return_after=return_after), Slope(), fitness, Random(0))
    assert max(fitness.known) == (furthest,)


def test_pheromone_evaporates_and_each_ant_leaves_its_f1():
    trails = Trails(1, alpha=2, beta=1)
    trails.update(0.2, [(["ab", "bc"], 0.5), (["ab"], 0.25), (["cd"], 0)])
    assert [trails.level(edge) for edge in ("ab", "bc", "cd")] == pytest.approx([1.55, 1.3, 0.8])
    trails.update(0.2, [(["cd"], 0.1)])
    assert [trails.level(edge) for edge in ("ab", "cd", "de")] == pytest.approx([1.24, 0.74, 0.64])


def test_an_ant_chooses_by_pheromone_squared_times_heuristic_value():
    trails, junction, rng = Trails(1, alpha=2, beta=1), Junction({"a": 0.1, "b": 0.6}), Random(0)
    trails.update(0, [([(NEST, "a")], 2)])
    assert trails.weights(NEST, junction) == pytest.approx([0.9, 0.6])
    chosen = Counter(Ant(trails, rng).choose(junction) for _ in range(3000))
    assert chosen["a"] / 3000 == pytest.approx(0.6, abs=0.03)


def test_an_ant_takes_no_edge_twice_but_may_close_again():
    ant = Ant(Trails(1, alpha=2, beta=1), Random(0))
    assert [ant.choose(Junction({"a": 1e9, "b": 1})) for _ in range(3)] == ["a", "a", "b"]
    assert {ant.choose(Junction({CLOSE: 1e9, "b": 1})) for _ in range(4)} == {CLOSE}


@pytest.mark.parametrize(("pruning", "length"), [(0, 12), (30, 1)])
def test_pruning_takes_off_what_an_ant_did_not_need(pruning, length):
    colony = AntColony(DigitGraph, ants=5, iterations=1, pruning=pruning)
    assert len(run(colony, Digits(), Fitness(lambda body: (9 in body) - len(body) / 1000), Random(0))) == length


def test_the_genetic_algorithm_ends_after_generations_without_gain():
    space = Digits()
    run(GeneticAlgorithm(10, mutation=0.3, elitism=0.3, patience=4, generations=99), space, Fitness(len), Random(0))
    assert space.calls["mutate"] == 4 * 3


SEARCHES = [
    GeneticAlgorithm(30, patience=50, generations=999),
    ParticleSwarm(3, 0, 1, population=10, iterations=999),
    TwoPhase(population=2, iterations=2, removals=0),
    AntColony(DigitGraph, ants=30, iterations=99, alpha=1, initial_trail=0.01),
]


@pytest.mark.parametrize("search", SEARCHES, ids=lambda search: type(search).__name__)
def test_each_search_beats_random_search_on_the_same_budget(search):
    def best(search, seed):
        fitness = Fitness(height, 600)
        body = run(search, Digits(), fitness, Random(seed))
        assert len(fitness.known) <= 600
        assert height(body) == max(fitness.known.values())
        return height(body)

    assert sum(best(search, seed) - best(RandomSearch(30), seed) for seed in range(5)) > 0.1


def test_taf1_is_f1_over_the_root_of_the_minutes():
    assert time_adjusted(0.434, 9410) == pytest.approx(0.0346, abs=0.0001)
    assert time_adjusted(0.258, 4629) == pytest.approx(0.0294, abs=0.0001)


def test_a_beta_below_one_favours_precision():
    assert f_measure(right=4, found=5, facts=10) == pytest.approx(8 / 15)
    assert f_measure(right=4, found=5, facts=10, beta=0.3) == pytest.approx(1.09 * 0.8 * 0.4 / (0.09 * 0.8 + 0.4))
