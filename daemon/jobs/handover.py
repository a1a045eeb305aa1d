"""One process holds a home, and any other hands its work to that one over a Unix socket."""

import inspect
import json
import os
import pickle
import secrets
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from multiprocessing.context import AuthenticationError
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

from filelock import BaseFileLock, FileLock, Timeout

from daemon.errors import describe
from daemon.home import Home, write_private
from ontology.errors import InputError

if TYPE_CHECKING:
    from daemon.jobs.service import Service
    from daemon.settings import Settings

P = ParamSpec("P")
R = TypeVar("R")
LONGEST_SOCKET_PATH = 100
PATIENCE = 120
"""Seconds to wait for a holder that is still opening or closing its store."""
GONE = (OSError, EOFError, AuthenticationError)


class Call(Protocol):
    def __call__(self, work: Callable[Concatenate["Service", P], R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Run `work` where the service is. A generator must be used up before the next call."""


@contextmanager
def connect(home: Home) -> Iterator[Call]:
    home.create()
    deadline = time.monotonic() + PATIENCE
    while (lock := _try_lock(home)) is None:
        with ExitStack() as stack:
            try:
                line = stack.enter_context(_dial(home))
            except GONE:
                if time.monotonic() > deadline:
                    raise InputError(f"another process holds {home.root} and does not answer: stop it") from None
                time.sleep(0.05)
                continue
            yield partial(_call, line)
            return
    from daemon.settings import load_settings

    with _holding(home, lock, lambda: load_settings(home), daemon=False) as service:
        yield partial(_call_here, service)


@contextmanager
def hold(home: Home, settings: "Settings") -> Iterator["Service"]:
    """Open the home as its daemon, once any command that has it is done."""
    import structlog

    home.create()
    said = False
    while (lock := _try_lock(home)) is None:
        if (holder := _holder(home)).get("daemon"):
            raise InputError(
                f"factwire is already serving {home.root} (process {holder['pid']}). "
                "Stop it first, or give this one another --home."
            )
        if holder and not said:
            structlog.get_logger().info("waiting for another command to finish with the home", process=holder["pid"])
            said = True
        time.sleep(0.2)
    with _holding(home, lock, lambda: settings, daemon=True) as service:
        yield service


def _try_lock(home: Home) -> BaseFileLock | None:
    lock = FileLock(home.run / "lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _holder(home: Home) -> dict[str, Any]:
    try:
        holder: dict[str, Any] = json.loads((home.run / "holder.json").read_text())
    except (FileNotFoundError, ValueError):
        return {}
    return holder


@contextmanager
def _holding(home: Home, lock: BaseFileLock, settings: Callable[[], "Settings"], daemon: bool) -> Iterator["Service"]:
    with ExitStack() as stack:
        stack.callback(lock.release)
        card, address, key = home.run / "holder.json", home.run / "socket", secrets.token_hex()
        if len(bytes(address)) > LONGEST_SOCKET_PATH:
            address = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="factwire-"))) / "socket"
        address.unlink(missing_ok=True)
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(address))
        listener.listen()
        write_private(card, json.dumps({"pid": os.getpid(), "daemon": daemon, "address": str(address), "key": key}))
        stack.callback(card.unlink, missing_ok=True)
        stack.callback(address.unlink, missing_ok=True)

        from daemon.jobs.service import Service
        from daemon.logs import configure_logs

        chosen = settings()
        configure_logs(chosen.log_level if daemon else "warning")
        service = stack.enter_context(closing(Service(home, chosen)))
        desk = _Desk(service, listener, key.encode())
        patient = False
        try:
            yield service
            patient = not daemon
        finally:
            desk.close(patient)


class _Desk:
    """Serves each guest on a thread of its own."""

    def __init__(self, service: "Service", listener: socket.socket, key: bytes) -> None:
        self._service, self._listener, self._key = service, listener, key
        self._guests: dict[threading.Thread, socket.socket] = {}
        self._open = True
        self._porter = threading.Thread(target=self._admit, daemon=True)
        self._porter.start()

    def close(self, patient: bool) -> None:
        """A command that is done lets its guests finish. Otherwise they are cut off."""
        self._open = False
        with socket.socket(socket.AF_UNIX) as knock, suppress(OSError):
            knock.connect(self._listener.getsockname())
            self._porter.join()
        self._listener.close()
        if not patient:
            self._service.stopping.set()
        for thread, guest in list(self._guests.items()):
            if not patient:
                with suppress(OSError):
                    guest.shutdown(socket.SHUT_RDWR)
            thread.join(None if patient else 10)

    def _admit(self) -> None:
        while True:
            guest, _ = self._listener.accept()
            if not self._open:
                guest.close()
                return
            thread = threading.Thread(target=self._serve, args=[guest], daemon=True)
            self._guests[thread] = guest
            thread.start()

    def _serve(self, guest: socket.socket) -> None:
        with guest, Connection(os.dup(guest.fileno())) as line, suppress(*GONE):
            deliver_challenge(line, self._key)
            answer_challenge(line, self._key)
            while True:
                with closing(self._answers(line.recv_bytes())) as answers:
                    for answer in answers:
                        line.send(answer)
        del self._guests[threading.current_thread()]

    def _answers(self, request: bytes) -> Any:
        try:
            work, args, kwargs = pickle.loads(request)
            result = work(self._service, *args, **kwargs)
            if not inspect.isgenerator(result):
                yield "result", result
                return
            with closing(result):
                yield "stream", None
                for item in result:
                    yield "item", item
            yield "end", None
        except (InputError, OSError) as error:
            yield "error", describe(error)
        except Exception as error:  # noqa: BLE001 - a guest must not bring down the holder
            sys.excepthook(type(error), error, error.__traceback__)
            yield "error", f"the process that holds the home failed ({error!r}). After an upgrade, restart it."


@contextmanager
def _dial(home: Home) -> Iterator[Connection]:
    holder = _holder(home)
    if not holder:
        raise EOFError
    with socket.socket(socket.AF_UNIX) as plug:
        plug.connect(holder["address"])
        line = Connection(plug.detach())
    with line:
        if not line.poll(PATIENCE):
            raise EOFError
        answer_challenge(line, holder["key"].encode())
        deliver_challenge(line, holder["key"].encode())
        yield line


def _call_here(service: "Service", work: Callable[..., Any], /, *args: object, **kwargs: object) -> Any:
    return work(service, *args, **kwargs)


def _call(line: Connection, work: Callable[..., Any], /, *args: object, **kwargs: object) -> Any:
    with suppress(*GONE):  # if the holder has gone, receiving says so
        line.send((work, args, kwargs))
    kind, result = _receive(line)
    return result if kind == "result" else (item for _, item in iter(lambda: _receive(line), ("end", None)))


def _receive(line: Connection) -> tuple[str, Any]:
    try:
        kind, value = line.recv()
    except GONE:
        raise InputError(
            "the process that held the home has stopped. Nothing is lost: run the command again."
        ) from None
    if kind == "error":
        raise InputError(value)
    return kind, value
