"""SQLite with one writer and many readers, and the values that go in its columns."""

import json
import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ontology.errors import InputError

UNDATED = -(10**12)
"""The time of an article without a date. It sorts before every real one."""
DAY = 86_400
ANY_OF = "(SELECT value FROM json_each(?))"
"""With `listing`, the right side of an IN of any length."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class StorageError(InputError):
    """The disk refused."""


def seconds(moment: datetime | None) -> int:
    return UNDATED if moment is None else int(moment.timestamp())


def moment(time: int | None) -> datetime | None:
    return None if time is None or time == UNDATED else _EPOCH + timedelta(seconds=time)


def listing(values: Iterable[str | int]) -> str:
    return json.dumps(list(values))


def printable(text: str) -> str:
    """Blank out what UTF-8 or XML cannot carry. Offsets stay as they were."""
    return _UNPRINTABLE.sub(" ", text)


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    advice = "Check that the disk has free space and that the folder is writable"
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write to {path}: {error.strerror or error}. {advice}") from error
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DISK_FAULTS:
            raise StorageError(f"cannot write to {path}: {error}. {advice}") from error
        if code in _DAMAGE:
            raise StorageError(f"{path} is damaged ({error}): restore the home folder from a backup") from error
        raise


class Database:
    def __init__(self, path: Path, schema: str) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._idle: list[sqlite3.Connection] = []
        self._closed = False
        with disk_errors(path):
            self._writer = self._connect()
            self._writer.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;"
                f"PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 64000000; BEGIN; {schema}; COMMIT;"
            )

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False, timeout=30)
        connection.row_factory = sqlite3.Row
        return connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the block ends."""
        with self._lock, disk_errors(self.path), self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, which no writer holds up."""
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            connection.execute("BEGIN")
            connection.execute("PRAGMA schema_version")  # the view begins with its first read
            yield connection
        finally:
            connection.rollback()
            if self._closed:
                connection.close()
            else:
                self._idle.append(connection)

    def copy(self, target: Path) -> None:
        with disk_errors(target), self.reading() as db, closing(sqlite3.connect(target)) as copy:
            db.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()
            self._writer.close()
