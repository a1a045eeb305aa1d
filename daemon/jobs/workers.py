"""One executor interface over this process, a pool of processes and a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar, cast

from ontology.errors import InputError

T = TypeVar("T")
R = TypeVar("R")
WORTH_A_POOL = 200
"""With fewer articles, starting the workers takes longer than they save."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def use_one_thread() -> None:
    """Our matrices are small, so BLAS threads only fight each other and the other workers."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)


def result_of(future: Future[R]) -> R:
    try:
        return future.result()
    except CancelledError:  # as Dask does to every call when its scheduler goes
        raise InputError("the cluster has gone away. Nothing is lost: run the command again.") from None


class Workers(Executor):
    """Runs each call at once, in this process. Subclasses send it elsewhere."""

    size = 1
    window = 1
    """How many calls in flight keep every worker busy."""
    deaths: tuple[type[Exception], ...] = (BrokenExecutor,)
    """What a future raises when its worker died."""

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        future: Future[R] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 - the future carries it
            future.set_exception(error)
        return future

    def kill(self) -> None:
        """Stop whatever is running. Later calls still work."""

    def stream(self, fn: Callable[[T], R], inputs: Iterable[T]) -> Iterator[tuple[T, R]]:
        """Like `map`, but it takes only as much of `inputs` as it is about to need."""
        flying: deque[tuple[T, Future[R]]] = deque()
        try:
            for item in inputs:
                flying.append((item, self.submit(fn, item)))
                while flying and (len(flying) >= self.window or flying[0][1].done()):
                    done, future = flying.popleft()
                    yield done, result_of(future)
            for done, future in flying:
                yield done, result_of(future)
        except self.deaths as error:
            raise InputError("a worker process died, most likely for lack of memory: try fewer --jobs") from error


class Pool(Workers):
    """Local processes, replaced when one dies."""

    def __init__(self, size: int) -> None:
        self.size, self.window = size, 2 * size
        self._lock = threading.Lock()
        self._executor = self._start()

    def _start(self) -> ProcessPoolExecutor:
        # A fork would hang on the store's threads.
        return ProcessPoolExecutor(self.size, multiprocessing.get_context("spawn"), initializer=_become_worker)

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        with self._lock:
            try:
                return self._executor.submit(fn, *args, **kwargs)
            except BrokenExecutor:
                self._executor = self._start()
                return self._executor.submit(fn, *args, **kwargs)

    def kill(self) -> None:
        with self._lock:
            for process in list((self._executor._processes or {}).values()):  # kill_workers() needs Python 3.14
                process.kill()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait, cancel_futures=cancel_futures)


def _become_worker() -> None:
    use_one_thread()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class Cluster(Workers):
    """Dask's workers. Its scheduler gives a dead worker's calls to another."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError as error:
            raise InputError("--cluster needs Dask: install factwire[cluster]") from error
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs the tracebacks of what we put in words
        try:
            self._client = cast(Any, Client)(address, timeout=10, set_as_default=False)  # which has no annotations
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: expected one such as tcp://host:8786") from error
        try:
            self._client.wait_for_workers(1, timeout=30)
        except TimeoutError as error:
            self._client.close()
            raise InputError(f"the scheduler at {address} has no workers: start one with `dask worker`") from error
        self._executor: Executor = self._client.get_executor(pure=False)
        self.size = sum(self._client.nthreads().values())
        self.window, self.deaths = 2 * self.size, (KilledWorker,)

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        return self._executor.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


@contextmanager
def workers(jobs: int | None, cluster: str | None = None, *, isolated: bool = False) -> Iterator[Workers]:
    """`jobs` None is one a core. One job runs in this process, unless it is to be `isolated`."""
    size = jobs or cores()
    executor = Cluster(cluster) if cluster else Pool(size) if size > 1 or isolated else Workers()
    try:
        yield executor
    finally:
        executor.kill()
        executor.shutdown(cancel_futures=True)
