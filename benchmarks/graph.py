"""What the store itself costs, with extraction taken out, and whether the order of articles changes the graph."""

import argparse
import gc
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from daemon.jobs.reading import BATCH
from daemon.jobs.workers import batched
from feeds.article import Article
from feeds.files import read_file
from hiel.extractor import Extractor
from hiel.ruleset import SHIPPED_RULES, load_rules
from ontology.model import Ontology, load_ontology
from ontology.records import Reading, Source
from store.records import FactFilter
from store.store import Store

Readings = dict[str, Reading]
"""By the article's text."""


def articles_in(*files: Path, limit: int | None) -> list[Article]:
    return list(islice((item for file in files for item in read_file(file) if isinstance(item, Article)), limit))


def read_all(articles: Sequence[Article], extractor: Extractor) -> Readings:
    readings: Readings = {}
    for batch in batched(articles, BATCH):
        read = extractor.read([Source(article.text, article.tags) for article in batch])
        readings.update(zip((article.text for article in batch), read, strict=True))
    gc.freeze()  # or the collector's visits to them would be charged to the store
    return readings


def fill(store: Store, articles: Sequence[Article], readings: Readings) -> list[float]:
    """For each article, its share of the CPU milliseconds of its batch."""
    store.archive.add(articles)
    costs: list[float] = []
    start = time.process_time()
    while batch := store.archive.pending(BATCH):
        store.write(batch, [readings[queued.article.text] for queued in batch], "1")
        start, began = time.process_time(), start
        costs += [(start - began) * 1000 / len(batch)] * len(batch)
    return costs


def rebuild(store: Store, readings: Readings) -> float:
    start = time.process_time()
    with store.reextraction() as new:
        for batch in new.batches():
            new.write(batch, [readings[queued.article.text] for queued in batch], "2")
    return (time.process_time() - start) * 1000 / new.total


def reads(store: Store) -> dict[str, Callable[[], object]]:
    read = store.read
    commonest = read.entities("", 30)
    store.archive.set_watchlist(entity.label for entity in commonest)
    company = next(entity for entity in commonest if store.ontology.is_a(entity.kind, "ListedCompany"))
    fact = read.facts(FactFilter(entities=(company.id,)))[0]
    return {
        "latest facts": read.facts,
        "latest facts, watchlist first": lambda: read.facts(watched_first=True),
        "facts of a relation": lambda: read.facts(FactFilter(relations=(fact.relation,))),
        "facts of a class": lambda: read.facts(FactFilter(kind="Institution")),
        "search in facts": lambda: read.facts(FactFilter(search="solar")),
        "search in facts, no match": lambda: read.facts(FactFilter(search="zzzz")),
        "candidates for review": read.candidates,
        "profile of the commonest company": lambda: read.profile(company.id),
        "profile of the commonest entity": lambda: read.profile(commonest[0].id),
        "search in entities": lambda: read.entities("a"),
        "an article with its facts": lambda: read.story(fact.evidence[0].article.id),
        "search in headlines": lambda: read.headlines("zzzz"),
        "stored articles with a word": lambda: store.archive.latest(200, ["zzzz"]),
        "coverage of the watchlist": read.coverage,
        "counts": read.counts,
        "a verdict and its undoing": lambda: store.undo(store.judge(fact.id, accept=False)),
    }


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def differences(folder: Path, ontology: Ontology, articles: Sequence[Article], readings: Readings) -> tuple[int, int]:
    """How many triples differ between two orders of arrival, and how many there are."""
    graphs = []
    for number, order in enumerate((articles, random.Random(0).sample(articles, len(articles)))):
        with Store(folder / f"order-{number}", ontology) as store:
            fill(store, order, readings)
            answer = store.query("CONSTRUCT WHERE { ?s ?p ?o }", "application/n-triples")
            graphs.append(set(answer.body.splitlines()))
    return len(graphs[0] ^ graphs[1]), len(graphs[0])


def report(home: Path, ontology: Ontology, articles: Sequence[Article], readings: Readings) -> None:
    with Store(home, ontology) as store:
        costs = fill(store, articles, readings)
        part = min(1000, len(costs) // 3)
        for name, some in (("all", costs), (f"first {part}", costs[:part]), (f"last {part}", costs[-part:])):
            print(f"| write, {name} of {len(costs):,} articles | {statistics.mean(some):.2f} CPU ms an article |")
        disk = sum(file.stat().st_size for file in home.rglob("*") if file.is_file())
        print(f"| disk | {disk / len(costs) / 1024:.0f} KB an article |")
        for name, work in reads(store).items():
            print(f"| {name} | {milliseconds(work):.1f} ms |")
        print(f"| rebuild | {rebuild(store, readings):.2f} CPU ms an article |")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--quick", action="store_true", help="300 articles instead of all")
    options = parser.parse_args(argv)
    news, limit, ontology = options.data / "news", 300 if options.quick else None, load_ontology()
    extractor = Extractor(ontology, load_rules(SHIPPED_RULES, ontology))
    print("| the store alone | result |\n| --- | ---: |")
    with tempfile.TemporaryDirectory() as temporary:
        articles = articles_in(news / "train.jsonl", news / "extra.jsonl", limit=limit)
        different, triples = differences(Path(temporary), ontology, articles, read_all(articles, extractor))
        print(f"| triples that differ between two orders of {len(articles):,} articles | {different} of {triples:,} |")
        articles = articles_in(news / "unlabelled.jsonl.xz", limit=limit)
        report(Path(temporary) / "home", ontology, articles, read_all(articles, extractor))


if __name__ == "__main__":
    main()
