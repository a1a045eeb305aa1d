"""A rule group: the rules of one relation, and how their weights become a confidence."""

from dataclasses import dataclass

from hiel.tree import Rule

ASSERTED = 0.99
"""The confidence of a fact that a rule without a weight matches."""

SUMS = ("bias", "screen", "repeated", "contested")
THRESHOLDS = ("review", "likely", "accept")
"""A group's numbers: those in log-odds, and those that are confidences."""


@dataclass(frozen=True, slots=True)
class Group:
    relation: str
    rules: tuple[Rule, ...] = ()
    subjects: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    """The classes that can be arguments. Where there are none, the ontology's domain or range stands."""
    bias: float = -3.0
    screen: float | None = None
    """A pair that the rules which need no parse leave below this sum is dropped, and costs no parse."""
    repeated: float = 0.0
    """Added to a fact's sum, times the confidence with which another sentence of the article states it."""
    contested: float = 0.0
    """Added likewise, times the confidence of the likeliest other subject for an object that has one owner."""
    review: float = 0.15
    likely: float = 0.5
    accept: float = 0.9
    """The least confidence of a candidate for review, of a fact for best F1, and of an accepted fact."""
