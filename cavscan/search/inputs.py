"""Telling apart the files that a search is given, and checking them before any work is done."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cavscan.core import Protein
from cavscan.dictionary import WORDS, Dictionary
from cavscan.dna.source import Translation, is_dna, open_source
from cavscan.errors import InputError, UsageError
from cavscan.index import Index
from cavscan.index.file import is_index
from cavscan.read import sniff
from cavscan.read.fasta import read_proteins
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


def _is_dictionary(path: PathLike) -> bool:
    return binary_kind(path) == DICTIONARY or (path in WORDS and not Path(path).is_file())


def read_queries(path: PathLike, dna: Translation, **reading: bool) -> tuple[Dictionary | Iterator[Protein], int]:
    """And their number. The file is read twice. `dna` applies only if it holds DNA."""
    if is_index(path):
        raise UsageError(f"{path} is an index, which holds targets; give the queries first, as FASTA or a dictionary")
    if _is_dictionary(path):
        return (dictionary := Dictionary.load(path)), len(dictionary.motifs)
    if (found := sniff.format_of_file(path)) in sniff.ALIGNMENTS:
        raise UsageError(f"{path} looks like {found}; add --alignment to search with it as one motif")
    skip = reading.get("skip_invalid", False)
    if not reading.get("allow_dna") and is_dna(path):
        queries = [*_short_enough(open_source(path, dna, **reading).proteins, path, skip, warn=True)]
        return iter(queries), len(queries)
    count = sum(1 for _ in _short_enough(read_proteins(path, **reading), path, skip, warn=True))
    return _short_enough(read_proteins(path, **reading, checked=True), path, skip, warn=False), count


def read_scanned(path: PathLike, dna: Translation, **reading: bool) -> list[Protein]:
    """The proteins of which parts will be the queries, so that they can have any length."""
    if is_index(path):
        return [*Index(path)]
    if _is_dictionary(path):
        raise UsageError("--uncalled needs the proteins that were scanned as the queries, not a dictionary")
    return [*open_source(path, dna if is_dna(path) else Translation(), **reading).proteins]


class Targets(NamedTuple):
    given: list[Index] | Iterator[Protein]
    residues: int | None
    """Those that are still to be embedded, if that is known."""
    from_dna: bool


def read_targets(paths: Sequence[PathLike], dna: Translation, **reading: bool) -> Targets:
    if len(paths) == 1 and not is_index(paths[0]):
        proteins, census, from_dna = open_source(paths[0], dna, **reading)
        return Targets(proteins, census.residues if census else None, from_dna)
    dna.refuse(paths[0], "an index")
    for path, times in Counter(Path(path).resolve() for path in paths).items():
        if times > 1:
            raise UsageError(f"{path} is given {times} times")
    indexes = [*map(Index, paths)]
    return Targets(indexes, 0, {index.from_dna for index in indexes if len(index)} == {True})


def share_translation(queries: PathLike, targets: PathLike, dna: Translation) -> tuple[Translation, Translation]:
    """The options for the queries and for the targets. What is saved is the targets', unless only queries are DNA."""
    if dna.given and not is_stream(targets) and not is_dna(targets) and is_dna(queries):
        return dna, Translation()
    return replace(dna, save_proteins=None, save_genes=None), dna
