"""HMMER's --domtblout, from hmmsearch, hmmscan, phmmer or jackhmmer."""

import re

from cavscan.core import Region
from cavscan.errors import InputError
from cavscan.formats.tables import Faults, Row, split_line
from cavscan.read.features import Feature
from cavscan.read.names import motif_of_profile
from cavscan.system.files import PathLike, numbered_lines

FIELDS = 22
INCLUSION_EVALUE = 0.01
"""HMMER's default for a sequence and for a domain. It reports hits up to 10."""

# Each side has three columns: name, accession, length.
_TARGET, _QUERY = 0, 3
WHOLE_NUMBERS = (2, 5, 9, 10, 15, 16, 17, 18)


def _fits(row: Row, protein: int) -> bool:
    """Whether the positions lie within the lengths, if the protein is on this side."""
    if not row.is_integer(2, 5, 16, 20):
        return True
    length, model_length = row.integer(protein + 2, "length"), row.integer(_QUERY - protein + 2, "length")
    return row.integer(20, "end") <= length and row.integer(16, "end") <= model_length


def _protein_side(table: list[Row], path: PathLike) -> int:
    """For a table without its trailer: positions fit only one way round, or else only profiles have accessions."""
    sides = [side for side in (_TARGET, _QUERY) if all(_fits(row, side) for row in table)]
    if len(sides) == 2:
        sides = [side for side in sides if all(row[side + 1] in ("-", "") for row in table)]
    if len(sides) != 1:
        raise InputError("cannot tell hmmsearch from hmmscan; keep the '# Program:' line that ends the table", path)
    return sides[0]


def _feature(row: Row, protein: int, curated: bool) -> Feature:
    if len(row) < FIELDS:
        raise row.error(f"--domtblout has {FIELDS} fields, but this line has {len(row)}; is the file cut short?")
    model = _QUERY - protein
    description = row[FIELDS] if model == _TARGET and row[FIELDS] != "-" else ""
    motif = motif_of_profile(row[model], row[model + 1], description)
    region = Region(row[protein], *row.span(17, 18, first=1), motif, row.number(13, "score"))
    weak = max(row.number(6, "E-value"), row.number(11, "c-Evalue")) > INCLUSION_EVALUE and not curated
    length = row.integer(protein + 2, "length")
    return Feature(region, row.line, protein_length=length, weak=weak, raw=True, curated=curated, program="HMMER")


def read_domains(path: PathLike, faults: Faults) -> list[Feature]:
    """Every domain, by its alignment coordinates. Tables that were joined with cat each follow their own trailer."""
    features: list[Feature] = []
    table: list[Row] = []
    program, curated = "", False
    headers: list[list[str]] = []  # A table that has been through a spreadsheet or pandas has titles without a #.

    def finish() -> None:
        side = _QUERY if program == "hmmscan" else _TARGET if program or not table else _protein_side(table, path)
        features.extend(faults.parse(table, lambda row: _feature(row, side, curated)))
        table.clear()

    for number, line in numbered_lines(path):
        if match := re.match(r'"?# Program:\s+(\w+)', line):
            program = match[1]
        elif line.lstrip('"').startswith("# Option settings:"):
            curated = " --cut_" in line
            finish()
            program, curated = "", False
        elif line.strip(' \t,;"') and not line.lstrip(' "').startswith("#"):
            row = Row(line.strip().split(None, FIELDS), path, number)
            row = row if row.is_integer(*WHOLE_NUMBERS) else Row(split_line(line), path, number)
            if row.fields in headers or not (table or features or any(map(row.is_integer, WHOLE_NUMBERS))):
                headers.append(row.fields)
                program = "hmmsearch" if "Target Ali. Start" in row.fields else program  # from HMMER's website
            else:
                table.append(row)
    finish()
    return features
