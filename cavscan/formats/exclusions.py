"""Lists of proteins not to train on. A miss would leak a test protein into training, so ids match generously."""

import logging
import re
from collections.abc import Sequence

from cavscan.core import Example, Protein
from cavscan.files import PathLike
from cavscan.formats.names import aliases
from cavscan.formats.tables import rows

log = logging.getLogger(__name__)

_RANGE = re.compile(r"/\d+-\d+$")
_VERSION = re.compile(r"\.\d+$")


def read_ids(path: PathLike) -> set[str]:
    """The first column of a table, or the ids of a FASTA file, with what a database's prefix wraps."""
    firsts = (row[0].removeprefix(">").split()[:1] for row in rows(path, comments=False))
    return {alias for first in firsts for word in first for alias in aliases(word)}


def _names(protein: Protein) -> set[str]:
    """Those of the whole protein too, if this is a segment such as GRB2_HUMAN/4-49."""
    names = {protein.id, *aliases(_RANGE.sub("", protein.id)), protein.description}
    return names | {_VERSION.sub("", name) for name in names}


def without_listed(examples: Sequence[Example], paths: Sequence[PathLike]) -> list[Example]:
    left_out: set[Protein] = set()
    proteins = {example.protein for example in examples}
    for path in paths:
        ids = read_ids(path)
        if listed := {protein for protein in proteins if not ids.isdisjoint(_names(protein))}:
            log.info("%s: left out %s of the examples' proteins", path, f"{len(listed):,}")
        else:
            log.warning("%s lists none of the examples' proteins, whose ids look like %s", path, examples[0].protein.id)
        left_out |= listed
    return [example for example in examples if example.protein not in left_out]
