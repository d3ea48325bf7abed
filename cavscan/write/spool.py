"""Results that wait to be published. SQLite gives them a lock, atomic checkpoints and sorting in bounded memory."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from cavscan.errors import OutputError
from cavscan.formats.bedgraph import Track

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS state (json TEXT);
CREATE TABLE IF NOT EXISTS texts (kind TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS tracks (motif TEXT, protein TEXT, track BLOB);
CREATE TABLE IF NOT EXISTS sorted (kind TEXT, name TEXT, place INTEGER, text TEXT);
CREATE INDEX IF NOT EXISTS texts_by_kind ON texts (kind);
CREATE INDEX IF NOT EXISTS tracks_by_motif ON tracks (motif);
COMMIT;
"""
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


class Spool:
    """What is added after the last `save` is lost when the process ends."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add_text(self, kind: str, text: str) -> None:
        if text:
            self._database.execute("INSERT INTO texts VALUES (?, ?)", (kind, text))

    def add_sorted(self, kind: str, name: str, place: int, text: str) -> None:
        self._database.execute("INSERT INTO sorted VALUES (?, ?, ?, ?)", (kind, name, place, text))

    def sorted_texts(self, kind: str) -> Iterator[str]:
        """By name, then by place, then as they were added."""
        query = "SELECT text FROM sorted WHERE kind = ? ORDER BY name, place, rowid"
        return (text for (text,) in self._database.execute(query, (kind,)))

    def add_track(self, motif: str, protein: str, track: Track) -> None:
        if len(track):
            row = (motif, protein, track.astype("<f4").tobytes())
            self._database.execute("INSERT INTO tracks VALUES (?, ?, ?)", row)

    def save(self, state: dict[str, Any]) -> None:
        self._database.execute("DELETE FROM state")
        self._database.execute("INSERT INTO state VALUES (?)", (json.dumps(state),))
        self._database.commit()

    def state(self) -> dict[str, Any]:
        row = self._database.execute("SELECT json FROM state").fetchone()
        return json.loads(row[0]) if row else {}

    def texts(self, kind: str) -> Iterator[str]:
        return (
            text for (text,) in self._database.execute("SELECT text FROM texts WHERE kind = ? ORDER BY rowid", (kind,))
        )

    def motifs(self) -> list[str]:
        return [motif for (motif,) in self._database.execute("SELECT DISTINCT motif FROM tracks")]

    def tracks(self, motif: str, *, by_id: bool = False) -> Iterator[tuple[str, Track]]:
        """Each protein's id and track, as they were added or by id."""
        query = f"SELECT protein, track FROM tracks WHERE motif = ? ORDER BY {'protein' if by_id else 'rowid'}"
        return ((protein, np.frombuffer(track, "<f4")) for protein, track in self._database.execute(query, (motif,)))

    def lengths(self, motif: str) -> list[tuple[str, int]]:
        """The proteins that have this track, by id."""
        query = "SELECT protein, length(track) / 4 FROM tracks WHERE motif = ? ORDER BY protein"
        return self._database.execute(query, (motif,)).fetchall()


def remove(path: Path) -> None:
    """The journal goes first: beside a new database it would be taken for that one's."""
    Path(f"{path}-journal").unlink(missing_ok=True)
    path.unlink(missing_ok=True)


class DamagedSpoolError(OutputError):
    """The file is not what a scan saved."""


@contextmanager
def open_spool(path: Path | None) -> Iterator[Spool]:
    """A spool that no other process can open meanwhile. Without a path it lies in TMPDIR and leaves nothing behind."""
    try:
        with closing(sqlite3.connect(path or "", timeout=0)) as database:
            database.executescript(_SCHEMA)
            yield Spool(database)
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise OutputError(f"another scan is writing the same output: it holds {path}") from None
        if code in _DAMAGED:
            raise DamagedSpoolError(f"the checkpoint {path} is damaged; add --restart to start over") from None
        if path and os.path.exists(path) and not os.path.getsize(path):
            remove(path)
        raise OutputError(f"cannot save results in {path or 'TMPDIR'}: {error}") from None
