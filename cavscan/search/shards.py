"""Several indexes make one database only if no protein comes twice and no part is missing."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cavscan.errors import InputError
from cavscan.index import Index

log = logging.getLogger(__name__)

_PART = re.compile(r"(?<=\bpart-)[0-9]{4}(?![0-9])")


def check_distinct(indexes: Sequence[Index]) -> None:
    """It holds eight bytes for each protein, and only those ids whose hashes meet."""
    if len(indexes) < 2:
        return
    hashes = np.sort(np.fromiter((hash(protein.id) for index in indexes for protein in index), np.int64))
    suspects, holders = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist()), dict[str, int]()
    for place, index in enumerate(indexes if suspects else ()):
        for protein in index:
            if hash(protein.id) in suspects and (first := holders.setdefault(protein.id, place)) != place:
                cause = f"{protein.id} is in {indexes[first].path} too, and a hit must name one protein"
                raise InputError(f"{cause}; is one of them a copy, or left from another split?", index.path)


def warn_of_missing(indexes: Sequence[Index]) -> None:
    """The parts that `split` made are known by their names, and the last by what lies beside them."""
    given = defaultdict(set)
    for path in (Path(index.path) for index in indexes):
        if number := _PART.search(path.name):
            given[path.parent, path.name[: number.start()]].add(int(number[0]))
    for (folder, prefix), numbers in given.items():
        beside = (
            int(n[0]) for file in folder.iterdir() if file.name.startswith(prefix) and (n := _PART.search(file.name))
        )
        if missing := sorted(set(range(1, max(*numbers, *beside, 0) + 1)) - numbers):
            names = ", ".join(f"part-{number:04}" for number in missing[:5]) + ", ..." * (len(missing) > 5)
            log.warning("the targets lack %s; give every part, or --database-size to search only some", names)
