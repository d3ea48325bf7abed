"""Results that wait to be published. SQLite sorts them in bounded memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np

from cavscan.errors import OutputError
from cavscan.formats.bedgraph import Track

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA locking_mode = EXCLUSIVE;
CREATE TABLE texts (kind TEXT, text TEXT);
CREATE TABLE tracks (motif TEXT, protein TEXT, track BLOB);
CREATE TABLE sorted (kind TEXT, name TEXT, place INTEGER, text TEXT);
CREATE INDEX texts_by_kind ON texts (kind);
CREATE INDEX tracks_by_motif ON tracks (motif);
"""


class Spool:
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


@contextmanager
def open_spool(folder: Path | None) -> Iterator[Spool]:
    """It lies in this folder, or else in TMPDIR. It has no name, so even a kill leaves nothing behind."""
    try:
        with ExitStack() as stack:
            with NamedTemporaryFile(dir=folder, prefix=".cavscan-") as file:
                database = stack.enter_context(closing(sqlite3.connect(file.name)))
                database.executescript(_SCHEMA)
            yield Spool(database)
    except sqlite3.DatabaseError as error:
        raise OutputError(f"cannot write the results that wait in {folder or 'TMPDIR'}: {error}") from None
