"""Hits as they are reported, residue by residue."""

import numpy as np

from cavscan.core import Hit, Motif, Protein
from cavscan.records import ColumnPath, Floats, Hits, to_letters

_UNKNOWN = bytes.maketrans(b"X*", b"??")  # which are identical to nothing


def reported(
    motif: Motif, consensus: str, protein: Protein, start: int, path: ColumnPath, score: float, evalue: float
) -> Hit:
    """The alignment that follows this path from residue `start`, without any insertion at its ends."""
    (residues,) = (path >= 0).nonzero()
    columns, first, end = path[residues], residues.item(0), residues.item(-1) + 1
    own = np.frombuffer(protein.sequence[start : start + end].encode().translate(_UNKNOWN), np.uint8)[residues]
    identical = np.count_nonzero(own == np.frombuffer(consensus.encode(), np.uint8)[columns])
    gaps = sum(np.count_nonzero(each[1:] - each[:-1] > 1) for each in (residues, columns))
    places = start + first, start + end, int(columns[0]), int(columns[-1]) + 1
    counts = len(residues), int(identical), int(gaps)
    return Hit(motif, consensus, protein, *places, score, evalue, path[first:end], *counts)


def site_path(bits: Floats, residues: str) -> ColumnPath:
    """For a linear motif. A pattern's match of another length gets one gap, where its letters then fit best."""
    table, letters = np.pad(bits, ((0, 0), (0, 1))), to_letters(residues)
    shared = min(len(table), len(letters))

    def gapped(before: int) -> ColumnPath:
        columns = np.r_[:before, [-1] * (len(letters) - shared), len(table) - shared + before : len(table)]
        return np.asarray(columns, np.int16)

    paths = map(gapped, range(1, max(shared, 2)) if len(table) != len(letters) else [shared])
    return max(paths, key=lambda path: table[path, letters][path >= 0].sum())


def with_site_paths(sites: Hits, bits: Floats, protein: Protein) -> Hits:
    paths = [site_path(bits, protein.sequence[start:end]) for start, end in zip(sites.start, sites.end, strict=True)]
    return Hits.join(Hits(sites.rows[[number]], path) for number, path in enumerate(paths))
