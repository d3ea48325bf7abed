"""Alignments of one family, as rows without gaps."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable

from Bio import Align, SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from cavscan.core import Protein
from cavscan.errors import InputError
from cavscan.read import sniff
from cavscan.read.entries import parsing
from cavscan.system.files import PathLike, numbered_lines

_DESCRIPTION = re.compile(r"^(\S+) \S.*\s\s(?=[A-Za-z*.~-]+$)")  # Kalign names a row by its whole FASTA header.
_MSF_NAME = re.compile(r"Name: (.+?)(?: oo)? Len: ?([0-9]{1,9})")
_NEXUS_OPTIONS = 100  # Biopython's time grows with their square.
_DASHED_NAME = re.compile(r"^\s*+(?=\S*[0-9_])(?=\S*-)([^\s'\"\[;=]+)(?=\s)")


def _text(lines: Iterable[str]) -> io.StringIO:
    return io.StringIO("\n".join(lines) + "\n")


def _clustal(lines: list[str]) -> list[SeqRecord]:
    """Without the marks of conservation, which Biopython refuses once an editor has trimmed their blanks."""
    rows = [_DESCRIPTION.sub(r"\1 ", line.strip()) if line.strip(" \t*:.") else "" for line in lines[1:]]
    records = list(Align.read(_text(["CLUSTAL", *rows, ""]), "clustal").sequences)
    widths = [len(row.split()[1]) for row in rows if row]
    if len({sum(widths[index :: len(records)]) for index in range(len(records))}) > 1:
        raise ValueError("its rows differ in length; is it cut short?")
    return records


def _msf(lines: list[str]) -> list[SeqRecord]:
    """Biopython refuses what common aligners write: a name twice, or with a blank, or one that a ruler has too."""
    bare = [" ".join(line.split()) for line in lines]
    if "//" not in bare:
        raise ValueError("no // ends its header")
    stated = [(match[1], int(match[2])) for line in bare[: bare.index("//")] if (match := _MSF_NAME.match(line))]
    rows, by_word = [""] * len(stated), defaultdict(list)
    for index, (name, _) in enumerate(stated):
        by_word[name.split()[0]].append(index)
    for line in filter(lambda line: line.strip("0123456789 "), bare[bare.index("//") + 1 :]):
        if not (
            named := [index for index in by_word[line.split()[0]] if f"{line} ".startswith(f"{stated[index][0]} ")]
        ):
            raise ValueError(f"its header does not name the row {line[:30]!r}")
        index = min(named, key=lambda index: (-len(stated[index][0]), len(rows[index])))
        rows[index] += line.removeprefix(stated[index][0]).replace(" ", "")
    for (name, length), row in zip(stated, rows, strict=True):
        if len(row) != length and not length < len(row) == len(rows[0]):  # Kalign states too few.
            raise ValueError(f"row {name} has {len(row)} of its {length} columns; is it cut short?")
    return [SeqRecord(Seq(row), name.split()[0]) for (name, _), row in zip(stated, rows, strict=True)]


def _nexus(lines: list[str]) -> list[SeqRecord]:
    """ClustalW does not quote a name such as GRB2/4-49, whose dash would start the residues."""
    commands = re.sub(r"\[[^][]*\]", "", " ".join(lines)).split(";")
    if any(command.count("=") > _NEXUS_OPTIONS for command in commands):
        raise ValueError(f"a command has over {_NEXUS_OPTIONS} options")
    return list(SeqIO.parse(_text(_DASHED_NAME.sub(r"'\1'", line) for line in lines), "nexus"))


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
    sniff.NEXUS: _nexus,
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
