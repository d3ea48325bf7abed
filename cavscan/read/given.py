"""Proteins as a Python program holds them."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from cavscan.core import Protein
from cavscan.errors import InputError
from cavscan.read.fasta import parse_proteins

# A dot is a stop in a sequence, so proteins.faa would pass for one.
_FILE_NAME = re.compile(r"[^>\n]*([/\\].*|\.[a-z][a-z0-9]{1,6}|\.(?i:fa|faa|fasta|pep|txt|gz))")


def _is_sequence(value: object) -> bool:
    from Bio.Seq import MutableSeq, Seq  # slow to import, and a scan of a file does without

    return isinstance(value, str | Seq | MutableSeq)


def _is_file(value: object) -> bool:
    if isinstance(value, str):
        return len(value) < 4096 and bool(_FILE_NAME.fullmatch(value) or os.path.isfile(value))
    return isinstance(value, os.PathLike | io.IOBase)


def _lines(number: int, name: object, value: object) -> list[str]:
    """One protein as FASTA."""
    if _is_file(value):
        raise InputError(f"{str(value)[:100]!r} looks like a file, not a sequence; give read_proteins(path) instead")
    sequence, header = getattr(value, "seq", value), f"protein{number}" if name is None else str(name)
    if name is None and (identifier := getattr(value, "id", None)) and identifier != "<unknown id>":
        words = str(getattr(value, "description", "")).replace("<unknown description>", "").split()
        header = " ".join([identifier, *words[words[:1] == [identifier] :]])
    if not _is_sequence(sequence):
        raise InputError(f"{header} is of type {type(sequence).__name__}, not a str, Seq, SeqRecord or Protein")
    if not getattr(sequence, "defined", True):
        raise InputError(f"{header} has a length, but no residues")
    if ">" in str(sequence):
        raise InputError(f"{header} holds '>'; give sequences without headers, or all the FASTA text as one string")
    return [f">{header.removeprefix('>')}", *str(sequence).splitlines()]


def _items(given: object) -> Iterable[tuple[object, object]]:
    """Each value with its name, or with None."""
    if hasattr(given, "items"):  # a mapping, or a pandas Series
        return ((name, value) for name, value in given.items())
    single = isinstance(given, str | bytes | io.IOBase) or hasattr(given, "seq") or hasattr(given, "defined")
    if single or not isinstance(given, Iterable):  # A SeqRecord has `seq`, and a Seq has `defined`.
        return [(None, given)]
    return ((None, item) for item in given)


def as_proteins(given: object, *, ungap: bool = False, allow_dna: bool = False) -> Iterator[Protein]:
    """Proteins from a string, Seq, SeqRecord or Protein, an iterable of them, a mapping of ids to them, or FASTA text.

    A Protein passes unchanged. The others are cleaned and checked as a file's records are, and those without an id
    are named by their place: protein1, protein2 and so on.
    """
    if isinstance(given, str) and given.lstrip().startswith(">"):
        yield from parse_proteins(given.splitlines(), ungap=ungap, allow_dna=allow_dna)
        return
    for ready, run in groupby(enumerate(_items(given), 1), key=lambda item: isinstance(item[1][1], Protein)):
        if ready:
            yield from (value for _, (_, value) in run if isinstance(value, Protein))
        else:
            lines = (line for number, item in run for line in _lines(number, *item))
            yield from parse_proteins(lines, ungap=ungap, allow_dna=allow_dna)
