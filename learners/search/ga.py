"""The genetic algorithm: elitism, tournament selection, mutation and crossover."""

from dataclasses import dataclass
from random import Random

from hiel.tree import Body
from learners.search.base import Fitness, Space


@dataclass(frozen=True)
class GeneticAlgorithm:
    population: int = 30
    mutation: float = 0.65
    elitism: float = 0.15
    tournament: float = 0.1
    patience: int = 3
    """Generations without gain after which it stops."""
    generations: int = 12

    def __call__(self, space: Space, fitness: Fitness, rng: Random) -> None:
        def select() -> Body:
            return max(rng.sample(rules, max(1, round(self.tournament * len(rules)))), key=fitness)

        rules = [space.sample(rng) for _ in range(self.population)]
        best, idle = max(map(fitness, rules)), 0
        for _ in range(self.generations):
            children = sorted(dict.fromkeys(rules), key=fitness, reverse=True)[: round(self.elitism * self.population)]
            children += [space.mutate(select(), rng) for _ in range(round(self.mutation * self.population))]
            while len(children) < self.population:
                children += space.cross(select(), select(), rng)
            rules = children[: self.population]
            leader = max(map(fitness, rules))
            best, idle = (leader, 0) if leader > best else (best, idle + 1)
            if idle == self.patience:
                return
