"""Matches of PROSITE's patterns and profiles, from ps_scan or ScanProsite. All count from 1 and include the end."""

import re
from collections.abc import Iterator

from cavscan.core import Region
from cavscan.formats.tables import Faults, Row, rows
from cavscan.read.features import Feature
from cavscan.read.names import motif_named
from cavscan.system.files import PathLike, numbered_lines

PROGRAM = "PROSITE"
ACCESSION = re.compile(r"PS[0-9]{5}|USER(PAT)?[0-9]+")
HEADING = re.compile(rf">(\S+) : ({ACCESSION.pattern})(?: |$)")
"""Of a protein's matches of one motif, in what ps_scan prints by default. The motif's name and description follow."""
_MATCH = re.compile(r"\s*([0-9]+) - ([0-9]+)(\s+[A-Za-z.*-]+)?(?:\s+L=(\S+))?\s*")


def is_weak(level: str) -> bool:
    """A level under 0 is that of a match which PROSITE does not trust."""
    return level.lstrip("( ").startswith("-") and any(map(str.isdigit, level))


def is_match(row: Row) -> bool:
    """Whether it has the further columns of these tables, and not those of a BED that names PROSITE's motifs."""
    thick = row[5] in ("+", "-", ".") and (row.is_integer(6, 7) or row.is_integer(4))
    return bool(row.is_integer(1, 2) and ACCESSION.fullmatch(row[3]) and len(row) > 6 and not thick)


def _feature(row: Row) -> Feature:
    if not (row[0] and row[3]):
        raise row.error("the protein (column 1) or the motif (column 4) is missing")
    # ps_scan has two positions in the profile and a raw score where ScanProsite has the motif's name.
    name, score, level = ("", 7, 8) if len(row) > 8 or row.is_integer(4) else (row[4].strip("."), 5, 6)
    motif, span = motif_named(row[3], "" if name == "NA" else name), row.span(1, 2, first=1)
    region = Region(row[0].split()[0], *span, motif, row.number(score, "score", 0.0))
    return Feature(region, row.line, weak=is_weak(row[level]), program=PROGRAM)


def read_table(path: PathLike, faults: Faults) -> list[Feature]:
    """ps_scan's pff and epff, and ScanProsite's table."""
    return list(faults.parse(rows(path, numeric=(1, 2)), _feature))


def read_listing(path: PathLike, faults: Faults) -> Iterator[Feature]:
    """What ps_scan prints by default. A long match goes on in lines without positions."""
    protein, motif = "", motif_named("")
    for number, line in numbered_lines(path):
        with faults.at(number):
            if heading := HEADING.match(line):
                protein, motif = heading[1], motif_named(heading[2], *line[heading.end() :].strip().split(None, 1))
            elif found := _MATCH.fullmatch(line):
                region = Region(protein, *Row([found[1], found[2]], path, number).span(0, 1, first=1), motif)
                yield Feature(region, number, weak=is_weak(found[4] or ""), program=PROGRAM)
            elif not re.fullmatch(r"\s*[A-Za-z.*-]*(\s+L=\S+)?", line.rstrip()):
                raise Row([], path, number).error("neither a heading of ps_scan nor a match such as `57 - 77`")
