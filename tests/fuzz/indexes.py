"""Indexes made from a text plan. Damage to the plan gets right checksums, and so reaches the checks behind them."""

import re
import zlib
from pathlib import Path

import numpy as np

from cavscan.index import Index
from cavscan.index.file import HEADER_BYTES, SIGN_BYTES
from cavscan.native.chains import Mesh, Strips
from cavscan.system.signatures import INDEX_MAGIC
from cavscan.system.text import CONTROL

# The header without its checksum, then the proteins' ends and their names' ends, the letters, and the names.
PLAN = """"format": 1, "space": "a/b, layers 4 9 12", "proteins": 3, "residues": 12, "name_bytes": 15
5 5 12 6 8 15
MKVLAWWC*AGH
a longb c other"""


def build(plan: bytes) -> bytes:
    fields, ends, letters, names = (*plan.split(b"\n", 3), b"", b"", b"")[:4]
    numbers = np.array([int(word) for word in re.findall(rb"-?\d{1,18}", ends)], "<i8")
    body = b"\x5a" * SIGN_BYTES * len(letters) + numbers.tobytes() + letters + names
    header = (INDEX_MAGIC + b'{"checksum": %d, %b}' % (zlib.crc32(body), fields)).ljust(HEADER_BYTES - 4)
    return header + zlib.crc32(header).to_bytes(4, "little") + body


def use(path: Path) -> None:
    index = Index(path)
    for number, protein in enumerate(index):
        protein.check()
        assert protein.id.split() == [protein.id] and not CONTROL.search(protein.id + protein.description)
        assert len(index.signs(number)) == len(protein.sequence)
    for chunk in index.chunks(4):
        Strips(index.residues.signs, index.spans(chunk), Mesh(6, 2, 3), 96)


def use_plan(path: Path) -> None:
    path.with_name("built").write_bytes(build(path.read_bytes()))
    use(path.with_name("built"))
