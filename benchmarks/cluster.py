"""A backfill on a Dask scheduler with two workers on loopback, beside the local one, and what a million would cost."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import (
    FACTWIRE,
    eventually,
    facts_in,
    options,
    print_table,
    queue_of,
    read_records,
    write_records,
)

# Given a host, Dask looks up no other address. It opens its status port even without a dashboard.
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
Process = subprocess.Popen[bytes]


@contextmanager
def _dask(folder: Path, *arguments: str) -> Iterator[Process]:
    command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
    with (folder / "dask.log").open("a") as log, subprocess.Popen(command, stderr=log, cwd=folder) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, list[Process]]]:
    """Gives the scheduler's address, and its two workers."""
    card, log = folder / "scheduler.json", folder / "dask.log"
    with ExitStack() as stack:
        stack.enter_context(_dask(folder, "scheduler", "--port", "0", "--scheduler-file", str(card)))
        address = json.loads(eventually(lambda: card.exists() and card.read_text()) or "")["address"]
        worker = ("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", str(folder))
        workers = [stack.enter_context(_dask(folder, *worker)) for _ in range(2)]
        eventually(lambda: log.read_text().count("Registered to") == 2)
        yield address, workers


def backfill(file: Path, home: Path, *where: str, victim: Process | None = None) -> tuple[float, float]:
    """Seconds in all, and CPU seconds of the writer alone. `victim` is killed once the first batch is in."""
    began, cpu, struck = time.monotonic(), 0.0, False
    command = [*FACTWIRE, "ingest", str(file), "--home", str(home), *where]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            cpu = sum(process.cpu_times()[:2])
            if victim and not struck and 0 < (queue := queue_of(home))[1] < queue[0]:
                victim.kill()
                struck = True
            time.sleep(0.02 if victim else 0.2)
    if process.returncode or (victim and not struck):
        raise RuntimeError(f"the backfill ended with status {process.returncode}; a worker was killed: {struck}")
    return time.monotonic() - began, cpu


def main(argv: Sequence[str] | None = None) -> None:
    arguments = options(__doc__).parse_args(argv)
    count = 400 if arguments.quick else 3_000
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = write_records(folder / "news.jsonl", read_records(arguments.data / "news/unlabelled.jsonl.xz")[:count])
        runs = {name: backfill(file, folder / name, "--jobs", name[0]) for name in ("1 local", "2 local")}
        with cluster(folder) as (address, workers):
            for name, victim in (("2 on Dask", None), ("2 on Dask, one killed", workers[0])):
                runs[name] = backfill(file, folder / name, "--cluster", address, victim=victim)
        facts = {name: facts_in(folder / name) for name in runs}
        disk = sum(path.stat().st_size for path in (folder / "1 local").rglob("*") if path.is_file())
    print_table(
        ("workers", "seconds", "articles a second", "writer's CPU seconds", "facts", "same as 1 local"),
        (
            (name, f"{s:.1f}", f"{count / s:.0f}", f"{cpu:.1f}", len(facts[name]), facts[name] == facts["1 local"])
            for name, (s, cpu) in runs.items()
        ),
    )
    scale, alone, writer = 1_000_000 / count, runs["1 local"][0], runs["2 on Dask"][1]
    print(
        f"\nFrom these {count:,} articles, start-up included, a million would take {alone * scale / 3600:.1f} hours "
        f"with one worker, and {disk * scale / 1e9:.0f} GB. The writer needs {writer * scale / 3600:.1f} hours of CPU, "
        f"so it is the limit from about {alone / writer:.0f} workers on."
    )


if __name__ == "__main__":
    main()
