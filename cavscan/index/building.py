"""Writing an index as its proteins stream by, and going on with one that was left unfinished."""

import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from cavscan.core import Protein
from cavscan.embed.embedder import Embedder
from cavscan.errors import InputError, OutputError
from cavscan.formats.labels import label
from cavscan.index.file import ENDS, HEADER_BYTES, Header
from cavscan.read.seen import SeenIds
from cavscan.records import to_signs
from cavscan.system.checkpoint import Done, Progress, resuming
from cavscan.system.files import PathLike, is_stream
from cavscan.system.outputs import replacing
from cavscan.system.parallel import Workers
from cavscan.system.publication import publishing
from cavscan.write.parts import parts_in

_PIECE = 1 << 22  # bytes that are copied at once


def _write(path: Path, space: str, part: str, done: Done) -> Header:
    """Signs go straight to the file, and the other sections wait aside."""
    proteins = residues = name_bytes = checksum = 0
    with ExitStack() as stack:
        file = stack.enter_context(path.open("wb"))
        aside = [stack.enter_context(tempfile.TemporaryFile(dir=path.parent)) for _ in range(4)]
        file.seek(HEADER_BYTES)
        for protein, signs in done:
            name, letters = label(protein).encode(), protein.sequence.encode()
            proteins, residues, name_bytes = proteins + 1, residues + len(letters), name_bytes + len(name)
            ends = (count.to_bytes(ENDS.itemsize, "little") for count in (residues, name_bytes))
            for section, content in zip((file, *aside), (signs, *ends, letters, name), strict=True):
                section.write(content)
            checksum = zlib.crc32(signs, checksum)
        for section in aside:
            section.seek(0)
            while piece := section.read(_PIECE):
                file.write(piece)
                checksum = zlib.crc32(piece, checksum)
        file.seek(0)
        file.write((header := Header(space, proteins, residues, name_bytes, checksum, part=part)).to_bytes())
    return header


def _part_of(source: Path) -> str:
    """As the header has it. A file is known for a part only while all the others of its split lie beside it."""
    parts = sorted(parts_in(source.parent))
    if source not in parts or len(parts) < 2 or parts[-1].stem != f"part-{len(parts):04}":
        return ""
    sizes = repr([each.stat().st_size for each in parts])
    return f"{parts.index(source) + 1} {len(parts)} {zlib.crc32(sizes.encode()):08x}"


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
    progress: Progress,
    source: PathLike | None = None,
) -> None:
    if is_stream(path):
        raise OutputError(f"cannot write an index to {path}: it must be a file")

    def embed(rest: Iterator[Protein]) -> Done:
        with Workers(threads) as workers:
            for protein, features in embedder.embed(rest, workers):
                yield protein, to_signs(features).tobytes()

    part = "" if source is None else _part_of(Path(source).resolve())
    settings = {"another model": embedder.space.name, "another processor or device": embedder.arithmetic}
    with (
        resuming(path, settings, restart) as checkpoint,
        publishing(alone=True),
        replacing(path) as temporary,
        closing(checkpoint.results(_checked(proteins), embed, progress)) as done,
    ):
        header = _write(temporary, embedder.space.name, part, done)
        if not header.proteins and os.path.exists(path) and os.path.getsize(path):
            raise InputError(f"there are no proteins to index, so {path} is left as it was")
