"""Lists of proteins not to train on. A miss would leak a test protein into training, so ids match generously."""

import logging
import re
from collections.abc import Sequence

from cavscan.core import Example, Protein
from cavscan.formats.tables import split_line
from cavscan.read.names import aliases
from cavscan.system.files import PathLike, numbered_lines

log = logging.getLogger(__name__)

_RANGE = re.compile(r"/\d+-\d+$")
_VERSION = re.compile(r"\.\d+$")


def read_ids(path: PathLike) -> set[str]:
    """The first column of a table, or the ids of a FASTA file, with what a database's prefix wraps."""
    # An id can hold a comma, so both the first word and the first field count.
    starts = (start for _, line in numbered_lines(path) for start in (line, *split_line(line)[:1]))
    return {alias for start in starts for word in start.removeprefix(">").split()[:1] for alias in aliases(word)}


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
