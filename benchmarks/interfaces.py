"""Time each interface as a user meets it, start-up included, on one article, on 500 and on all of them."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import (
    FACTWIRE,
    Daemon,
    Handler,
    Record,
    Reply,
    Site,
    eventually,
    factwire,
    item_of,
    options,
    print_table,
    queue_of,
    read_records,
    rss,
    write_records,
)
from daemon.jobs.workers import batched
from ontology.language import locate_model
from ontology.records import KB

QUERY = "SELECT ?company ?person { ?company kb:hasCEO ?person }"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
STOCK_BATCHES = (1, 2, 4, 8, 16, 64)
LATE_ITEMS = 7
Row = tuple[object, ...]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float
    """The peak of its largest process."""


def cost(*arguments: object, one_core: bool = False, meanwhile: Callable[[], None] = lambda: None) -> Cost:
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    began, command = time.monotonic(), [*pin, *FACTWIRE, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            meanwhile()
            time.sleep(0.005)
        seconds, (_, status, usage) = time.monotonic() - began, ended
        process.returncode = status
    if status:
        raise RuntimeError(f"failed: {' '.join(command)}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def words_in(records: Sequence[Record]) -> int:
    return sum(len(record["text"].split()) for record in records)


def stock_speed(records: Sequence[Record]) -> tuple[float, int]:
    """Words a second on one core, without loading the model, at the batch size that is best on a sample."""
    script = f"import json, sys, time, spacy; nlp = spacy.load({locate_model()!r}); texts = json.load(sys.stdin)\n"
    script += (
        "def seconds(texts, size):\n"
        "    began = time.process_time(); sum(1 for _ in nlp.pipe(texts, batch_size=size))\n"
        "    return time.process_time() - began\n"
        "seconds(texts[:64], 8)\n"
        f"best = min({STOCK_BATCHES}, key=lambda size: seconds(texts[:64], size))\n"
        "print(seconds(texts, best), best)"
    )
    texts = json.dumps([record["text"] for record in records])
    command = ["taskset", "-c", str(min(os.sched_getaffinity(0))), FACTWIRE[0], "-c", script]
    seconds, best = subprocess.run(command, input=texts, capture_output=True, text=True, check=True).stdout.split()
    return words_in(records) / float(seconds), int(best)


class Pace:
    """When each article of an ingestion was done."""

    def __init__(self, home: Path) -> None:
        self._home, self._looked = home, 0.0
        self._reached: dict[int, float] = {}

    def look(self) -> None:
        if (now := time.monotonic()) - self._looked > 0.1:
            self._looked, (stored, waiting) = now, queue_of(self._home)
            self._reached.setdefault(stored - waiting, now)

    def last_to_first_thousand(self) -> float:
        marks = [mark for mark in self._reached if mark]

        def speed(start: int, end: int) -> float:
            start, end = (min(marks, key=lambda mark: abs(mark - at)) for at in (start, end))
            return (end - start) / (self._reached[end] - self._reached[start])

        return speed(max(marks) - 1000, max(marks)) / speed(min(marks), min(marks) + 1000)


def _hand_over(item: Record, times: list[float], request: Handler) -> None:
    times.append(time.monotonic())
    Reply(rss([item]))(request)


def poll_to_fact(daemon: Daemon, site: Site, records: Sequence[Record]) -> Iterator[float]:
    """For each article, from the request that is handed it until a query finds an accepted fact that it states."""
    for record in records:
        item, handed = item_of(record), list[float]()
        site.serve("/live", partial(_hand_over, item, handed))
        eventually(handed.copy, pause=0.005)
        stated = f"?a schema:url <{item['link']}> . ?e prov:wasQuotedFrom ?a . ?fact prov:wasDerivedFrom ?e"
        eventually(partial(daemon.select, f"SELECT ?fact {{ {stated} }} LIMIT 1"), pause=0.02)
        yield time.monotonic() - handed[0]


def _add_a_rule(home: Path) -> None:
    (home / "factwire.toml").write_text("auto_reextract = false\n")
    (home / "mine.hiel").write_text('($sub, kb:hasSubsidiary, $obj) :- $sub "now" "controls" $obj ;')
    factwire("rules", "add", home / "mine.hiel", "--home", home)


def _add_a_name(home: Path) -> None:
    (home / "ontology" / "mine.ttl").write_text(f'<{KB}Orvane> a <{KB}Company> ; <{LABEL}> "Orvane" .')
    factwire("rules", "explain", "Orvane rose.", "--home", home)  # which compiles the ontology, once


def measure(records: Sequence[Record], late: Sequence[Record], stock: float, folder: Path) -> Iterator[Row]:
    count, words, home = len(records), words_in(records), folder / "home"
    file = write_records(folder / "news.jsonl", records)

    def row(name: str, spent: Cost, beside: str = "", reads: bool = True) -> Row:
        speed = f"{words / spent.seconds:,.0f}" if reads and count > 1 else ""
        peak = f"{spent.megabytes:.0f}" if reads else ""
        return name, count, f"{spent.seconds:.2f}", f"{spent.cpu:.2f}", peak, speed, beside

    one = cost("extract", file, "--jobs", 1, "--home", home, one_core=True)
    yield row("`extract`, one core", one, f"{words / one.seconds / stock:.2f} × stock spaCy" if count > 1 else "")
    if count > 1:
        two = cost("extract", file, "--jobs", 2, "--home", home)
        yield row("`extract --jobs 2`", two, f"{one.seconds / two.seconds:.2f} × one")
    pace = Pace(home)
    ingest = cost("ingest", file, "--jobs", 1, "--home", home, meanwhile=pace.look)
    flat = f"; last thousand at {pace.last_to_first_thousand():.2f} × the first" if count > 2_500 else ""
    yield row("`ingest --jobs 1`", ingest, f"{one.seconds / ingest.seconds:.2f} × `extract`{flat}")
    for change, make in (("same rules", None), ("one relation changed", _add_a_rule), ("new ontology", _add_a_name)):
        if make:
            make(home)
        again = cost("reextract", "--jobs", 1, "--home", home)
        yield row(f"`reextract --jobs 1`: {change}", again, f"{ingest.seconds / again.seconds:.2f} × `ingest`")
    yield row("`query`, no daemon", cost("query", QUERY, "--home", home), reads=False)
    with Site() as site:
        urls = [site.serve(f"/{n}", rss(map(item_of, some))) for n, some in enumerate(batched(records, 100))]
        served = cost("serve", "--once", "--no-fetch", "--home", folder / "fed", *(f"--feed={url}" for url in urls))
        yield row("`serve --once`, from feeds", served, f"{ingest.seconds / served.seconds:.2f} × `ingest`")
        with Daemon(home, "--feed", site.serve("/live", rss([])), "--no-fetch", "--poll-every", "1s") as daemon:
            first, *delays = poll_to_fact(daemon, site, late)
            beside = f"slowest {max(delays):.2f} s; {first:.2f} s while the daemon starts"
            yield "poll to queryable fact, median", count, f"{statistics.median(delays):.2f}", "", "", "", beside
            yield row("`query`, daemon running", cost("query", QUERY, "--home", home), reads=False)
            times = [daemon.http.get("/sparql", params={"query": QUERY}).raise_for_status().elapsed for _ in range(50)]
            yield "`/sparql`, median", count, f"{statistics.median(t.total_seconds() for t in times):.4f}", *[""] * 4


def with_facts(records: Sequence[Record], folder: Path) -> list[Record]:
    lines = factwire("extract", write_records(folder / "some.jsonl", records), "--home", folder).splitlines()
    pairs = zip(records, map(json.loads, lines), strict=True)
    return [record for record, found in pairs if any(fact["accepted"] for fact in found["facts"])]


def main(argv: Sequence[str] | None = None) -> None:
    arguments = options(__doc__).parse_args(argv)
    news = read_records(arguments.data / "news" / "unlabelled.jsonl.xz")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # This also fills the caches, as any earlier use would have.
        late = with_facts(read_records(arguments.data / "news" / "train.jsonl")[:40], folder)[: LATE_ITEMS + 1]
        stock, batch = stock_speed(news[: 100 if arguments.quick else 500])
        start = min((cost("--help") for _ in range(5)), key=lambda spent: spent.seconds)
        rows: list[Row] = [
            ("`--help`", "", f"{start.seconds:.2f}", f"{start.cpu:.2f}", "", "", ""),
            (f"stock `nlp.pipe`, batches of {batch}, one core", "", "", "", "", f"{stock:,.0f}", "loading not counted"),
        ]
        for records in (late[:1], news[:500]) if arguments.quick else (late[:1], news[:500], news):
            rows += measure(records, late[1:], stock, folder / str(len(records)))
    print_table(("interface", "articles", "seconds", "CPU seconds", "peak MB", "words a second", "beside"), rows)


if __name__ == "__main__":
    main()
