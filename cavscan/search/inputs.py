"""Telling apart the files that a search is given, and checking them before any work is done."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cavscan.core import Protein
from cavscan.dictionary import DEFAULT_NAME, Dictionary
from cavscan.errors import InputError, UsageError
from cavscan.index import Index
from cavscan.index.file import is_index
from cavscan.read import sniff
from cavscan.read.fasta import check_proteins, read_proteins
from cavscan.search.query import checked_length
from cavscan.system.files import PathLike, is_stream
from cavscan.system.signatures import DICTIONARY, binary_kind

log = logging.getLogger(__name__)


def _short_enough(proteins: Iterable[Protein], path: PathLike, skip: bool, warn: bool) -> Iterator[Protein]:
    for protein in proteins:
        try:
            yield checked_length(protein)
        except InputError as error:
            if not skip:
                raise InputError(f"{error}; cut it into parts, or add --skip-invalid", path) from None
            if warn:
                log.warning("%s; skipped", error)


def read_queries(path: PathLike, **reading: bool) -> tuple[Dictionary | Iterator[Protein], int]:
    """And their number. The file is read twice."""
    if is_index(path):
        raise UsageError(f"{path} is an index, which holds targets; give the queries first, as FASTA or a dictionary")
    if binary_kind(path) == DICTIONARY or (path == DEFAULT_NAME and not Path(path).is_file()):
        return (dictionary := Dictionary.load(path)), len(dictionary.motifs)
    if (found := sniff.format_of_file(path)) in sniff.ALIGNMENTS:
        raise UsageError(f"{path} looks like {found}; add --alignment to search with it as one motif")
    skip = reading.get("skip_invalid", False)
    count = sum(1 for _ in _short_enough(read_proteins(path, **reading), path, skip, warn=True))
    return _short_enough(read_proteins(path, **reading, checked=True), path, skip, warn=False), count


def read_targets(paths: Sequence[PathLike], **reading: bool) -> tuple[list[Index] | Iterator[Protein], int | None]:
    """And the residues that are still to be embedded, if that is known."""
    if len(paths) == 1 and not is_index(paths[0]):
        census = None if is_stream(paths[0]) else check_proteins(paths[0], **reading)
        return read_proteins(paths[0], **reading, checked=census is not None), census.residues if census else None
    for path, times in Counter(Path(path).resolve() for path in paths).items():
        if times > 1:
            raise UsageError(f"{path} is given {times} times")
    return [*map(Index, paths)], 0
