"""Other programs' tables of domains. All count from 1 and include the end. A new one is a line of TABLES."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cavscan.core import Call, Region
from cavscan.formats.headed import uncell
from cavscan.formats.tables import Faults, Row, rows
from cavscan.read.domtblout import INCLUSION_EVALUE
from cavscan.read.features import NEURAL, Feature
from cavscan.read.names import motif_of_profile
from cavscan.system.files import PathLike


class Table(NamedTuple):
    program: str
    columns: str
    """What each holds. `#` is a whole number of no use here, and `-` is anything else of no use."""


_WEBSITE = "HMMER's website"
_WEBSITE_SCAN = "name accession clan # # start end # # bits evalue evalue description"
# `bits` is the score of a hit that has not yet competed with those that it overlaps. InterProScan's ninth column is an
# E-value for some analyses and a score for others, so it cannot rank regions.
TABLES = (
    Table(_WEBSITE, "protein - length name # evalue - - # # conditional - bits - # # start end # #"),
    Table(_WEBSITE, f"protein {_WEBSITE_SCAN}"),
    Table("InterProScan", "protein md5 length analysis accession description start end - source"),
    Table(_WEBSITE, "protein start end # # accession name # # # score - - significant outcompeted clan"),
    Table("pfam_scan", "protein start end # # accession name - # # # score - significant clan"),
    Table("eggNOG-mapper", "protein name evalue score length # # start end coverage"),
    Table("dbCAN", "name # protein length evalue # # start end coverage"),
    Table("dbCAN-sub", "name - - - # protein length evalue # # start end coverage"),
    Table("FIMO", "accession name protein start end strand odds evalue"),
    Table("FIMO", "accession protein start end strand odds evalue"),  # before version 4.11.3
)
REFUSED = {
    _WEBSITE_SCAN: "this table from HMMER's website does not name its protein; add a first column with the id",
    "- - identity # # # # # # # evalue identity": (
        "this is a table of BLAST, DIAMOND or MMseqs2, where either side could be the protein; make BED of one side"
    ),
    "- - evalue - groups": "eggNOG-mapper's annotations have no positions; give the .emapper.pfam of --pfam_realign",
}

# A table is the first of TABLES whose columns look like this in its first row.
_LOOKS = {
    **dict.fromkeys(("#", "start", "end", "length"), r"[0-9]+(\.0+)?"),
    "md5": r"[0-9a-fA-F]{32}|-?",
    "accession": r"(?![-+.?]$).*",  # not BED's strand
    "name": r"(?![0-9.+-]+$).*",
    "identity": r"[0-9.,eE+]+",
    "evalue": r"[0-9]([.,][0-9]+)?([eE][-+]?[0-9]+)?",
    "coverage": r"[01]([.,][0-9]+)?|.*[eE]-[0-9]+",
    "strand": r"[-+.]?|NA",
    "odds": r"-?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?",
    "groups": r"\w+@[0-9]+.*",
}
_OVERVIEW_COLUMNS = ("hmmer", "dbcan_hmm")  # before and since dbCAN 5
_OVERVIEW_DOMAIN = re.compile(r"([^()]+)\(([0-9]+)-([0-9]+)\)")


def _fits(row: Row, columns: str) -> bool:
    return all(re.fullmatch(_LOOKS.get(role, ".*"), row[column]) for column, role in enumerate(columns.split()))


def table_of(row: Row) -> Table | None:
    """The table that has rows like this one. One that is known, but of no use, is refused."""
    table = next((table for table in TABLES if _fits(row, table.columns)), None)
    if not table and (cause := next((cause for columns, cause in REFUSED.items() if _fits(row, columns)), None)):
        raise row.error(cause)
    return table


def check_strand(row: Row, column: int) -> None:
    if row[column] == "-":
        raise row.error("this match is on the reverse strand, so FIMO was given DNA, not proteins")


def _feature(row: Row, at: dict[str, int], program: str) -> Feature:
    def text(role: str) -> str:
        return uncell(row[at[role]]) if role in at and row[at[role]] != "-" else ""

    if "strand" in at:
        check_strand(row, at["strand"])
    span = row.span(at["start"], at["end"], first=1)
    if not (header := text("protein").removeprefix(">").split()):  # A whole FASTA header can stand for the protein.
        raise row.error(f"the protein (column {at['protein'] + 1}) is missing")
    if not (text("accession") or text("name")):
        raise row.error(f"the motif (column {at.get('accession', at.get('name', 0)) + 1}) is missing")
    clan = text("clan") if text("clan")[:2] == "CL" else ""
    motif = motif_of_profile(text("name"), text("accession"), text("description"), clan)
    score = next((row.number(at[role], "score") for role in ("score", "bits", "odds") if role in at), 0.0)
    fields = (header[0], *span, motif, score)
    by_chance = "conditional" in at and row.number(at["conditional"], "conditional E-value") > INCLUSION_EVALUE
    return Feature(
        Call(*fields, lost_to="unknown") if text("outcompeted") in ("1", "1.0") else Region(*fields),
        row.line,
        protein_length=row.integer(at["length"], "length") if "length" in at else None,
        weak=by_chance or text("significant") in ("0", "0.0"),
        raw="bits" in at,
        analysis=NEURAL if text("source") == NEURAL else text("analysis"),
        program=program,
    )


def read_table(path: PathLike, table: Table, faults: Faults) -> list[Feature]:
    at = {role: column for column, role in enumerate(table.columns.split())}
    # eggNOG-mapper can list a protein without hits as a row of dashes.
    hits = (row for row in rows(path, numeric=(at["start"], at["end"])) if set(row.fields[1:]) != {"-"})
    return list(faults.parse(hits, lambda row: _feature(row, at, table.program)))


def is_overview(row: Row) -> bool:
    """Whether this is the header of dbCAN's overview, which has a row for each protein."""
    return "gene id" in (titles := set(map(str.lower, row))) and not titles.isdisjoint(_OVERVIEW_COLUMNS)


def read_overview(header: Row, faults: Faults) -> list[Feature]:
    """The domains that HMMER found, from cells such as `GH5_2(5-164)+CBM6(170-290)`."""
    titles = [title.lower() for title in header]
    protein, column = titles.index("gene id"), next(titles.index(it) for it in _OVERVIEW_COLUMNS if it in titles)

    def domains(row: Row) -> Iterator[Feature]:
        for text in row[column].split("+") if row[column] not in ("", "-", "N", "NA") else ():
            if not (match := _OVERVIEW_DOMAIN.fullmatch(text)):
                raise row.error(f"column {column + 1} holds {text[:30]!r}, not a domain such as GH5(5-164)")
            domain = Row([row[protein], *match.groups()], row.path, row.line)
            yield _feature(domain, {"protein": 0, "name": 1, "start": 2, "end": 3}, "dbCAN")

    table = (row for row in rows(header.path) if row.line > header.line and row.fields != header.fields)
    return [feature for found in faults.parse(table, lambda row: list(domains(row))) for feature in found]
