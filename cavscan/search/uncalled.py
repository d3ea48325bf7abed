"""What a scan leaves of its proteins, where a search or a discovery may find something new."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Protein, Region
from cavscan.errors import InputError
from cavscan.read.given import as_proteins
from cavscan.read.names import with_ids
from cavscan.records import MAX_COLUMNS

SHORTEST = 30  # residues; what is shorter between two calls is a linker, or the rest of a called domain
_UNKNOWN = re.compile(r"[X*]{5,}")


def winners_by_protein(calls: Iterable[Region]) -> defaultdict[str, list[Region]]:
    found = defaultdict(list)
    for call in calls:
        if not call.lost:
            found[call.protein].append(call)
    return found


def free_residues(protein: Protein, calls: Iterable[Region] = ()) -> NDArray[np.bool_]:
    """Those outside the calls, and outside masked runs."""
    free = np.ones(len(protein.sequence), np.bool_)
    for start, end in [
        *(run.span() for run in _UNKNOWN.finditer(protein.sequence)),
        *((c.start, c.end) for c in calls),
    ]:
        free[start:end] = False
    return free


def _stretches(protein: Protein, calls: list[Region]) -> Iterator[Protein]:
    length = len(protein.sequence)
    if last := next((call for call in calls if call.end > length), None):
        raise InputError(
            f"{last.motif.id} ends past the {length} residues of {protein.id}; give those that were scanned"
        )
    edges = np.flatnonzero(np.diff(free_residues(protein, calls), prepend=False, append=False))
    for first, beyond in edges.reshape(-1, 2).tolist():
        if beyond - first >= min(SHORTEST, length):
            pieces = -((first - beyond) // MAX_COLUMNS)
            for start, end in pairwise(first + (beyond - first) * n // pieces for n in range(pieces + 1)):
                name = protein.id if end - start == length else f"{protein.id}/{start + 1}-{end}"
                yield Protein(name, protein.sequence[start:end], protein.description)


def uncalled_stretches(proteins: object, calls: Iterable[Region]) -> list[Protein]:
    """The stretches of 30 residues or more that the calls leave, as queries named `PROTEIN/START-END`.

    A protein without a call stays as it is. A stretch that is too long for a query is cut into equal pieces.
    """
    listed = [*as_proteins(proteins)]
    known = winners_by_protein(with_ids([*calls], (protein.id for protein in listed)))
    if known and known.keys().isdisjoint(protein.id for protein in listed):
        raise InputError(f"the calls are on other proteins, such as {next(iter(known))}")
    return [stretch for protein in listed for stretch in _stretches(protein, known[protein.id])]
