"""Opening inputs, and reading their lines."""

import errno
import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from cavscan.errors import InputError, OutputError
from cavscan.system.publication import note_input
from cavscan.system.signatures import binary_kind
from cavscan.system.text import plain_line

PathLike = str | os.PathLike[str]

MAX_LINE = 1_000_000
"""Characters."""

DESCRIPTOR = re.compile(r"-|/dev/std(in|out|err)|/(dev|proc/self)/fd/\d+")
_ENTRY_END = re.compile("^\0(?=[>#]|$)")  # MMseqs2 ends each alignment with a NUL
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_stream(path: PathLike) -> bool:
    """Whether this is `-`, a pipe or a device: something that cannot be read twice, or replaced."""
    if DESCRIPTOR.fullmatch(os.fspath(path)):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextmanager
def named_errors(path: PathLike) -> Iterator[None]:
    """A failed write (a full disk) says nothing of the file that it was for."""
    try:
        yield
    except OSError as error:
        if not (str(error.filename).endswith("partial") if error.filename else error.errno in _NO_ROOM):
            raise
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def _binary_input(path: PathLike) -> Iterator[BinaryIO]:
    if os.fspath(path) == "-":
        if sys.stdin is None:
            raise InputError("standard input is closed", path)
        note_input(path)
        yield sys.stdin.buffer
        return
    if os.path.isdir(path):
        raise InputError("is a folder, not a file", path)
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    # A file opened by number has no name, so xopen goes by its first bytes and not by its suffix.
    with open(descriptor, "rb") as handle:
        if not binary_kind(path):
            note_input(path)
        yield handle


def numbered_pieces(
    path: PathLike, errors: str = "surrogateescape", ended: bool = False, entry_end: str = ""
) -> Iterator[tuple[int, str]]:
    """As `numbered_lines`, but control characters stay, and a line over MAX_LINE comes in pieces with one number.

    `entry_end` takes the place of the NUL between the entries of an MMseqs2 database.
    """
    with _binary_input(path) as raw:
        number = 1
        try:
            with xopen(raw, "rt", encoding="utf-8", errors=errors, threads=0) as text:
                while piece := text.readline(MAX_LINE + 1):
                    if "\0" in piece or not piece.isascii():
                        piece = _ENTRY_END.sub(entry_end, piece)
                        if _NOT_TEXT.search(piece):
                            if kind := binary_kind(path):
                                raise InputError(f"this is {kind}, which does not belong in this place", path)
                            cause = "not UTF-8 text: it has a NUL or another encoding's bytes; save it as plain UTF-8"
                            raise InputError(cause, path, number)
                        # Files joined with cat bring their byte-order marks along.
                        piece = piece.removeprefix("\ufeff")
                    if ended and not piece.endswith("\n") and len(piece) < MAX_LINE:
                        raise InputError("the file is cut short: its last line has no end", path, number)
                    yield number, piece.removesuffix("\n")
                    number += piece.endswith("\n")
        except (InputError, MemoryError):
            raise
        except EOFError:
            raise InputError("the compressed file is cut short; copy or download it again", path) from None
        except Exception as error:  # Each of xopen's decompressors has error classes of its own.
            raise InputError(f"the file is damaged or unreadable ({error})", path) from None


def numbered_lines(
    path: PathLike, errors: str = "surrogateescape", ended: bool = False
) -> Generator[tuple[int, str], None, None]:
    """The lines of a text file, plain or compressed, without their ends and counted from 1. `-` is standard input.

    Bytes that are not UTF-8 are refused, unless `errors` is "replace". Control characters are made harmless.
    `ended` is for files that a program wrote, whose last line has its end unless they were cut.
    """
    for number, line in numbered_pieces(path, errors, ended):
        if len(line) >= MAX_LINE:
            raise InputError(f"the line is over the limit of {MAX_LINE:,} characters", path, number)
        yield number, plain_line(line)


@dataclass(frozen=True)
class _Copy:
    """Opens as the copy, and prints as the original."""

    copy: str
    original: str

    def __fspath__(self) -> str:
        return self.copy

    def __str__(self) -> str:
        return self.original


@contextmanager
def rereadable(path: PathLike) -> Iterator[PathLike]:
    """`path`, or for a pipe a temporary copy, which messages still call by the pipe's name."""
    if not is_stream(path):
        yield path
        return
    with _binary_input(path) as source, tempfile.NamedTemporaryFile(prefix="cavscan-") as copy:
        with named_errors(f"a copy of {path} in {tempfile.gettempdir()}"), open(copy.name, "wb") as sink:
            shutil.copyfileobj(source, sink)
        yield _Copy(copy.name, str(path))


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
