"""Embeddings kept on disk, so that training resumes and a benchmark embeds nothing twice."""

import hashlib
import io
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.errors import InputError, OutputError
from cavscan.system.files import PathLike, is_stream

_TABLES = """PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS about (space TEXT, encoder TEXT, UNIQUE (space, encoder));
CREATE TABLE IF NOT EXISTS rows (sequence BLOB PRIMARY KEY, rows BLOB)"""


def stored(
    embed: Callable[[Iterable[str]], Iterator[NDArray[Any]]],
    sequences: Iterable[str],
    folder: Path | None,
    space: str,
    encoder: str,
) -> Iterator[NDArray[Any]]:
    """Each sequence's rows, from the folder's SQLite file for this space. Those that it lacks are embedded and added.

    The file notes each encoder, with its arithmetic, that added rows. Any of them may read those of the others.
    """
    if folder is None:
        yield from embed(sequences)
        return
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(space.encode()).hexdigest()[:16]}.features"
    keys = [(hashlib.sha256(sequence.encode()).digest(), sequence) for sequence in sequences]
    try:
        with closing(sqlite3.connect(path, timeout=600, isolation_level=None, check_same_thread=False)) as store:
            store.executescript(_TABLES)
            held = "SELECT 1 FROM rows WHERE sequence = ?"
            missing = {key: sequence for key, sequence in keys if not store.execute(held, [key]).fetchall()}
            if missing:
                store.execute("INSERT OR IGNORE INTO about VALUES (?, ?)", [space, encoder])
                fresh = embed([*missing.values()])
            for key, _ in keys:
                if missing.pop(key, None) is not None:
                    np.save(content := io.BytesIO(), next(fresh))
                    store.execute("INSERT OR IGNORE INTO rows VALUES (?, ?)", [key, content.getvalue()])
                yield np.load(
                    io.BytesIO(store.execute("SELECT rows FROM rows WHERE sequence = ?", [key]).fetchall()[0][0])
                )
    except sqlite3.OperationalError as error:
        raise OutputError(f"cannot write {path}: {error}") from None
    except sqlite3.DatabaseError:
        raise InputError("these cached embeddings are damaged; delete the file and run again", path) from None


@contextmanager
def folder_beside(out: PathLike) -> Iterator[Path]:
    """A hidden folder for a store. It outlives only a run that did not finish, for the next to resume from."""
    folder = Path(out).absolute().with_name(f".{Path(out).name[:100]}.embeddings")
    if not is_stream(out):
        with suppress(OSError):  # a job may be allowed to write its output and nothing beside it
            folder.mkdir(exist_ok=True)
    if not folder.is_dir():
        with TemporaryDirectory(prefix="cavscan-") as temporary:
            yield Path(temporary)
        return
    try:
        yield folder
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        with suppress(OSError):
            folder.rmdir()
