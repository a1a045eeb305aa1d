"""The values that each preset gives each search."""

from learners.boosting import Boosting
from learners.covering import Covering
from learners.graphs import ClauseGraph, TreeGraph
from learners.search.aco import AntColony
from learners.search.ga import GeneticAlgorithm
from learners.search.pso import ParticleSwarm
from learners.search.random_search import RandomSearch
from learners.search.two_phase import TwoPhase
from learners.settings import Algorithm, Preset

Method = Boosting | Covering

PRESETS: dict[Preset, dict[Algorithm, Method]] = {
    "paper": {
        "ga": Covering(
            GeneticAlgorithm(100, mutation=0.3, elitism=0.3, tournament=0.25, patience=50, generations=10_000)
        ),
        "pso": Covering(ParticleSwarm()),
        "2po": Covering(TwoPhase()),
        "aco": Covering(AntColony(TreeGraph), max_depth=5, max_children=5),
        "random": Covering(RandomSearch()),
    },
    "default": {
        "ga": Boosting(GeneticAlgorithm()),
        "pso": Boosting(
            ParticleSwarm(
                replacements=2,
                removals=1,
                crossovers=1,
                population=25,
                iterations=3,
                current_weight=0.5,
                own_best_weight=0.8,
            )
        ),
        "2po": Boosting(
            TwoPhase(
                replacements=4,
                removals=1,
                crossovers=1,
                population=2,
                iterations=5,
                elitism=0.5,
                initial_temperature=0.2,
                frozen_temperature=0.01,
                temperature_reduction=0.25,
                build_on=0.3,
                return_after=2,
                relative=True,
            )
        ),
        "aco": Boosting(AntColony(ClauseGraph, ants=28, iterations=8, alpha=1, pruning=2)),
        "random": Boosting(RandomSearch(population=30, steps=200)),
    },
}
