"""The daemon itself: the jobs and the web on one event loop, until a signal ends them."""

import asyncio
import logging
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager

import structlog

from daemon.jobs import operations
from daemon.jobs.poller import Poller, fetcher_for
from daemon.jobs.schedule import catch_up, keep_current, keep_reading, note_feeds, schedule
from daemon.jobs.service import Service
from daemon.jobs.workers import workers
from feeds.polling import FeedState
from ontology.errors import InputError

log = structlog.get_logger()
THREADS = 12


def run_once(service: Service) -> None:
    """Poll every feed, and work off the queue."""

    async def poll() -> tuple[Poller, dict[str, tuple[FeedState, int]]]:
        async with aclosing(Poller(service, fetcher_for(service.settings))) as poller:
            return poller, await poller.poll_once()

    note_feeds(service)
    since = operations.totals(service)
    poller, results = asyncio.run(poll())
    for _ in operations.work_off(service, since, service.settings.jobs, None):
        pass
    catch_up(service)
    for address, (state, added) in results.items():
        poller.report(address, state, added)
    if results and all(state.failures for state, _ in results.values()):
        raise InputError("no feed could be read: the lines above say why")


@contextmanager
def listening(service: Service) -> Iterator[socket.socket]:
    host, port = service.settings.host, service.settings.port
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(f"cannot listen on {host} port {port}: {cause}. Choose another --port or --host.") from error
    # Connections inherit this. Without it a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    service.url = (service.settings.public_url or f"http://{shown}:{listener.getsockname()[1]}").rstrip("/")
    with listener:
        yield listener


def run(service: Service, listener: socket.socket, ready: Callable[[], None]) -> None:
    note_feeds(service)
    with workers(service.settings.jobs, isolated=True) as service.workers:
        threads = [
            threading.Thread(target=keep_reading, args=[service, service.workers]),
            threading.Thread(target=keep_current, args=[service]),
        ]
        for thread in threads:
            thread.start()
        try:
            asyncio.run(_serve(service, listener, ready))
        finally:
            _stop(service)
            for thread in threads:
                thread.join()
    log.info("stopped")


def _stop(service: Service) -> None:
    """What the workers hold is still pending in the store, so nothing is gained by waiting for them."""
    service.stopping.set()
    service.queue.wake()
    if service.workers:
        service.workers.kill()


async def _serve(service: Service, listener: socket.socket, ready: Callable[[], None]) -> None:
    import uvicorn

    from daemon.web.app import create_app

    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(THREADS))
    # No access log: the sign-in link holds the token.
    config = uvicorn.Config(
        create_app(service),
        log_config=None,
        access_log=False,
        lifespan="off",
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    # uvicorn takes these over, and when it has stopped raises the signal again for the handler that it found.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)  # a job that overruns its interval is no news
    async with aclosing(Poller(service, fetcher_for(service.settings))) as poller:
        scheduler = schedule(service, poller)
        scheduler.start()
        log.info("serving", url=service.url, home=str(service.home.root), feeds=len(service.feeds))
        try:
            ready()
            await server.serve([listener])
        finally:
            _stop(service)
            logging.getLogger("apscheduler").setLevel(logging.CRITICAL)  # it reports each job that it cancels
            scheduler.shutdown(wait=False)
            await asyncio.sleep(0)
