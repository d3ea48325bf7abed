"""One motif's tracks as bigWig, through pyBigWig."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

import numpy as np

from cavscan.errors import InputError, MissingExtraError, OutputError
from cavscan.formats.bedgraph import Track, thousandths

SUFFIX = ".bw"
MAGIC = bytes.fromhex("26fc8f88")  # the first and the last four bytes of a whole file


def library() -> ModuleType:
    try:
        import pyBigWig
    except ImportError:
        raise MissingExtraError("bigWig", "pyBigWig") from None
    module: ModuleType = pyBigWig
    return module


def _is_whole(path: Path) -> bool:
    with path.open("rb") as handle:
        first = handle.read(4)
        handle.seek(max(0, path.stat().st_size - 4))
        return first == handle.read(4) == MAGIC


def _prove_room(path: Path, lengths: list[tuple[str, int]]) -> None:
    """pyBigWig aborts the process on a full disk, so a plain write of more bytes than it needs goes first."""
    widest = max(len(protein.encode()) for protein, _ in lengths)
    with path.open("wb") as handle:
        handle.write(bytes(4096))
        handle.writelines(bytes(24 * length + widest + 512) for _, length in lengths)


def write_bigwig(path: Path, lengths: list[tuple[str, int]], tracks: Iterable[tuple[str, Track]]) -> None:
    """Write the bedGraph's values. `lengths` lists the proteins of `tracks`, in the same order.

    That order has to be by id: pyBigWig does not sort its index, which browsers search by halving.
    """
    _prove_room(path, lengths)
    try:
        with library().open(str(path), "w") as file:
            file.addHeader(lengths)
            for protein, track in tracks:
                # pyBigWig walks all the ids for each interval of a bedGraph, but once for a list of positions.
                file.addEntries(protein, list(range(len(track))), values=(thousandths(track) / 1000).tolist(), span=1)
    except RuntimeError as error:
        raise OutputError(f"{path}: {error}") from None
    # pyBigWig does not report a failure while it closes a file.
    if not _is_whole(path):
        raise OutputError(f"{path} was cut short: is the disk full?")


def read_bigwig(path: Path) -> Iterator[tuple[str, Track]]:
    """Each protein's id and track, in the order in which they were written."""
    if not _is_whole(path):
        raise InputError("not a whole bigWig file", path)
    try:
        with library().open(str(path.absolute())) as file:
            for protein, length in file.chroms().items():
                yield protein, np.array(file.values(protein, 0, length), np.float32)
    except RuntimeError as error:
        raise InputError(str(error), path) from None
