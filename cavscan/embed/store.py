"""Embeddings kept on disk, so that training resumes and a benchmark embeds nothing twice."""

import hashlib
import io
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.system.files import PathLike, is_stream
from cavscan.system.ledger import Ledger


def stored(
    embed: Callable[[Iterable[str]], Iterator[NDArray[Any]]],
    sequences: Iterable[str],
    folder: Path | None,
    space: str,
    encoder: str,
) -> Iterator[NDArray[Any]]:
    """Each sequence's rows, from the folder's ledger for this space. Those that it lacks are embedded and added.

    The ledger notes each encoder, with its arithmetic, that added rows. Any of them may read those of the others.
    """
    if folder is None:
        yield from embed(sequences)
        return
    folder.mkdir(parents=True, exist_ok=True)
    keys = [(hashlib.sha256(sequence.encode()).digest(), sequence) for sequence in sequences]
    with closing(Ledger(folder / f"{hashlib.sha256(space.encode()).hexdigest()[:16]}.ledger", shared=True)) as ledger:
        if missing := {key: sequence for key, sequence in keys if key not in ledger}:
            ledger.put(encoder.encode(), space.encode())
            fresh = embed([*missing.values()])
        for key, sequence in keys:
            is_new = missing.pop(key, None) is not None
            if is_new or not (value := ledger.get(key)):
                np.save(content := io.BytesIO(), next(fresh if is_new else embed([sequence])))
                ledger.put(key, value := content.getvalue())
            yield np.load(io.BytesIO(value))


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
