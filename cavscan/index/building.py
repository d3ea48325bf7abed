"""Writing an index as its proteins stream by, and going on with one that was left unfinished."""

import fcntl
import hashlib
import logging
import os
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from cavscan.core import Protein
from cavscan.embed.embedder import Embedder
from cavscan.errors import InputError, OutputError
from cavscan.index.file import ENDS, HEADER_BYTES, SIGN_BYTES, Header, parse_header
from cavscan.native.search import to_signs
from cavscan.read.seen import SeenIds
from cavscan.system.files import PathLike, hidden_path, is_stream, named_errors, replacing
from cavscan.system.parallel import Workers
from cavscan.write.job import LONGEST_INTERVAL, SHORTEST_INTERVAL, WORTH_KEEPING

log = logging.getLogger(__name__)

_PIECE = 1 << 22  # bytes that are copied at once


class _Writer:
    """Signs go straight to the file. The other sections wait aside: a resumed run reads them from its input again."""

    def __init__(self, file: BinaryIO, aside: list[BinaryIO], embedder: Embedder) -> None:
        self.file, self._aside, self._space = file, aside, embedder.space.name
        self._digest = hashlib.sha256(embedder.arithmetic.encode())
        self.proteins = self.residues = self._name_bytes = self._checksum = 0

    @property
    def header(self) -> Header:
        counts = self.proteins, self.residues, self._name_bytes
        return Header(self._space, *counts, self._checksum, self._digest.hexdigest())

    def add(self, protein: Protein, signs: bytes) -> None:
        name, letters = f"{protein.id} {protein.description}".encode(), protein.sequence.encode()
        self.proteins += 1
        self.residues += len(letters)
        self._name_bytes += len(name)
        ends = (count.to_bytes(ENDS.itemsize, "little") for count in (self.residues, self._name_bytes))
        for section, content in zip(self._aside, (*ends, letters, name), strict=True):
            section.write(content)
        self._digest.update(b">%b\n%b" % (name, letters))
        self._checksum = zlib.crc32(signs, self._checksum)

    def save(self, header: Header) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())
        os.pwrite(self.file.fileno(), header.to_bytes(), 0)

    def finish(self) -> None:
        for section in self._aside:
            section.seek(0)
            while piece := section.read(_PIECE):
                self.file.write(piece)
                self._checksum = zlib.crc32(piece, self._checksum)
        self.save(replace(self.header, unfinished=""))
        os.fsync(self.file.fileno())


def _lock(file: BinaryIO, partial: Path, path: PathLike) -> None:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        held = os.path.samestat(partial.stat(), os.fstat(file.fileno()))
    except (BlockingIOError, FileNotFoundError):
        held = False
    except OSError:  # Some file systems of clusters have no locks.
        held = True
    if not held:
        raise OutputError(f"another command is writing to {path}")


def _resume(writer: _Writer, proteins: Iterator[Protein], partial: Path) -> None:
    """Skip the proteins whose signs are in the file, and make sure that they are the same."""
    saved = None
    with suppress(InputError):  # It was stopped before its first checkpoint.
        saved = parse_header(writer.file.read(HEADER_BYTES), partial)
    writer.file.seek(HEADER_BYTES)
    if saved and saved.unfinished:
        for protein in islice(proteins, saved.proteins):
            writer.add(protein, writer.file.read(len(protein.sequence) * SIGN_BYTES))
        if writer.header != saved:
            raise OutputError(
                f"cannot resume: {partial} is damaged, or from other proteins, another model or another device; "
                "repeat the command that made it, or add --restart to start over"
            )
        log.info("resuming after protein %s", f"{writer.proteins:,}")
    writer.file.truncate()


def _checked(proteins: Iterable[Protein]) -> Iterator[Protein]:
    with closing(SeenIds()) as seen:
        for number, protein in enumerate(proteins, 1):
            protein.check()
            if protein.id.split() != [protein.id]:
                raise InputError(f"the id {protein.id!r} is empty or holds a blank")
            if (first := seen.first_place(protein.id, number)) != number:
                raise InputError(f"proteins {first:,} and {number:,} have the same id, {protein.id}")
            yield protein


def write_index(
    proteins: Iterable[Protein],
    path: PathLike,
    embedder: Embedder,
    threads: int | None,
    restart: bool,
    progress: Callable[[int, bool], object],
) -> None:
    """`progress` is told residues as they are done, and whether an earlier run did them."""
    if is_stream(path):
        raise OutputError(f"cannot write an index to {path}: it must be a file")
    partial, proteins = hidden_path(path, "unfinished"), _checked(proteins)
    with named_errors(path), ExitStack() as stack:
        file = stack.enter_context(open(os.open(partial, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "r+b"))
        _lock(file, partial, path)
        if restart:
            file.truncate(0)
        writer = _Writer(
            file, [stack.enter_context(tempfile.TemporaryFile(dir=partial.parent)) for _ in range(4)], embedder
        )
        _resume(writer, proteins, partial)
        progress(writer.residues, True)
        started = saved_at = time.monotonic()
        saved = resumed = writer.proteins
        try:
            with Workers(threads) as workers:
                for protein, features in embedder.embed(proteins, workers):
                    file.write(signs := to_signs(features).tobytes())
                    writer.add(protein, signs)
                    progress(len(features), False)
                    now = time.monotonic()
                    if now - saved_at >= min(max((now - started) / 10, SHORTEST_INTERVAL), LONGEST_INTERVAL):
                        writer.save(writer.header)
                        saved, saved_at = writer.proteins, now
            if not writer.proteins and os.path.exists(path) and os.path.getsize(path):
                raise InputError(f"there are no proteins to index, so {path} is left as it was")
            writer.finish()
            with replacing(path) as temporary:
                partial.replace(temporary)
        except BaseException as error:
            if not saved or (isinstance(error, InputError) and not resumed and saved_at - started < WORTH_KEEPING):
                partial.unlink(missing_ok=True)
            else:
                log.info("the same command goes on after protein %s, from %s", f"{saved:,}", partial)
            raise
