"""A daemon on 200 loopback feeds, a tenth of them faulty, under queries and with a retraining."""

import gzip
import json
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from email.utils import formatdate
from itertools import cycle, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import (
    Daemon,
    Handler,
    Reply,
    Site,
    conditional,
    item_of,
    options,
    print_table,
    read_records,
    rss,
    write_records,
)
from store.examples import EXAMPLES

FEEDS, FAULTY, HOSTS = 200, 20, 6
EVERY, GRACE = 30, 5
"""A poll is missed if it comes more than GRACE seconds late."""
ITEMS_IN_A_FEED = 5
FAULTS: tuple[Callable[[Handler], None], ...] = (
    lambda request: time.sleep(60),
    lambda request: request.connection.close(),
    Reply(status=500),
    Reply(status=403),
    Reply(status=429, headers={"Retry-After": "120"}),
    Reply(status=302, headers={"Location": "/feed"}),
    Reply("<html><body>Are you a robot?</body></html>"),
    Reply("<rss><channel>", headers={"Content-Length": "9999"}),
    Reply(gzip.compress(b" " * 50_000_000), headers={"Content-Encoding": "gzip"}),
    Reply(b""),
)


def megabytes(process: psutil.Process) -> tuple[float, float]:
    """Resident in the daemon, and in it with all its workers."""
    own = total = process.memory_info().rss
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_info().rss
    return own / 2**20, total / 2**20


def missed_polls(sites: Sequence[Site], end: float) -> tuple[int, int, float]:
    times = defaultdict(list)
    for site in sites:
        for visit in site.visits:
            times[visit.path].append(visit.time)
    gaps = [later - earlier for moments in times.values() for earlier, later in pairwise([*moments, end])]
    return sum(gap > EVERY + GRACE for gap in gaps) + FEEDS - FAULTY - len(times), len(gaps), max(gaps)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = options(__doc__).parse_args(argv)
    seconds, chance = 90 if arguments.quick else 1_200, random.Random(0)
    news = iter({r["text"]: r for r in read_records(arguments.data / "news" / "unlabelled.jsonl.xz")}.values())
    lesson = read_records(arguments.data / "news" / "train.jsonl")[:25]
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory())) / "home"
        sites = [stack.enter_context(Site()) for _ in range(HOSTS)]
        feeds = [(sites[n % HOSTS], f"/{n}", list[dict[str, object]]()) for n in range(FEEDS - FAULTY)]
        urls = [site.serve(path, conditional(rss([]))) for site, path, _ in feeds]
        urls += [stack.enter_context(Site()).serve("/feed", FAULTS[n % len(FAULTS)]) for n in range(FAULTY)]
        settings = {"FACTWIRE_FEEDS": json.dumps(urls), "FACTWIRE_RETRAIN_SCHEDULE": "* * * * *"}
        daemon = stack.enter_context(Daemon(home, "--no-fetch", "--poll-every", f"{EVERY}s", env=settings))
        process, questions = psutil.Process(daemon.process.pid), cycle(EXAMPLES)
        published, answers, memory, began = set(), [], [], time.monotonic()
        for second in range(seconds + EVERY + 2 * GRACE):
            time.sleep(max(0, began + second - time.monotonic()))
            if second < seconds and second % 2 == 0:
                site, path, items = chance.choice(feeds)
                items.insert(0, item_of(next(news)) | {"pubDate": formatdate()})
                site.serve(path, conditional(rss(items[:ITEMS_IN_A_FEED])))
                published.add(items[0]["link"])
            if second == seconds // 3:
                write_records(home / "training" / "lesson.jsonl", lesson)
            answer = daemon.http.get("/sparql", params={"query": next(questions).query})
            answers.append(answer if second % 15 else daemon.http.get("/metrics"))
            memory.append(megabytes(process))
        missed, polls, longest = missed_polls(sites, time.time())
        stored = {row["url"] for row in daemon.select("SELECT ?url { ?article schema:url ?url }")}
        status, cpu = daemon.status(), process.cpu_times()
        errors = [line for line in daemon.logs() if line["level"] == "error"]
    size = len(memory) // 5
    fifths = [list(zip(*memory[start : start + size], strict=True)) for start in range(0, 5 * size, size)]
    rows = [
        ("minutes", f"{seconds / 60:g}"),
        ("items published, and lost", f"{len(published)}, {len(published - stored)}"),
        ("polls of sound feeds, and missed", f"{polls}, {missed}"),
        (f"longest gap between polls due every {EVERY} s", f"{longest:.1f} s"),
        ("feeds shown as failing or dead", sum(feed["health"] in ("failing", "dead") for feed in status["feeds"])),
        ("queries, and failed", f"{len(answers)}, {sum(answer.is_error for answer in answers)}"),
        ("retraining", (status["retraining"] or {}).get("outcome", "none finished")),
        ("errors logged", errors or 0),
        ("median MB in each fifth: the daemon", ", ".join(f"{statistics.median(f[0]):.0f}" for f in fifths)),
        ("the same, with its workers", ", ".join(f"{statistics.median(f[1]):.0f}" for f in fifths)),
        ("CPU seconds of the daemon itself", f"{cpu.user + cpu.system:.0f}"),
    ]
    print_table(("measure", "result"), rows)


if __name__ == "__main__":
    main()
