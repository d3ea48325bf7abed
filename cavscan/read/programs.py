"""Other programs' tables of domains. All count from 1 and include the end. A new one is a line of TABLES."""

import re

from cavscan.core import Call, Region
from cavscan.formats.headed import uncell
from cavscan.formats.tables import Faults, Row, rows
from cavscan.read.features import Feature
from cavscan.read.names import motif_named
from cavscan.system.files import PathLike

TABLES = {
    "InterProScan": "protein md5 length analysis motif description start end",
    "HMMER's website": "protein start end # # motif name # # # score - - significant outcompeted clan",
    "pfam_scan": "protein start end # # motif name - # # # score - - clan",
    "eggNOG-mapper": "protein motif evalue score length # # start end coverage",
    "dbCAN": "motif # protein length evalue # # start end coverage",
    "dbCAN-sub": "motif - - - # protein length evalue # # start end coverage",
}
"""What each column holds. `#` is a whole number of no use here, and `-` is anything else of no use.

InterProScan's ninth column is an E-value for some analyses and a score for others, so it cannot rank regions.
"""

# A table is the first of TABLES whose columns look like this in its first row.
_LOOKS = {
    **dict.fromkeys(("#", "start", "end", "length"), r"[0-9]+(\.0+)?"),
    "md5": r"[0-9a-fA-F]{32}|-?",
    "motif": r"(?![-+.?]$).*",  # not BED's strand
    "name": r"(?![0-9.]+$).*",
    "evalue": r"[0-9]([.,][0-9]+)?([eE][-+]?[0-9]+)?",
    "coverage": r"[01]([.,][0-9]+)?|.*[eE]-[0-9]+",
}


def columns_of(row: Row) -> list[str] | None:
    """The columns of the table that has rows like this one."""
    for columns in map(str.split, TABLES.values()):
        if all(re.fullmatch(_LOOKS.get(role, ".*"), row[column]) for column, role in enumerate(columns)):
            return columns
    return None


def _feature(row: Row, at: dict[str, int], program: str) -> Feature:
    def text(role: str) -> str:
        return uncell(row[at[role]]) if role in at and row[at[role]] != "-" else ""

    span = row.span(at["start"], at["end"], first=1)
    # A whole FASTA header can stand for the protein, and a profile's file for the motif.
    header, label = text("protein").removeprefix(">").split(), text("motif").removesuffix(".hmm")
    for role, value in (("protein", header), ("motif", label)):
        if not value:
            raise row.error(f"the {role} (column {at[role] + 1}) is missing")
    motif = motif_named(label, text("name"), text("description"), text("clan") if text("clan")[:2] == "CL" else "")
    fields = (header[0], *span, motif, row.number(at["score"], "score") if "score" in at else 0.0)
    region = Call(*fields, lost_to="unknown") if text("outcompeted") in ("1", "1.0") else Region(*fields)
    length = row.integer(at["length"], "length") if "length" in at else None
    weak = text("significant") in ("0", "0.0")
    return Feature(region, row.line, protein_length=length, weak=weak, analysis=text("analysis"), program=program)


def read_table(path: PathLike, columns: list[str], faults: Faults) -> list[Feature]:
    at = {role: column for column, role in enumerate(columns)}
    program = next(name for name, own in TABLES.items() if own.split() == columns)
    return list(faults.parse(rows(path, numeric=(at["start"], at["end"])), lambda row: _feature(row, at, program)))
