"""Finished pieces of work on disk, each with its checksum. Scans, indexes and the cache all resume from such a file."""

import logging
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path

from cavscan.errors import OutputError

log = logging.getLogger(__name__)

# A log that is written ahead outlives a crash of the machine. Only with one user does it work on a network's disk.
_ALONE = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
_SHARED = "PRAGMA synchronous = OFF;"
_TABLE = "CREATE TABLE IF NOT EXISTS pieces (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB);"


class Ledger:
    """An SQLite file of values by key. A value that is damaged counts as missing, so it is made anew.

    One that is not `shared` can be open in one place at a time. Close it when done.
    """

    def __init__(self, path: Path, *, shared: bool) -> None:
        self.path, self._shared, self._warned = path, shared, False
        if not self._open():
            self.clear()

    def _open(self) -> bool:
        try:
            patience = 600 * self._shared
            self._file = sqlite3.connect(self.path, patience, isolation_level=None, check_same_thread=False)
            self._file.executescript(_SHARED + _TABLE if self._shared else f"{_ALONE} BEGIN EXCLUSIVE; {_TABLE} END")
            self._file.execute("SELECT key, checksum, value FROM pieces LIMIT 0")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            self._damage(error)
            return False
        return True

    def _damage(self, error: Exception | None = None) -> None:
        """Raises unless the error comes of the file's content."""
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise OutputError(f"another scan or command is writing the same output: it holds {self.path}") from None
        if code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG):
            raise OutputError(f"cannot write {self.path}: {error}") from None
        if not self._warned:
            log.warning("%s is damaged; what it has lost is made anew", self.path)
        self._warned = True

    def _run(self, statement: str, *values: object) -> list[tuple[object, bytes]]:
        try:
            return self._file.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            self._damage(error)
            return []

    def __contains__(self, key: bytes) -> bool:
        """Without a look at the value, which `get` may yet find damaged."""
        return bool(self._run("SELECT 1 FROM pieces WHERE key = ?", key))

    def get(self, key: bytes) -> bytes | None:
        for checksum, value in self._run("SELECT checksum + 0, CAST(value AS BLOB) FROM pieces WHERE key = ?", key):
            if checksum == zlib.crc32(value or b"", zlib.crc32(key)):
                return value
            self._damage()
        return None

    def put(self, key: bytes, value: bytes) -> None:
        self._run("REPLACE INTO pieces VALUES (?, ?, ?)", key, zlib.crc32(value, zlib.crc32(key)), value)

    def remove(self) -> None:
        """The logs go first: beside a new file they would be taken for that one's."""
        for ending in ("-journal", "-wal", ""):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)

    def clear(self) -> None:
        self.remove()
        self.close()
        self._open()

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self._file.close()
