"""The values that each preset gives each search."""

from typing import Literal

from learners.graphs import ClauseGraph, TreeGraph
from learners.search.aco import AntColony
from learners.search.ga import GeneticAlgorithm
from learners.search.pso import ParticleSwarm
from learners.search.random_search import RandomSearch
from learners.search.two_phase import TwoPhase

Algorithm = Literal["ga", "pso", "2po", "aco", "random"]
Preset = Literal["default", "paper"]
AnySearch = GeneticAlgorithm | ParticleSwarm | TwoPhase | AntColony | RandomSearch

SEARCHES: dict[Preset, dict[Algorithm, AnySearch]] = {
    "paper": {
        "ga": GeneticAlgorithm(100, mutation=0.3, elitism=0.3, tournament=0.25, patience=50, generations=10_000),
        "pso": ParticleSwarm(),
        "2po": TwoPhase(),
        "aco": AntColony(TreeGraph),
        "random": RandomSearch(),
    },
    "default": {
        "ga": GeneticAlgorithm(),
        "pso": ParticleSwarm(
            replacements=3,
            removals=1,
            crossovers=1,
            population=8,
            iterations=4,
            current_weight=0.5,
            own_best_weight=0.8,
        ),
        "2po": TwoPhase(
            replacements=4,
            removals=1,
            crossovers=1,
            population=3,
            iterations=2,
            elitism=0.3,
            initial_temperature=0.2,
            frozen_temperature=0.01,
            temperature_reduction=0.25,
            build_on=0.5,
            return_after=2,
            relative=True,
        ),
        "aco": AntColony(ClauseGraph, ants=12, iterations=6, alpha=1, pruning=3),
        "random": RandomSearch(population=30, steps=120),
    },
}
