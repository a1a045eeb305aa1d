import os
import sys
from contextlib import ExitStack
from typing import NamedTuple

import pytest

from benchmarks.harness import Daemon, Site
from daemon.cli import main

# As the command does before NumPy loads, and for the same reason.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
for name in [name for name in os.environ if name.startswith("FACTWIRE_") and name != "FACTWIRE_MODEL"]:
    del os.environ[name]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def cli(home, monkeypatch, capfd):
    """Runs a command in this process, on the `home` fixture unless it names another."""
    monkeypatch.setenv("FACTWIRE_HOME", str(home))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["factwire", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def serve(home):
    """Starts a real daemon on the `home` fixture."""
    with ExitStack() as stack:
        yield lambda *options, env=None: stack.enter_context(Daemon(home, *options, env=env))
