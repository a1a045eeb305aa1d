"""`factwire parameters`, and the options that choose how to learn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from daemon.cli.options import AlgorithmOption, HomeOption, PresetOption, SetOption
from daemon.cli.output import print_table, say
from ontology.errors import InputError

if TYPE_CHECKING:
    from learners.settings import Learning


def parameters(
    algorithm: AlgorithmOption = None, preset: PresetOption = None, sets: SetOption = None, home: HomeOption = None
) -> None:
    """List the parameters of a learning algorithm, with their values."""
    from daemon.home import Home
    from daemon.settings import load_settings

    learning = chosen_learning(load_settings(Home.at(home)).learning, algorithm, preset, None, sets)
    say(f"{learning.algorithm} in the {learning.preset} preset")
    rows = ((one.name, "none" if one.value is None else one.value, one.description) for one in learning.parameters())
    print_table(("parameter", "value", "meaning"), rows)


def chosen_learning(
    base: "Learning", algorithm: str | None, preset: str | None, seed: int | None, sets: Sequence[str] | None
) -> "Learning":
    return base.changed(assignments(sets) | {"algorithm": algorithm, "preset": preset, "seed": seed})


def assignments(sets: Sequence[str] | None) -> dict[str, object]:
    values: dict[str, object] = {}
    for text in sets or ():
        name, _, value = text.partition("=")
        if not value.strip():
            raise InputError(f"--set takes NAME=VALUE, such as population=50, and got {text!r}")
        if (name := name.strip().lower().replace("-", "_")) in ("algorithm", "preset", "seed"):
            raise InputError(f"{name} has an option of its own: --{name}")
        values[name] = value
    return values
