"""/healthz, /metrics and /api/status."""

from collections.abc import Iterator
from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from daemon.jobs.service import Service
from daemon.jobs.status import status
from store.records import Written

DELAY_BUCKETS = (5, 15, 60, 300, 900, 3_600, 4 * 3_600, 86_400)


def monitoring_router(service: Service) -> APIRouter:
    router, registry = APIRouter(), CollectorRegistry()
    registry.register(_Figures(service))
    ProcessCollector(registry=registry)
    delay = Histogram(
        "factwire_fact_delay_seconds", "From publication to fact", buckets=DELAY_BUCKETS, registry=registry
    )

    def observe(written: Written) -> None:
        for seconds in written.delays:
            delay.observe(seconds)

    service.queue.listeners.append(observe)

    @router.api_route("/healthz", methods=["GET", "HEAD"])
    def healthz(request: Request) -> Response:
        """Anyone may learn the state, so that a probe needs no token. The details are for readers."""
        now = status(service)
        details = {
            "troubles": now.troubles,
            "dead_feeds": [feed.address for feed in now.feeds if feed.health == "dead"],
            "frozen_feeds": [feed.address for feed in now.feeds if feed.health == "frozen"],
            "queue": now.counts.pending,
            "set_aside": now.counts.set_aside,
            "median_delay_seconds": now.counts.median_delay,
            "retraining": now.retraining,
            "feeds": [asdict(feed) for feed in now.feeds],
        }
        body = {"status": now.state} | (details if request.state.may_read else {})
        return JSONResponse(body, 503 if now.state == "failing" else 200)

    @router.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @router.get("/api/status")
    def full_status() -> Response:
        return JSONResponse(asdict(status(service)))

    return router


class _Figures(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        now = status(self._service)
        for name, meaning, value in (
            ("articles", "Stored articles", now.counts.articles),
            ("queue_articles", "Articles that wait to be read", now.counts.pending),
            ("set_aside_articles", "Articles that kept failing", now.counts.set_aside),
            ("outdated_articles", "Articles read by other rules than those in force", now.outdated),
            ("entities", "Entities", now.counts.entities),
            ("facts", "Accepted facts, current or past", now.counts.facts),
            ("candidates", "Facts that wait for review", now.counts.candidates),
            ("failing_jobs", "Jobs whose last run failed", len(now.troubles)),
            ("last_retraining_timestamp_seconds", "When it finished", (now.retraining or {}).get("finished", 0)),
        ):
            yield GaugeMetricFamily(f"factwire_{name}", meaning, value)
        for kind, name, meaning, figure in (
            (GaugeMetricFamily, "dead", "1 after five failed polls in a row", lambda feed: feed.health == "dead"),
            (GaugeMetricFamily, "frozen", "1 if it has had no news for long", lambda feed: feed.health == "frozen"),
            (GaugeMetricFamily, "articles", "Its stored articles", lambda feed: feed.articles),
            (GaugeMetricFamily, "facts_per_100_articles", "Its yield", lambda feed: feed.facts_per_100),
            (GaugeMetricFamily, "refused_pages_ratio", "Of those asked for", lambda feed: feed.refused_share),
            (GaugeMetricFamily, "last_poll_timestamp_seconds", "Successful or not", lambda feed: feed.polled),
            (CounterMetricFamily, "polls", "Successful or not", lambda feed: feed.polls),
        ):
            family = kind(f"factwire_feed_{name}", meaning, labels=["feed"])
            for feed in now.feeds:
                if (reading := figure(feed)) is not None:  # type: ignore[no-untyped-call]
                    family.add_metric([feed.address], float(reading))
            yield family
