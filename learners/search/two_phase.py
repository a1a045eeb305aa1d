"""Two-phase optimisation: iterative improvement finds local optima, and simulated annealing tries to leave them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from hiel.tree import Body
from learners.search.base import Fitness, Space
from learners.search.moves import Moving


def acceptance(change: float, temperature: float) -> float:
    """The chance of taking a move that changes the fitness by so much."""
    return math.exp(min(change, 0) / temperature)


@dataclass(frozen=True)
class TwoPhase(Moving):
    population: int = 10
    iterations: int = 10
    elitism: float = 1.0
    initial_temperature: float = 0.05
    frozen_temperature: float = 0.001
    temperature_reduction: float = 0.1
    build_on: float = 0.0
    return_after: int = 0
    relative: bool = False
    """Changes count as a share of the best fitness, for a fitness that has no fixed scale."""

    def __call__(self, space: Space, fitness: Fitness, rng: Random) -> None:
        starts = [[space.sample(rng) for _ in range(self.iterations)] for _ in range(self.population)]
        optima: list[Body] = []
        for some in starts:
            climbed = [self._improve(body, optima, space, fitness, rng) for body in some]
            optima.append(max(climbed, key=fitness))
        optima.sort(key=fitness, reverse=True)
        for body in optima[: max(1, round(self.elitism * len(optima)))]:
            self._anneal(body, optima, space, fitness, rng)

    def temperatures(self) -> Iterator[float]:
        temperature = self.initial_temperature
        while temperature > self.frozen_temperature:
            yield temperature
            temperature *= 1 - self.temperature_reduction

    def _improve(self, body: Body, optima: Sequence[Body], space: Space, fitness: Fitness, rng: Random) -> Body:
        if fitness.known and rng.random() < self.build_on:
            body = space.cross(fitness.best, body, rng)[0]
        while fitness(body) < fitness(moved := self.move(body, optima or [body], space, fitness, rng)):
            body = moved
        return body

    def _anneal(self, body: Body, optima: Sequence[Body], space: Space, fitness: Fitness, rng: Random) -> None:
        best, idle = body, 0
        for temperature in self.temperatures():
            moved = self.move(body, optima, space, fitness, rng)
            scale = (abs(fitness.best_value) or 1) if self.relative else 1
            if rng.random() < acceptance((fitness(moved) - fitness(body)) / scale, temperature):
                body = moved
            best, idle = (body, 0) if fitness(body) > fitness(best) else (best, idle + 1)
            if idle == self.return_after:
                body, idle = best, 0
