"""A publisher of invented news, on loopback."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, parsedate_to_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SAMPLE = Path(__file__).with_name("sample.xml")
DATE = re.compile("(?<=<pubDate>)[^<]+")
WEEK = timedelta(weeks=1)
QUERY = """\
SELECT ?subject ?relation ?object WHERE {
  ?fact rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o .
  ?s ?p ?o ; rdfs:label ?subject .
  OPTIONAL { ?o rdfs:label ?name }
  OPTIONAL { ?o schema:value ?value ; schema:currency ?currency }
  BIND (STRAFTER(STR(?p), "#") AS ?relation)
  BIND (COALESCE(CONCAT(STR(?value), " ", ?currency), ?name) AS ?object)
} ORDER BY ?subject ?relation ?object"""


def sample_feed(now: datetime) -> str:
    """Brought up to date, or its prices and bids would be stale. Whole weeks keep each story on its weekday."""
    text = SAMPLE.read_text(encoding="utf-8")
    shift = (now - max(map(parsedate_to_datetime, DATE.findall(text)))) // WEEK * WEEK
    return DATE.sub(lambda date: format_datetime(parsedate_to_datetime(date[0]) + shift), text)


@contextmanager
def publishing() -> Iterator[str]:
    """Gives the address of the feed."""
    body = sample_feed(datetime.now(UTC)).encode()

    class Publisher(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/sample.xml"
        finally:
            server.shutdown()
