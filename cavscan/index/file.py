"""An index's file, as docs/search.md lays it out. Nothing in one is trusted."""

import json
import mmap
import os
import re
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32  # several times as fast as that of zlib

from cavscan.errors import InputError
from cavscan.records import FEATURES
from cavscan.system.files import PathLike, is_stream
from cavscan.system.signatures import INDEX, INDEX_MAGIC, binary_kind

FORMAT = 2  # An index that is no part of a split has no `part`, and is written in format 1.
HEADER_BYTES = 4096
SIGN_BYTES = FEATURES // 8
ENDS = np.dtype("<i8")
SWISSPROT = "swissprot"
_PART = re.compile(r"([0-9]{1,4} [0-9]{1,4} [0-9a-f]{8})?")


@dataclass(frozen=True)
class Header:
    """`space` names the feature space, and `checksum` is the CRC-32 of all that follows the header."""

    space: str
    proteins: int = 0
    residues: int = 0
    name_bytes: int = 0
    checksum: int = 0
    unfinished: str = ""
    """Empty, except in what version 0.5 left of a build that was stopped."""
    part: str = ""
    """For the proteins of a file that `split` made: its number, the number of parts, and a mark of that split."""

    @property
    def sections(self) -> list[int]:
        """The bytes of the signs, of each protein's two ends, of the letters and of the names."""
        return [self.residues * SIGN_BYTES, self.proteins * 2 * ENDS.itemsize, self.residues, self.name_bytes]

    def to_bytes(self) -> bytes:
        fields = {name: value for name, value in asdict(self).items() if value or name != "part"}
        text = INDEX_MAGIC + json.dumps({"format": FORMAT if self.part else 1, **fields}).encode()
        return (text := text.ljust(HEADER_BYTES - 4)) + crc32(text).to_bytes(4, "little")


def is_swissprot(path: object) -> bool:
    """Whether this is the word for the index that `cavscan download` makes. A file of that name comes first."""
    return isinstance(path, str) and path == SWISSPROT and not os.path.isfile(path)


def located(path: PathLike) -> PathLike:
    """The path itself, or the file that the word `swissprot` stands for."""
    if not is_swissprot(path):
        return path
    from cavscan.system.transfer import data_folder  # It brings the modules of the network.

    if not (installed := data_folder() / f"{SWISSPROT}.cavi").is_file():
        raise InputError(f"Swiss-Prot is not yet indexed in {data_folder()}; run `cavscan download {SWISSPROT}`")
    return installed


def is_index(path: PathLike) -> bool:
    path = located(path)
    return not is_stream(path) and binary_kind(path) == INDEX


def _damaged(cause: str, path: PathLike) -> InputError:
    return InputError(f"the index is damaged: {cause}; copy it again, or make it anew with `cavscan index`", path)


def parse_header(raw: bytes, path: PathLike) -> Header:
    if not raw.startswith(INDEX_MAGIC):
        raise InputError("not a cavscan index", path)
    if len(raw) < HEADER_BYTES:
        raise _damaged("it is cut short", path)
    if crc32(raw[:-4]).to_bytes(4, "little") != raw[-4:]:
        raise _damaged("its header's checksum does not match", path)
    try:
        fields = dict(json.loads(raw[len(INDEX_MAGIC) : -4]))
        if (version := fields.pop("format")) > FORMAT:
            raise InputError(f"index format {version} is newer than this cavscan, which reads {FORMAT}; upgrade", path)
        header = Header(**fields)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _damaged("its header is malformed", path) from None
    kinds = [type(value) for value in asdict(header).values()]
    if kinds != [str, int, int, int, int, str, str] or min(header.sections) < 0 or not _PART.fullmatch(header.part):
        raise _damaged("its header is malformed", path)
    return header


def _rising(ends: NDArray[np.int64], total: int, least: int) -> bool:
    """In pieces, since the ends of a large index would fill memory."""
    pieces = (ends[max(first - 1, 0) : first + (1 << 20)] for first in range(0, len(ends), 1 << 20))
    inside = all(piece.min() >= least and (np.diff(piece) >= least).all() for piece in pieces)
    return inside and (ends[-1] if len(ends) else 0) == total


def map_file(path: PathLike) -> tuple[Header, list[NDArray[Any]]]:
    """The header and the sections, checked and mapped into memory."""
    if is_stream(path) or not os.path.isfile(path):
        raise InputError("an index cannot come from a pipe" if is_stream(path) else "there is no such file", path)
    with open(path, "rb") as file:
        header = parse_header(file.read(HEADER_BYTES), path)
        size, wanted = os.fstat(file.fileno()).st_size, HEADER_BYTES + sum(header.sections)
        if header.unfinished:
            raise InputError("the index is unfinished; run its `cavscan index` command again", path)
        if size != wanted:
            raise _damaged(f"it is {'cut short' if size < wanted else 'too long'}, at {size:,} bytes", path)
        body = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8, offset=HEADER_BYTES)
    if crc32(body.data) != header.checksum:
        raise _damaged("its checksum does not match", path)
    signs, both, letters, names = np.split(body, np.cumsum(header.sections[:-1]))
    ends, name_ends = both.view(ENDS).reshape(2, -1)
    if not (_rising(ends, header.residues, 0) and _rising(name_ends, header.name_bytes, 1)):
        raise _damaged("its proteins do not add up", path)
    return header, [signs.reshape(-1, SIGN_BYTES), ends, name_ends, letters, names]
