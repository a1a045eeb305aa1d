"""The move that PSO and 2PO share."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from hiel.tree import Body
from learners.search.base import Fitness, Space


@dataclass(frozen=True)
class Moving:
    replacements: int = 10
    removals: int = 10
    crossovers: int = 0

    def move(self, body: Body, mates: Sequence[Body], space: Space, fitness: Fitness, rng: Random) -> Body:
        """The fittest of some neighbours, even if it is worse than `body`."""
        near = [space.mutate(body, rng) for _ in range(self.replacements)]
        near += [space.prune(body, rng) for _ in range(self.removals)]
        near += [space.cross(body, rng.choice(mates), rng)[0] for _ in range(self.crossovers)]
        return max((other for other in near if other != body), key=fitness, default=body)
