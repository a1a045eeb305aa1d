"""A publisher on loopback and a real daemon, for benchmarks and tests alike."""

import json
import lzma
import os
import random
import sqlite3
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import httpx

T = TypeVar("T")
FACTWIRE = (sys.executable, "-m", "daemon")
Record = Mapping[str, Any]
Handler = BaseHTTPRequestHandler


def options(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds news/")
    parser.add_argument("--quick", action="store_true")
    return parser


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")


def read_records(file: Path) -> list[Record]:
    """Shuffled, so that any stretch is a fair sample."""
    with (lzma.open if file.suffix == ".xz" else open)(file, "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    random.Random(0).shuffle(records)
    return records


def write_records(file: Path, records: Iterable[Record]) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return file


def rss(items: Iterable[Mapping[str, object]]) -> str:
    """Each item maps its elements (title, description, link, guid, pubDate) to their text."""
    elements = ("".join(f"<{name}>{escape(str(text))}</{name}>" for name, text in item.items()) for item in items)
    body = "".join(f"<item>{inner}</item>" for inner in elements)
    return f'<rss version="2.0"><channel><title>Wire</title>{body}</channel></rss>'


def item_of(record: Record, site: str = "https://news.example") -> dict[str, object]:
    """An article from JSON Lines, as a feed would carry it."""
    title, _, body = record["text"].partition("\n\n")
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in body.splitlines())
    dated = {"pubDate": record["published"]} if record.get("published") else {}
    return {"title": title, "description": paragraphs, "link": f"{site}/story/{record['id']}"} | dated


@dataclass(frozen=True)
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, request: Handler) -> None:
        body = self.body.encode() if isinstance(self.body, str) else self.body
        request.send_response(self.status)
        for name, value in {"Content-Length": str(len(body)), **self.headers}.items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(body)


def conditional(document: str) -> Callable[[Handler], None]:
    """With an ETag, so that whoever has seen it once never sees it again."""
    etag = f'"{hash(document):x}"'
    return lambda request: (
        Reply(status=304) if request.headers["If-None-Match"] == etag else Reply(document, headers={"ETag": etag})
    )(request)


class Visit(NamedTuple):
    path: str
    headers: Mapping[str, str]
    time: float


class Site:
    """Answers each path from `pages`, with a text or a function of the request, and notes every visit."""

    def __init__(self, host: str = "127.0.0.1") -> None:
        self.pages: dict[str, str | Callable[[Handler], None]] = {}
        self.visits: list[Visit] = []
        site = self

        class Answer(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                site.visits.append(Visit(self.path, {k.lower(): v for k, v in self.headers.items()}, time.time()))
                page = site.pages.get(self.path.partition("?")[0], Reply(status=404))
                with suppress(ConnectionError):  # the client has had enough
                    (Reply(page) if isinstance(page, str) else page)(self)

            def log_message(self, *_: object) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        self._server = Server((host, 0), Answer)
        self.url = f"http://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def serve(self, path: str, page: str | Callable[[Handler], None]) -> str:
        self.pages[path] = page
        return self.url + path

    @property
    def paths(self) -> list[str]:
        return [visit.path for visit in self.visits]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


def eventually(probe: Callable[[], T], seconds: float = 120, pause: float = 0.1) -> T:
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still {value!r} after {seconds} s")
        time.sleep(pause)
    return value


def factwire(*arguments: object) -> str:
    """Run a command that must succeed, and return what it printed."""
    done = subprocess.run([*FACTWIRE, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"factwire {arguments[0]} ended with status {done.returncode}: {done.stderr}")
    return done.stdout


def facts_in(home: Path) -> list[str]:
    """The accepted facts, each with its status, confidence, dates and best sentence."""
    return sorted(factwire("export", "--format", "csv", "--home", home).splitlines()[1:])


def queue_of(home: Path) -> tuple[int, int]:
    """How many articles are stored, and how many of them wait. It disturbs no command that holds the home."""
    with suppress(sqlite3.OperationalError):  # not made yet
        with closing(sqlite3.connect(f"{home.as_uri()}/store/articles.db?mode=ro", uri=True)) as db:
            stored, waiting = db.execute("SELECT max(number), (SELECT count(*) FROM queue) FROM articles").fetchone()
        return stored or 0, waiting
    return 0, 0


class Daemon:
    """`factwire serve` on a free port. It is never left to poll the default feeds."""

    def __init__(self, home: Path, *options: str, env: Mapping[str, str] | None = None) -> None:
        self.home, self._log = home, home.with_name(f"{home.name}.log")
        settings = home / "factwire.toml"
        listed = settings.exists() and "feeds" in settings.read_text()
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*FACTWIRE, "serve", "--home", str(home), "--port", "0", *options],
                env={**os.environ, **({} if listed else {"FACTWIRE_FEEDS": "[]"}), **(env or {})},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert self.process.stdout
        with self.process.stdout as out:
            greeting = out.readline()
        if not greeting:
            raise RuntimeError(f"the daemon ended with status {self.process.wait()}: {self._log.read_text()}")
        self.link = greeting.split()[-1]
        self.url, self.token = self.link.split("/?token=")
        self.http = httpx.Client(base_url=self.url, headers={"Authorization": f"Bearer {self.token}"}, timeout=120)

    def select(self, sparql: str) -> list[dict[str, str]]:
        rows = self.http.post("/sparql", data={"query": sparql}).raise_for_status().json()["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in rows]

    def status(self) -> Any:
        return self.http.get("/api/status").raise_for_status().json()

    def logs(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    def stop(self) -> int:
        self.http.close()
        self.process.terminate()
        return self.process.wait(60)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
