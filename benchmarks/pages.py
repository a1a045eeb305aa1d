"""How long the pages take to answer, with all of unlabelled.jsonl.xz ingested."""

import argparse
import lzma
import re
import shutil
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from html import unescape
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import httpx
import psutil

from benchmarks.harness import Daemon, factwire
from store.examples import EXAMPLES

WATCHED = "AAPL, MSFT, Google, Amazon, Boeing, Citigroup, Ford, Intel, Nokia, Pfizer, Tesla, Walmart, Nobody Ltd"
Ask = Callable[[], httpx.Response]


def pages(http: httpx.Client) -> Iterator[tuple[str, Ask]]:
    """Where there is a choice, the heaviest: the fullest watched entity, the largest group."""

    def links(address: str, pattern: str) -> list[Any]:
        return re.findall(pattern, unescape(http.get(address).text), re.DOTALL)

    in_facts = dict.fromkeys(links("/", r'<h2>.*?href="/entities/(.*?)"'))
    name = max(in_facts, key=lambda name: len(http.get(f"/entities/{name}").content))
    reported = links(f"/?entity={name}", r'href="(/facts/[^"]+)">(\d+) report')
    entity, fact = f"/entities/{name}", max(reported, key=lambda it: int(it[1]))[0]
    group = max(links("/rules", r'data-row="/rules/groups/(\w+)".*?"number">(\d+)'), key=lambda it: int(it[1]))[0]
    addresses = {
        "Facts": "/",
        "Facts, page 100": "/?page=100",
        "Facts, a search": "/?q=chief+executive",
        "Facts, a search that finds nothing": "/?q=zzzzq",
        "Facts, all filters": f"/?relation={group}&confidence=90&since=2008-01-01&until=2019-01-01&watched=1",
        "Facts, a search of the candidates": "/?show=candidates&q=zzzzq",
        "One fact": fact,
        "Entities": "/entities",
        "One entity": entity,
        "Watchlist": "/watchlist",
        "Review": "/review",
        "Articles": "/articles",
        "Articles, a search that finds nothing": "/articles?q=zzzzq",
        "Label an article": links(entity, r'data-row="(/articles/.*?)"')[0],
        "Rules": "/rules",
        "One group": f"/rules/groups/{group}",
        "Rule editor": f"/rules/editor?relation={group}",
        "Learning": "/learning",
        "SPARQL, the first example": "/query?" + urlencode({"query": EXAMPLES[0].query}),
        "Feeds": "/feeds",
    }
    for name, address in addresses.items():
        yield name, lambda address=address: http.get(address)

    text, keystrokes = links(addresses["Rule editor"], r"<textarea.*?>(.*)</textarea>")[0], count(1)

    def typed() -> dict[str, str]:
        """A rule that differs each time, as it does while someone types."""
        return {"text": f'{text}\n+2 ($sub, kb:{group}, $obj) :- $sub _{{0,{next(keystrokes)}}} "its" _? $obj ;'}

    def preview() -> httpx.Response:
        draft = typed()
        http.post("/rules/matches", data=draft).raise_for_status()
        return http.post("/rules/score", data=draft)

    def verdict() -> httpx.Response:
        candidate = links("/review", r'name="fact" value="(.*?)"')[0]
        done = http.post("/review/verdict", data={"fact": candidate, "accept": "true"}).raise_for_status()
        return http.post(done.json()["undo"])

    yield "Review, a verdict and its undoing", verdict
    yield "Preview: mistakes and first matches", lambda: http.post("/rules/matches", data=typed())
    yield "Preview: those and the score", preview


def measure(home: Path, repeats: int) -> None:
    # A home that other rules have read is measured as it is.
    with Daemon(home, env={"FACTWIRE_AUTO_REEXTRACT": "false", "FACTWIRE_AUTO_RETRAIN": "false"}) as daemon:
        process, counts = psutil.Process(daemon.process.pid), daemon.status()["counts"]
        daemon.http.post("/watchlist", data={"names": WATCHED}).raise_for_status()
        print(f"{counts['articles']:,} articles, {counts['facts']:,} facts, {counts['candidates']:,} candidates\n")
        print("| page | first, ms | median, ms | mean CPU, ms | KB |\n| --- | ---: | ---: | ---: | ---: |")
        for name, ask in pages(daemon.http):
            times, used = [], []
            for _ in range(1 + repeats):
                started = time.perf_counter()
                size = len(ask().raise_for_status().content)
                times.append(1000 * (time.perf_counter() - started))
                used.append(1000 * sum(process.cpu_times()[:2]))
            cpu = (used[-1] - used[0]) / repeats
            print(f"| {name} | {times[0]:.0f} | {statistics.median(times[1:]):.0f} | {cpu:.0f} | {size / 1000:.0f} |")
        print(f"\nThe daemon's main process then holds {process.memory_info().rss / 1e6:.0f} MB.")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--home", type=Path, help="a scratch home to keep and reuse; it gains labels and a watchlist")
    parser.add_argument("--quick", action="store_true", help="300 articles")
    options = parser.parse_args(argv)
    with TemporaryDirectory() as scratch:
        home = options.home or Path(scratch, "home")
        if not home.exists():
            news = Path(scratch, "news.jsonl")
            with lzma.open(options.data / "news" / "unlabelled.jsonl.xz") as lines:
                news.write_bytes(b"".join(islice(lines, 300 if options.quick else None)))
            factwire("ingest", news, "--home", home)
        shutil.copy(options.data / "news" / "train.jsonl", home / "training")  # for the editor to score on
        measure(home, 3 if options.quick else 7)


if __name__ == "__main__":
    main()
