from pathlib import Path
from typing import get_args

import pytest

from learners.settings import Algorithm, Learning, Preset
from ontology.errors import InputError

TABLE_7 = {
    "pso": {"population": 50, "iterations": 20, "initial_constant": 0.001},
    "2po": {
        "population": 10,
        "iterations": 10,
        "elitism": 1,
        "initial_temperature": 0.05,
        "frozen_temperature": 0.001,
        "temperature_reduction": 0.1,
    },
    "aco": {
        "iterations": 25,
        "terminal_threshold": 0.005,
        "initial_trail": 1,
        "ants": 300,
        "alpha": 2,
        "beta": 1,
        "rho": 0.2,
    },
    "ga": {"population": 100, "elitism": 0.3, "mutation": 0.3, "patience": 50},
}


def values(learning):
    return {parameter.name: parameter.value for parameter in learning.parameters()}


@pytest.mark.parametrize("algorithm", TABLE_7)
def test_the_paper_preset_has_the_published_values_and_each_can_be_set(algorithm):
    learning = Learning(preset="paper", algorithm=algorithm)
    assert values(learning).items() >= TABLE_7[algorithm].items()
    assert all(values(learning.changed({name: "1"}))[name] == 1 for name in TABLE_7[algorithm])


def test_every_parameter_applies_somewhere_and_is_in_the_manual():
    every = (Learning(preset=preset, algorithm=name) for preset in get_args(Preset) for name in get_args(Algorithm))
    names = {name for learning in every for name in values(learning)}
    assert names == Learning.model_fields.keys() - {"algorithm", "preset", "seed"}
    manual = (Path(__file__).parents[2] / "docs" / "learning.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_a_form_may_have_empty_fields_and_any_case():
    learning = Learning().changed({"algorithm": " PSO", "Initial-Constant": "0.5", "ants": "", "seed": None})
    assert learning == Learning(algorithm="pso", initial_constant=0.5)


def test_parameters_set_for_one_algorithm_do_not_follow_to_another():
    learning = Learning(algorithm="ga", population=7, seed=3)
    assert learning.changed({"algorithm": "ga", "seed": 0}) == Learning(algorithm="ga", population=7)
    assert learning.changed({"algorithm": "aco"}) == Learning(algorithm="aco", seed=3)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"algorithm": "sa"}, "`algorithm`: .*'2po'"),
        ({"populaton": 5}, "did you mean `population`"),
        ({"ants": 5}, "does not apply to ga .* population"),
        ({"mutation": "1.5"}, "`mutation`: .* 1"),
        ({"mutation": "nan"}, "`mutation`"),
        ({"algorithm": "2po", "temperature_reduction": 0}, "`temperature_reduction`"),
    ],
)
def test_a_mistake_is_named_with_its_fix(given, message):
    with pytest.raises(InputError, match=message):
        Learning(algorithm="ga").changed(given)
