"""Several indexes make one database only if no protein comes twice and no part is missing."""

import logging
import os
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


def _by_name(path: Path) -> tuple[int, int, str] | None:
    """As `Index.part`, for an index that does not say. The last part is told by the files beside it."""
    if not (own := _PART.search(path.name)):
        return None
    prefix = path.name[: own.start()]
    beside = (_PART.search(name) for name in os.listdir(path.parent) if name.startswith(prefix))
    return int(own[0]), max((int(each[0]) for each in beside if each), default=0), str(path.parent / f"{prefix}*")


def warn_of_missing(indexes: Sequence[Index]) -> None:
    parts = [index.part for index in indexes]
    if not all(parts):  # An index that says and one that does not may be of one split, which only their names tell.
        parts = [_by_name(Path(index.path)) or index.part for index in indexes]
    splits = defaultdict(set)
    for number, count, mark in filter(None, parts):
        splits[count, mark].add(number)
    for (count, _), numbers in splits.items():
        if missing := sorted(set(range(1, count + 1)) - numbers):
            names = ", ".join(f"part-{number:04}" for number in missing[:5]) + ", ..." * (len(missing) > 5)
            remedy = "give every part, or --database-size to search only some"
            log.warning("the targets lack %s of a split into %s; %s", names, count, remedy)
