"""What isolation adds to a query: the daemon's endpoint beside the `oxigraph` server, on the same data."""

import argparse
import json
import lzma
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path

import httpx

from benchmarks.harness import Daemon, eventually, factwire
from store.examples import EXAMPLES
from store.queries import JSON
from store.vocabulary import PREFIXES

PROLOGUE = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in PREFIXES.items())
SIZE = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
ALLOWED_MS, ALLOWED_SHARE = 5, 0.25


@contextmanager
def peer(program: str, quads: Path, folder: Path) -> Iterator[httpx.Client]:
    for command in (("load", "--file", str(quads)), ("optimize",)):
        subprocess.run([program, *command, "--location", folder], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    server = subprocess.Popen(
        [program, "serve-read-only", "--location", folder, "--bind", address], stderr=subprocess.DEVNULL
    )
    try:
        with httpx.Client(base_url=f"http://{address}", timeout=120, trust_env=False) as http:

            def is_up() -> bool:
                with suppress(httpx.TransportError):
                    return http.get("/query", params={"query": "ASK {}"}).is_success
                return False

            eventually(is_up)
            yield http
    finally:
        server.kill()
        server.wait()


def fill(home: Path, corpus: Path, quads: int) -> None:
    """Ingest until the graph has that size. When the articles run out they come again, as later editions."""
    with lzma.open(corpus) as lines:
        records = [json.loads(line) for line in lines]
    editions = (
        {"text": f"{record['text']}\nEdition {edition}.", "published": record.get("published")}
        for edition in count(1)
        for record in records
    )
    file, size, done = home.with_name("news.jsonl"), 0, 0
    while size < quads:
        more = max(100, (quads - size) * done // size) if done else quads // 200
        file.write_text("".join(f"{json.dumps(record)}\n" for record in islice(editions, more)))
        factwire("ingest", file, "--home", home)
        size, done = int(factwire("query", SIZE, "--format", "csv", "--home", home).split()[-1]), done + more


def ask(http: httpx.Client, path: str, query: str) -> tuple[float, int]:
    """Milliseconds and rows."""
    headers = {"Content-Type": "application/sparql-query", "Accept": JSON}
    start = time.perf_counter()
    response = http.post(path, content=PROLOGUE + query, headers=headers).raise_for_status()
    return (time.perf_counter() - start) * 1000, len(response.json()["results"]["bindings"])


def compare(ours: httpx.Client, theirs: httpx.Client, rounds: int) -> None:
    print("| query | rows | factwire, ms | oxigraph, ms | added, ms | within 5 ms or 25% |")
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    for example in EXAMPLES:
        # In turns, so that both meet the same noise. The first round warms their caches.
        turns = [(ask(ours, "/sparql", example.query), ask(theirs, "/query", example.query)) for _ in range(rounds + 1)]
        rows = {found for turn in turns for _, found in turn}
        if len(rows) != 1:
            raise RuntimeError(f"the servers disagree on {example.question!r}: {sorted(rows)} rows")
        here, there = (statistics.median(turn[side][0] for turn in turns[1:]) for side in (0, 1))
        within = "yes" if here - there <= max(ALLOWED_MS, there * ALLOWED_SHARE) else "no"
        print(f"| {example.question} | {min(rows)} | {here:.1f} | {there:.1f} | {here - there:+.1f} | {within} |")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--quick", action="store_true", help="50,000 quads instead of a million")
    parser.add_argument("--home", type=Path, help="a home that holds the articles already")
    parser.add_argument("--oxigraph", default="oxigraph", help="the server's program")
    options = parser.parse_args(argv)
    program = shutil.which(options.oxigraph)
    if program is None:
        parser.error("the oxigraph server was not found: `pip install oxigraph`, or give --oxigraph")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        home, quads = options.home or folder / "home", folder / "graph.nq"
        if options.home is None:
            fill(home, options.data / "news" / "unlabelled.jsonl.xz", 50_000 if options.quick else 1_000_000)
        with Daemon(home) as daemon:
            factwire("export", quads, "--home", home)
            with peer(program, quads, folder / "peer") as theirs:
                size = int(daemon.select(SIZE)[0]["n"])
                rounds = 5 if options.quick else 15
                print(f"{size:,} quads; the median of {rounds} requests over HTTP.\n")
                compare(daemon.http, theirs, rounds)


if __name__ == "__main__":
    main()
