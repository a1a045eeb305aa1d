"""Kill -9 at random moments of ingestion, polling, retraining and re-extraction, beside an undisturbed run."""

import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import (
    FACTWIRE,
    Record,
    Site,
    conditional,
    factwire,
    item_of,
    options,
    print_table,
    read_records,
    rss,
    write_records,
)
from daemon.home import Home
from daemon.jobs.handover import connect
from daemon.jobs.operations import export, query

TAUGHT = "hasCEO"
"""Labelled under a new name, so that there is something to learn and new versions go live."""
ARTICLES = "SELECT ?article ?title { ?article a schema:NewsArticle ; schema:headline ?title }"


@dataclass(frozen=True)
class Course:
    """How long an undisturbed command had the home open, and how often its files were seen to change."""

    seconds: float
    changes: int


def _files(home: Path) -> set[tuple[str, int]]:
    found = set()
    for folder, _, names in os.walk(home):
        for name in names:
            with suppress(FileNotFoundError):
                found.add((name, Path(folder, name).stat().st_mtime_ns))
    return found


def _watch(process: subprocess.Popen[bytes], home: Path) -> Iterator[Course]:
    """From the moment it has the home: a kill while Python starts would prove nothing."""
    while process.poll() is None:
        with suppress(FileNotFoundError):
            if f'"pid": {process.pid},' in (home / "run" / "holder.json").read_text():
                break
        time.sleep(0.01)
    began, files, changes = time.monotonic(), _files(home), 0
    while process.poll() is None:
        time.sleep(0.01)
        before, files = files, _files(home)
        changes += files != before
        yield Course(time.monotonic() - began, changes)


def run(command: Sequence[object], home: Path, kill_at: Course | None = None) -> Course | None:
    """The course of the command, or None if it was killed."""
    course = Course(0, 0)
    arguments = [*FACTWIRE, *map(str, command), "--home", str(home)]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        for course in _watch(process, home):
            if kill_at and course.seconds >= kill_at.seconds and course.changes >= kill_at.changes:
                process.kill()
                break
        errors = process.communicate()[1]  # ends only when its workers have gone too
    if process.returncode > 0:
        raise RuntimeError(f"{command[0]} failed: {errors.decode()}")
    return None if process.returncode else course


def disturb(attempts: Sequence[Sequence[object]], calm: Path, rough: Path, chance: random.Random) -> int:
    """Kill each attempt in the rough home, then let the last one finish in both. Returns the kills that landed."""
    course, landed = run(attempts[-1], calm), 0
    assert course
    for number, command in enumerate(attempts):
        # Writing takes little of the time, so the later kills come at a random change to the files.
        at_a_time = Course(chance.uniform(0, 0.7 * course.seconds), 0)
        at_a_write = Course(0, chance.randint(1, max(course.changes * 3 // 4, 1)))
        landed += not run(command, rough, at_a_time if number < len(attempts) // 2 else at_a_write)
    run(attempts[-1], rough)
    return landed


def contents(home: Path) -> dict[str, list[str]]:
    table = home.with_suffix(".csv")
    with connect(Home(home)) as call:
        articles = call(query, ARTICLES, "text/csv")[1].decode()
        call(export, table, "csv")
    labels = (line for file in home.glob("training/*.jsonl") for line in file.read_text().splitlines())
    return {
        "articles": sorted(articles.splitlines()[1:]),
        "labelled articles": sorted(labels),
        "verdicts": sorted(file.name.partition("-")[2] for file in home.glob("training/review/*.jsonl")),
        "facts": sorted(table.read_text().splitlines()[1:]),
    }


def _renamed(record: Record) -> Record:
    facts = [fact | {"relation": "isRunBy"} for fact in record["facts"] if fact["relation"] == TAUGHT]
    return {**record, "facts": facts}


def _reject_a_fact(homes: Sequence[Path]) -> None:
    first = 'SELECT ?f { ?f kb:status "current" } ORDER BY ?f LIMIT 1'
    for fact in factwire("query", first, "--format", "csv", "--home", homes[0]).split()[1:]:
        for home in homes:
            factwire("verdict", "reject", fact, "--home", home)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = options(__doc__).parse_args(argv)
    (wanted, tries), chance, landed = (6, 3) if arguments.quick else (50, 9), random.Random(0), Counter[str]()
    news = read_records(arguments.data / "news" / "unlabelled.jsonl.xz")
    labelled = [r for r in map(_renamed, read_records(arguments.data / "news" / "train.jsonl")) if r["facts"]]

    def some() -> list[Record]:
        return [news.pop() for _ in range(3)]

    with TemporaryDirectory() as scratch, Site() as site:
        folder = Path(scratch)
        homes = calm, rough = folder / "calm", folder / "rough"
        while landed.total() < wanted:
            # Each attempt brings new articles beside those of the last, so that there is always work to cut short.
            files = [write_records(folder / f"{len(news)}.jsonl", some()) for _ in range(tries)]
            feeds = [site.serve(f"/{len(news)}", conditional(rss(map(item_of, some())))) for _ in range(tries)]
            lesson = [labelled.pop() for _ in range(10)]
            for home in homes:
                write_records(home / "training" / f"{len(labelled)}.jsonl", lesson)
            polling = ["serve", "--once", "--no-fetch"]
            for attempts in (
                [["ingest", *files[: n + 1]] for n in range(tries)],
                [["retrain", "--relation", "isRunBy"]] * (tries * 2 // 3),
                [["reextract"]] * tries,
                [[*polling, *(f"--feed={feed}" for feed in feeds[: n + 1])] for n in range(tries)],
            ):
                landed[str(attempts[0][0])] += disturb(attempts, calm, rough, chance)
                print(dict(landed), file=sys.stderr)
            _reject_a_fact(homes)
        expected, found = contents(calm), contents(rough)
        versions = [len(list(home.glob("rules/[0-9]*"))) for home in homes]
    print(f"{landed.total()} kills: {dict(landed)}. Versions of the rules: {versions[0]} and {versions[1]}.\n")
    rows = [(kind, len(rows), len(found[kind]), len(set(rows) ^ set(found[kind]))) for kind, rows in expected.items()]
    print_table(("", "undisturbed", "after the kills", "differences"), rows)
    if expected != found:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
