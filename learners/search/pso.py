"""Particle swarm optimisation: each particle moves on from its current rule, its own best or the swarm's best."""

from dataclasses import dataclass
from random import Random

from learners.search.base import Fitness, Space
from learners.search.moves import Moving


@dataclass(frozen=True)
class ParticleSwarm(Moving):
    population: int = 50
    iterations: int = 20
    initial_constant: float = 0.001
    current_weight: float = 1.0
    own_best_weight: float = 1.0

    def chances(self, current: float, own_best: float, swarm_best: float) -> tuple[float, float, float]:
        """How likely each of the three rules is to be moved, given their fitness. One draw is held to both ratios."""
        current, own_best, swarm_best = (max(f, 0) + self.initial_constant for f in (current, own_best, swarm_best))
        first = min(1, self.current_weight * current / own_best)
        second = max(first, min(1, self.own_best_weight * own_best / swarm_best))
        return first, second - first, 1 - second

    def __call__(self, space: Space, fitness: Fitness, rng: Random) -> None:
        current = [space.sample(rng) for _ in range(self.population)]
        own_best = list(current)
        swarm_best = max(current, key=fitness)
        for _ in range(self.iterations):
            for at in range(self.population):
                rules = current[at], own_best[at], swarm_best
                [chosen] = rng.choices(rules, self.chances(*map(fitness, rules)))
                useless = fitness(chosen) <= 0
                current[at] = space.sample(rng) if useless else self.move(chosen, own_best, space, fitness, rng)
                own_best[at] = max(own_best[at], current[at], key=fitness)
                swarm_best = max(swarm_best, current[at], key=fitness)
