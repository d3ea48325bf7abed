"""Finding an id that comes twice, in flat memory however many there are."""

import sqlite3

from cavscan.errors import CavscanError


class SeenIds:
    """A nameless SQLite database, which spills to a temporary file. Close it when done."""

    def __init__(self) -> None:
        self._table = sqlite3.connect("", check_same_thread=False)
        self._table.execute("PRAGMA journal_mode = OFF")
        self._table.execute("PRAGMA cache_size = -16000")  # KiB
        self._table.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, place INTEGER) WITHOUT ROWID")

    def first_place(self, identifier: str, place: int) -> int:
        """Where the id was first seen: `place`, if it is new."""
        try:
            self._table.execute("INSERT INTO ids VALUES (?, ?)", (identifier, place))
        except sqlite3.IntegrityError:
            return int(self._table.execute("SELECT place FROM ids WHERE id = ?", (identifier,)).fetchone()[0])
        except sqlite3.OperationalError as error:
            raise CavscanError(f"cannot keep the list of ids in TMPDIR: {error}") from None
        return place

    def close(self) -> None:
        self._table.close()
