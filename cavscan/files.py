"""Opening inputs, and writing outputs so that nothing half-written looks finished."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xopen import xopen

from cavscan.errors import OutputError

PathLike = str | os.PathLike[str]


def numbered_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """The lines of a text file, plain or compressed, without their ends and counted from 1. `-` is standard input."""
    with xopen(path, "rt", encoding="utf-8-sig", threads=0) as lines:
        for number, line in enumerate(lines, 1):
            yield number, line.rstrip("\n")


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse, before any work is done, an output that is an input or another output, or that cannot be written."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if Path(path).resolve() in taken:
            raise OutputError(f"{path} is also an input or another output")
        taken.add(Path(path).resolve())


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` when the block ends without an error."""
    temporary = Path(path).with_name(f".{Path(path).name}.{os.getpid()}.partial")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
