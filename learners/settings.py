"""How to learn: the algorithm, the preset and their parameters, for the command line, factwire.toml and forms."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from learners.trees import Initialiser
from ontology.errors import InputError

if TYPE_CHECKING:
    from learners.presets import Method

Algorithm = Literal["ga", "pso", "2po", "aco", "random"]
Preset = Literal["default", "paper"]
T = TypeVar("T")
_CHOICES = ("algorithm", "preset", "seed")


def _count(description: str, least: int = 1, most: int = 100_000) -> Any:
    return Field(default=None, ge=least, le=most, description=description)


def _share(description: str) -> Any:
    return Field(default=None, ge=0, le=1, description=description)


def _positive(description: str, most: float = 1_000) -> Any:
    return Field(default=None, ge=0.000_001, le=most, description=description)


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    description: str
    value: float | str | None


class Learning(BaseModel):
    """A parameter that is left out takes the preset's value for the algorithm."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    algorithm: Algorithm = Field(default="aco", description="The search that finds each rule.")
    preset: Preset = Field(default="default", description="default learns the best rules; paper repeats the study.")
    seed: int = Field(default=0, description="The same seed gives the same rules.")

    population: int | None = _count("Rules in a generation, particles, or local optima (ruleSetSize).")
    iterations: int | None = _count("Rounds of the swarm or colony; in 2PO, climbs for each local optimum.")
    elitism: float | None = _share("The share of best rules that survive, or that 2PO anneals (elitismRate).")
    mutation: float | None = _share("The share of a generation that is made by mutation (mutationProbability).")
    tournament: float | None = _share("The share of the population in a tournament.")
    patience: int | None = _count("Generations without gain that end a search (sameFitness).")
    generations: int | None = _count("The most generations in a search.")
    replacements: int | None = _count("Neighbours in a move that have a part replaced.")
    removals: int | None = _count("Neighbours in a move that have a part removed.", 0)
    crossovers: int | None = _count("Neighbours in a move that take a part from another good rule.", 0)
    initial_constant: float | None = _positive("Added to each fitness when a particle chooses (initialConstant).")
    current_weight: float | None = _positive("Scales the chance that a particle moves on from its current rule.")
    own_best_weight: float | None = _positive("Scales its chance of moving from its own best, not the swarm's.")
    initial_temperature: float | None = _positive("Where annealing starts (initialTemperature).")
    frozen_temperature: float | None = _positive("Where annealing ends (frozenTemperature).")
    temperature_reduction: float | None = _positive("The share that each step takes off (temperatureReduction).", 1)
    build_on: float | None = _share("The chance that a climb starts from a cross with the best rule so far.")
    return_after: int | None = _count("Steps without gain after which annealing returns to its best; 0 never.", 0)
    ants: int | None = _count("Ants in the colony (numberOfAnts).")
    alpha: float | None = Field(default=None, ge=0, le=10, description="The power of the pheromone in an ant's choice.")
    beta: float | None = Field(
        default=None, ge=0, le=10, description="The power of the heuristic value in an ant's choice."
    )
    rho: float | None = _share("The share of pheromone that evaporates in an iteration.")
    initial_trail: float | None = _positive("The pheromone on each edge at the start (initialTrailIntensity).")
    terminal_threshold: float | None = _share("The least heuristic value of a part (terminalThreshold).")
    pruning: int | None = _count("Failed removals in a row that end the pruning of the best ant's rule; 0 none.", 0)
    steps: int | None = _count("Mutations that random search tries.", 0, 10_000_000)

    evaluations: int | None = _count("The most rules that one search may measure.", 1, 10_000_000)
    max_rules: int | None = _count("The most rules in a group.", 1, 1_000)
    rounds: int | None = _count("The most searches in a fold of boosting.")
    folds: int | None = _count("Folds of boosting; each one's held-out part sets the thresholds.", 2, 20)
    rejections: int | None = _count("Rejected rules in a row that end a group.")
    f_beta: float | None = _positive("The β of the F-measure; below 1 favours precision.")
    bloat: float | None = _share("What each node takes off a rule's fitness.")
    initialiser: Initialiser | None = Field(
        default=None, description="How random trees are made: ramped, full or grow."
    )
    max_depth: int | None = _count("Levels of a tree below its root.", 1, 6)
    max_children: int | None = _count("The most children of a node.", 2, 10)
    function_points: float | None = _share("The share of crossover points that are functions.")

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, values: object) -> object:
        """Case and hyphens do not matter, and an empty field of a form is left out."""
        if not isinstance(values, Mapping):
            return values
        typed = {}
        for key, value in values.items():
            if (name := key.strip().lower().replace("-", "_")) not in cls.model_fields:
                close = difflib.get_close_matches(name, cls.model_fields, n=1)
                hint = f"did you mean `{close[0]}`?" if close else "`factwire parameters` lists them"
                raise ValueError(f"`{key}` is not a parameter: {hint}")
            if value not in (None, ""):
                typed[name] = value.strip().lower() if isinstance(value, str) else value
        return typed

    @model_validator(mode="after")
    def _applicable(self) -> Self:
        if given := self._given():
            names = [parameter.name for parameter in self.parameters()]
            if strange := [name for name in given if name not in names]:
                raise ValueError(
                    f"`{strange[0]}` does not apply to {self.algorithm} in the {self.preset} preset, "
                    f"whose parameters are {', '.join(names)}"
                )
        return self

    def changed(self, values: Mapping[str, object]) -> "Learning":
        """With values from options or a form. Parameters that were set for another algorithm or preset are dropped."""
        try:
            chosen = {name: values.get(name) or getattr(self, name) for name in ("algorithm", "preset")}
            other = Learning.model_validate(chosen)
            kept = self._given() if (other.algorithm, other.preset) == (self.algorithm, self.preset) else {}
            given = {name: value for name, value in values.items() if value not in (None, "")}
            return Learning.model_validate(chosen | {"seed": self.seed} | kept | given)
        except ValidationError as error:
            problems = (
                "".join(f"`{name}`: " for name in problem["loc"]) + problem["msg"].removeprefix("Value error, ")
                for problem in error.errors()
            )
            raise InputError("\n".join(problems)) from None

    def method(self) -> "Method":
        """What `learners.learn.learn` takes."""
        from learners.presets import PRESETS  # it brings NumPy, which reading a settings file should not wait for

        method = PRESETS[self.preset][self.algorithm]
        return replace(self._applied(method), search=self._applied(method.search))

    def parameters(self) -> list[Parameter]:
        """Those that apply to this algorithm and preset, with the values in force."""
        method = self.method()
        values = vars(method.search) | vars(method)
        return [
            Parameter(name, field.description or "", values[name])
            for name, field in Learning.model_fields.items()
            if name in values
        ]

    def _given(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(_CHOICES), exclude_none=True)

    def _applied(self, part: T) -> T:
        own: Any = part
        names = {field.name for field in fields(own)}
        applied: T = replace(own, **{name: value for name, value in self._given().items() if name in names})
        return applied
