"""A table of hits, back as the rankings that it was written from. X stands for each residue that it does not hold."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from cavscan.core import SIGNIFICANT, Hit, Motif, Protein
from cavscan.errors import InputError
from cavscan.formats.hits import Listed, read_hits
from cavscan.ranking import Ranking
from cavscan.records import MAX_COLUMNS
from cavscan.system.files import PathLike

_LONGEST = 1_000_000  # residues; ten times what a search takes
_GAPS = re.compile("-+")
_ALIGNED = re.compile(r"[A-Z*-]+")


def _hit(row: Listed, motif: Motif, consensus: str) -> Hit:
    upper, lower = (np.frombuffer(each.encode(), np.uint8) for each in row.rows)
    columns, residues = upper != ord("-"), lower != ord("-")
    path = np.where(columns, row.query_start + columns.cumsum() - 1, -1)[residues].astype(np.int16)
    sequence = ("X" * row.start + row.rows[1].replace("-", "")).ljust(row.protein_length, "X")
    # An earlier release could round an E-value down to the line of significance.
    evalue = row.evalue if row.significant else max(row.evalue, math.nextafter(SIGNIFICANT, 1))
    counts = int((path >= 0).sum()), int((upper == lower).sum()), len(_GAPS.findall(" ".join(row.rows)))
    protein, places = Protein(row.protein, sequence, row.description), (row.query_start, row.query_end)
    return Hit(motif, consensus, protein, row.start, row.end, *places, row.score, evalue, path, *counts)


def _ranking(query: Protein, rows: Sequence[Listed], path: PathLike) -> Ranking:
    """The table's letters come before the query's own, since a later round searches with a consensus."""
    length = len(query.sequence) or (rows[0].query_length if rows else 0)
    for row in rows:
        if row.query_length != length:
            raise InputError(f"the query {query.id} has {row.query_length} residues here, but also {length}", path)
        if length > MAX_COLUMNS or row.protein_length > _LONGEST or not _ALIGNED.fullmatch("".join(row.rows)):
            raise InputError(f"no search gives the lengths or letters of {query.id}'s hit on {row.protein}", path)
    letters, parts = [*query.sequence.ljust(length, "X")], [row.rows[0].replace("-", "") for row in rows]
    for row, part in zip(rows, parts, strict=True):
        letters[row.query_start : row.query_end] = part
    motif, consensus = Motif(query.id, description=query.description), "".join(letters)
    if not all(map(consensus.startswith, parts, (row.query_start for row in rows))):
        raise InputError(f"the hits of {query.id} are from different searches, as their query's letters differ", path)
    return Ranking(motif, consensus, tuple(_hit(row, motif, consensus) for row in rows))


def read_rankings(path: PathLike, queries: Iterable[Protein] | None = None) -> list[Ranking]:
    """One for each of the `queries`, or else for each query that has a hit. Hits keep their order."""
    rows = defaultdict[str, list[Listed]](list)
    for row in read_hits(path):
        rows[row.query].append(row)
    asked = {name: Protein(name, "") for name in rows} if queries is None else {each.id: each for each in queries}
    if others := rows.keys() - asked.keys():
        raise InputError(f"{min(others)} is not among the queries; give the file that was searched with", path)
    return [_ranking(query, rows[name], path) for name, query in asked.items()]
