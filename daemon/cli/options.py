"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", envvar="FACTWIRE_HOME", metavar="DIR", help="The data folder.", show_default="your user data folder"
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", min=1, max=256, metavar="N", help="Worker processes.", show_default="as the work needs"),
]
ClusterOption = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Work on a Dask scheduler, such as tcp://host:8786.")
]
RulesOption = Annotated[
    Path | None, typer.Option("--rules", metavar="DIR", help="A folder of rules.", show_default="the active rules")
]
ALGORITHMS = "ga|pso|2po|aco|random"
AlgorithmOption = Annotated[
    str | None, typer.Option("--algorithm", metavar=ALGORITHMS, help="The search that finds each rule.")
]
PresetOption = Annotated[
    str | None, typer.Option("--preset", metavar="default|paper", help="paper repeats the published study.")
]
SeedOption = Annotated[int | None, typer.Option("--seed", metavar="N", help="The same seed gives the same rules.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A parameter, which `factwire parameters` lists. Repeatable."),
]
RelationOption = Annotated[
    list[str] | None,
    typer.Option(
        "--relation", metavar="R", help="Only this relation. Repeatable.", show_default="all that are labelled"
    ),
]
