"""The baseline: the same initial rules and the same operator as the other searches, with no regard to fitness."""

from dataclasses import dataclass
from random import Random

from learners.search.base import Fitness, Space


@dataclass(frozen=True)
class RandomSearch:
    population: int = 100
    steps: int = 10_000

    def __call__(self, space: Space, fitness: Fitness, rng: Random) -> None:
        rules = [space.sample(rng) for _ in range(self.population)]
        for body in rules:
            fitness(body)
        for _ in range(self.steps):
            rules.append(space.mutate(rng.choice(rules), rng))
            fitness(rules[-1])
