"""Ant colony optimisation: ants build rules part by part, along the edges that good rules have used."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from hiel.tree import Body
from learners.search.base import Fitness, Space

Edge = tuple[Hashable, Hashable]
NEST = "nest"


class Trails:
    """The pheromone on each edge."""

    def __init__(self, initial: float) -> None:
        self._untrodden = initial
        self._levels: dict[Hashable, dict[Hashable, float]] = {}

    def leaving(self, start: Hashable, ends: Iterable[Hashable]) -> list[float]:
        levels = self._levels.get(start, {})
        return [levels.get(end, self._untrodden) for end in ends]

    def update(self, rho: float, tours: Iterable[tuple[Iterable[Edge], float]]) -> None:
        """A share `rho` evaporates, and each tour leaves its reward on its edges."""
        self._untrodden *= 1 - rho
        for levels in self._levels.values():
            for end in levels:
                levels[end] *= 1 - rho
        for edges, reward in tours:
            for start, end in edges if reward else ():
                levels = self._levels.setdefault(start, {})
                levels[end] = levels.get(end, self._untrodden) + reward


class Ant:
    def __init__(self, trails: Trails, alpha: float, beta: float, rng: Random) -> None:
        self._trails, self._alpha, self._beta, self.rng = trails, alpha, beta, rng
        self._at: Hashable = NEST
        self.edges: dict[Edge, None] = {}

    def weights(self, heuristics: Mapping[Any, float]) -> list[float]:
        """In proportion to the chance of going to each part next. An ant takes no edge twice."""
        trails = self._trails.leaving(self._at, heuristics)
        return [
            0 if (self._at, part) in self.edges else trail**self._alpha * heuristic**self._beta
            for (part, heuristic), trail in zip(heuristics.items(), trails, strict=True)
        ]

    def choose(self, heuristics: Mapping[Any, float]) -> Any:
        weights = self.weights(heuristics)
        [part] = self.rng.choices(list(heuristics), weights if any(weights) else None)
        self.edges[self._at, part] = None
        self._at = part
        return part


class Graph(Protocol):
    """The parts from which a preset's rules are built, with a heuristic value for each."""

    def walk(self, ant: Ant) -> Body: ...

    def reward(self, body: Body) -> float:
        """From 0 to 1."""


@dataclass(frozen=True)
class AntColony:
    graph: Callable[[Any, Fitness, float], Graph]
    """Made from the space, the fitness, and the least heuristic value of a part."""
    ants: int = 300
    iterations: int = 25
    alpha: float = 2.0
    beta: float = 1.0
    rho: float = 0.2
    initial_trail: float = 1.0
    terminal_threshold: float = 0.005
    pruning: int = 0

    def __call__(self, space: Space, fitness: Fitness, rng: Random) -> None:
        graph, trails = self.graph(space, fitness, self.terminal_threshold), Trails(self.initial_trail)
        for _ in range(self.iterations):
            ants = [Ant(trails, self.alpha, self.beta, rng) for _ in range(self.ants)]
            rules = [graph.walk(ant) for ant in ants]
            leader = max(rules, key=fitness)
            trails.update(self.rho, [(ant.edges, graph.reward(body)) for ant, body in zip(ants, rules, strict=True)])
            self._prune(leader, space, fitness, rng)

    def _prune(self, body: Body, space: Space, fitness: Fitness, rng: Random) -> None:
        """Remove parts for as long as that does no harm."""
        failures = 0
        while failures < self.pruning:
            shorter = space.prune(body, rng)
            harmless = shorter != body and fitness(shorter) >= fitness(body)
            body, failures = (shorter, 0) if harmless else (body, failures + 1)
