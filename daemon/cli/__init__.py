"""The command line. Each command imports what it needs when it runs, so that `--help` answers at once."""

import os
import signal
import sys

import typer

from daemon.cli import articles, curating, evaluate, experiment, graph, learn, merge, parameters, rules, serving
from daemon.cli.output import say
from daemon.cli.status import status
from daemon.cli.wordnet import wordnet
from daemon.errors import describe
from feeds.errors import FeedError
from ontology.errors import InputError

app = typer.Typer(
    help="Turn news into a knowledge graph, with rules that people can read. Start with `factwire demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
app.command()(serving.serve)
app.command()(serving.demo)
app.command()(serving.init)
app.command()(status)
app.command()(articles.ingest)
app.command()(articles.extract)
app.command()(graph.query)
app.command()(articles.reextract)
app.command()(articles.retry)
app.command()(graph.export)
app.command()(graph.backup)
app.command()(learn.learn)
app.command()(evaluate.evaluate)
app.command()(experiment.experiment)
app.command()(parameters.parameters)
app.command()(merge.merge)
app.add_typer(curating.feeds, name="feeds")
app.command()(curating.watchlist)
app.add_typer(curating.entity, name="entity")
app.add_typer(curating.verdict, name="verdict")
app.command()(curating.undo)
app.command()(rules.retrain)
app.add_typer(rules.app, name="rules")
app.command()(wordnet)


def main() -> None:
    # Our matrices are small, so BLAS threads only fight each other and the workers. Child processes inherit this.
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ.setdefault(f"{library}_THREADS", "1")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwind, so that all is closed
    try:
        app(prog_name="factwire")
    except (InputError, FeedError, OSError) as error:
        say(f"factwire: {describe(error)}")
        sys.exit(1)
