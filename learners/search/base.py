"""What every search works with."""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Protocol

from hiel.tree import Body


class Space(Protocol):
    """The rules that a preset can write, and the operators on them."""

    def sample(self, rng: Random) -> Body:
        """An initial rule."""

    def mutate(self, body: Body, rng: Random) -> Body:
        """Replace or add a part."""

    def prune(self, body: Body, rng: Random) -> Body:
        """Remove a part."""

    def cross(self, one: Body, other: Body, rng: Random) -> tuple[Body, Body]:
        """Exchange parts."""


class BudgetSpentError(Exception):
    """Ends a search wherever it is."""


class Fitness:
    """Measures rules, each once, and remembers the best, so that a search can be cut short at any moment."""

    def __init__(self, measure: Callable[[Body], float], budget: int | None = None) -> None:
        self.measure, self._budget = measure, budget
        self.known: dict[Body, float] = {}
        self.best: Body = ()
        self.best_value = float("-inf")
        self.curve: list[tuple[int, float]] = []
        """The number of evaluations at each new best."""

    def __call__(self, body: Body) -> float:
        if (value := self.known.get(body)) is None:
            if len(self.known) == self._budget:
                raise BudgetSpentError
            value = self.known[body] = self.measure(body)
            if value > self.best_value:
                self.best, self.best_value = body, value
                self.curve.append((len(self.known), value))
        return value


Search = Callable[[Space, Fitness, Random], None]


def run(search: Search, space: Space, fitness: Fitness, rng: Random) -> Body:
    with suppress(BudgetSpentError):
        search(space, fitness, rng)
    return fitness.best
