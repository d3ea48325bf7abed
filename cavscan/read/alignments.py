"""Alignments of one family in the formats that Biopython reads, as rows without gaps."""

import io
import re
import warnings
from collections.abc import Callable, Iterable

from Bio import Align, SeqIO
from Bio.SeqRecord import SeqRecord

from cavscan.core import Protein
from cavscan.errors import InputError
from cavscan.read import sniff
from cavscan.read.entries import parsing
from cavscan.system.files import PathLike, numbered_lines


def _text(lines: Iterable[str]) -> io.StringIO:
    return io.StringIO("\n".join(lines) + "\n")


def _clustal(lines: list[str]) -> list[SeqRecord]:
    """Without the marks of conservation, which Biopython refuses once an editor has trimmed their blanks."""
    rows = [line.strip() if line.strip(" \t*:.") else "" for line in lines[1:]]
    alignment = Align.read(_text(["CLUSTAL", *rows, ""]), "clustal")
    if sum(len(row.split()[1]) for row in rows if row) != len(alignment) * alignment.length:
        raise ValueError("its rows differ in length; is it cut short?")
    return list(alignment.sequences)


def _msf(lines: list[str]) -> list[SeqRecord]:
    """In the one dialect that Biopython takes: it opens with PileUp, its type is P, and no gap is a dash."""
    bare = [line.strip() for line in lines]
    if "//" not in bare:
        raise ValueError("no // ends its header")
    header = (re.sub(r"Type: \w", "Type: P", line) for line in bare[: bare.index("//")])
    rows = (line.partition(" ") for line in bare[bare.index("//") + 1 :])
    body = (f"{name} {row.replace('-', '.')}" for name, _, row in rows)
    return list(Align.read(_text(["PileUp", *header, "//", "", *body]), "msf").sequences)


def _phylip(lines: list[str]) -> list[SeqRecord]:
    """Nothing states whether names are cut at ten letters, or whether rows are interleaved, but the sizes tell."""
    count, columns = map(int, lines[0].split())
    for dialect in ("phylip-relaxed", "phylip", "phylip-sequential") if count < len(lines) else ():
        try:
            records = list(SeqIO.parse(_text(lines), dialect))
        except ValueError:
            continue
        if len(records) == count and all(len(record) == columns for record in records):
            return records
    if any(".." in line for line in lines):
        raise ValueError("a dot can be a gap or a repeat of the first row; save it as FASTA or Clustal")
    raise ValueError(f"it is not the {count} rows of {columns} columns that its first line states")


_READERS: dict[str, Callable[[list[str]], list[SeqRecord]]] = {
    sniff.CLUSTAL: _clustal,
    sniff.MSF: _msf,
    sniff.PHYLIP: _phylip,
    sniff.NEXUS: lambda lines: list(SeqIO.parse(_text(lines), "nexus")),
    sniff.PIR: lambda lines: list(SeqIO.parse(_text(lines), "pir")),
}


def read_rows(path: PathLike, found: str) -> list[Protein]:
    """The rows of a file whose format `sniff` has found."""
    lines = "\n".join(line for _, line in numbered_lines(path)).lstrip().split("\n")
    with parsing(f"file as {found}", path), warnings.catch_warnings(action="ignore"):
        rows = [(str(record.id), str(record.seq)) for record in _READERS[found](lines)]
        if not rows:
            raise ValueError("it has no rows; is it cut short?")
    for name, row in rows:
        if foreign := re.search(r"[^A-Za-z*.~?-]", row):
            raise InputError(f"row {name} holds {foreign[0]!r}, which is no residue or gap", path)
    # A question mark is missing data, with which programs pad a row that is short.
    return [
        Protein(name, re.sub("[.~-]", "", row).strip("?").replace("?", "X").upper().rstrip("*")) for name, row in rows
    ]
