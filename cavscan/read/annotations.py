"""Annotations of proteins, in whichever table they come."""

import re
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Literal

from cavscan.core import Call, Motif, Region
from cavscan.errors import InputError
from cavscan.formats import bed, tsv
from cavscan.formats.headed import uncell
from cavscan.formats.tables import MAX_HEADER_ROWS, Faults, Row, attributes, decoded, rows
from cavscan.read import domtblout, sniff
from cavscan.read.features import Feature, select, uniprot_feature, without_weak
from cavscan.read.names import motif_named, motif_of_file, with_ids
from cavscan.system.files import PathLike, numbered_lines, rereadable

_BLOCKS = re.compile(r"[0-9]{1,15}(,[0-9]{1,15})+,?")
_PFAM = re.compile(r"PF\d{5}")
_HMMER_REPORT = re.compile(r"# \w*hmm\w* :: ")
_POSITION_NAME = re.compile(r"(?:.*[_. ]|ali|aln|env|seq|chrom)?(?:start|begin|from|end|stop|to)", re.IGNORECASE)
_PARTIAL: dict[str, Literal["N", "C", "NC"]] = {"N": "N", "C": "C", "NC": "NC"}


def _protein(row: Row) -> str:
    if not row[0]:
        raise row.error("the protein (column 1) is missing")
    # InterProScan and spreadsheets can carry a whole FASTA header, of which the id is the first word.
    return row[0].split()[0]


def _gaps(row: Row, start: int, end: int) -> tuple[tuple[int, int], ...]:
    if not (_BLOCKS.fullmatch(row[10]) and _BLOCKS.fullmatch(row[11])):
        return ()
    sizes, offsets = ([int(value) for value in row[column].rstrip(",").split(",")] for column in (10, 11))
    edges = [start + edge for offset, size in zip(offsets, sizes, strict=False) for edge in (offset, offset + size)]
    if len(sizes) != len(offsets) or 0 in sizes or edges != sorted(edges) or (edges[0], edges[-1]) != (start, end):
        raise row.error("the blocks (columns 11 and 12) must rise from the start to the end without overlap")
    return tuple(zip(edges[1:-1:2], edges[2::2], strict=True))


def _bed(row: Row, unnamed: Motif) -> Feature:
    start, end = row.span(1, 2, first=0)
    label, _, name = row[3].partition("|")
    motif = unnamed if row[3] in ("", ".") else motif_named(label, name)
    fields = (_protein(row), start, end, motif, row.number(4, "score", 0.0))
    if row[8] == bed.LOSER_COLOUR and row[6] == row[7]:
        return Feature(Call(*fields, lost_to="unknown"), row.line)
    return Feature(Region(*fields), row.line, labels=tuple(row.fields[6:]), gaps=_gaps(row, start, end))


def _gff(row: Row) -> Feature | None:
    start, end = row.span(3, 4, first=1)
    if row[6] not in ("+", "-", ".", "?"):
        raise row.error(f"the strand (column 7) is {row[6][:30]!r}, where GFF has +, - or .")
    if row[2] == "polypeptide":  # InterProScan's row for the whole protein
        return None
    protein, score = decoded(_protein(row)), row.number(5, "score", 0.0)
    values = {key.lower(): ",".join(value) for key, value in attributes(row[8]).items()}
    name, note = values.get("name", ""), values.get("note", "")
    if row[1] == "UniProtKB":
        return uniprot_feature(protein, start, end, row[2], note, row.line)
    if "motif" not in values:
        motif = motif_named(name or note or row[2], "", values.get("signature_desc", note if name else ""))
        other = row[2] == "protein_match" and not _PFAM.fullmatch(motif.id)
        return Feature(Region(protein, start, end, motif, score), row.line, row[2], note, other_analysis=other)
    motif = motif_named(values["motif"], "" if name == values["motif"] else name, note, values.get("clan", ""))
    numbers = Row([*row.fields[:8], values.get("evalue", ""), values.get("probability", "")], row.path, row.line)
    call = Call(
        *(protein, start, end, motif, score),
        evalue=numbers.number(8, "evalue", 0.0),
        probability=numbers.number(9, "probability", 1.0),
        partial=_PARTIAL.get(values.get("partial", ""), ""),
        level="clan" if values.get("level") == "clan" else "family",
        nested_in=values.get("nested_in", ""),
        lost_to=values.get("lost_to", ""),
        spans_stop="spans_stop" in values,
    )
    return Feature(call, row.line, row[2], note)


def _interproscan(row: Row) -> Feature:
    start, end = row.span(6, 7, first=1)
    if not row[4]:
        raise row.error("the signature (column 5) is missing")
    # Column 9 is an E-value for some analyses and a score for others, so it cannot rank regions.
    motif = motif_named(uncell(row[4]), "", "" if row[5] == "-" else uncell(row[5]))
    region = Region(uncell(_protein(row)), start, end, motif)
    other = not _PFAM.fullmatch(motif.id)
    return Feature(region, row.line, row[3], protein_length=row.integer(2, "length"), other_analysis=other)


def _pfam_scan(row: Row) -> Feature:
    motif = motif_named(row[5], row[6], "", row[14] if row[14].startswith("CL") else "")
    return Feature(Region(_protein(row), *row.span(1, 2, first=1), motif, row.number(11, "score")), row.line)


def _table(parse: Callable[[Row], Feature | None], path: PathLike, faults: Faults, start: int) -> list[Feature]:
    """`start` is the column of the start, which the end follows."""
    table = rows(path, numeric=(start, start + 1), columns=9 if parse is _gff else None)
    return [feature for feature in faults.parse(table, parse) if feature]


def _is_calls(row: Row) -> bool:
    """Whether this is the header of cavscan's TSV, or a row that has lost it."""
    names = {field.lower() for field in row}
    if names >= {"protein", "motif", "evalue"} or row[8] in ("family", "clan"):
        return True
    if names >= {"protein", "start", "end"} and ("motif" in names or names <= set(tsv.COLUMNS)):
        raise row.error(
            "this could be BED, whose starts count from 0, or part of cavscan's TSV, whose starts count from 1; "
            "for BED, put # before this header, and for the TSV, keep all its columns"
        )
    return False


def read_features(path: PathLike, faults: Faults) -> list[Feature]:
    """The good rows of any table of annotations, which must be `rereadable`. The bad ones go to `faults`."""
    found = sniff.format_of_file(path)
    if found in sniff.SEQUENCE_FORMATS:
        raise InputError(f"this looks like {found}, not a table of annotations", path)
    if _HMMER_REPORT.match(next(numbered_lines(path), (0, ""))[1]):
        raise InputError("this is HMMER's report for reading, not its table; use --domtblout", path)
    header = None
    for row in islice(rows(path), MAX_HEADER_ROWS + 1):
        if _is_calls(row):
            return [Feature(call) for call in tsv.read_calls(path)]
        if row.is_integer(2, 5, 9, 10, 15, 16, 17, 18):
            return domtblout.read_domains(path, faults)
        if row.is_integer(*range(11, 18)) and not row.is_integer(2):
            raise row.error("this is HMMER's --tblout, which has no positions; use --domtblout")
        if row.is_integer(2, 6, 7) and re.fullmatch(r"[0-9a-fA-F]{32}|-?", row[1]):
            return _table(_interproscan, path, faults, 6)
        if row.is_integer(1, 2, 3, 4, 8, 9, 10) and len(row[5]) > 1:
            return _table(_pfam_scan, path, faults, 1)
        if row.is_integer(1, 2):
            for column in (0, 3, 4):
                if header and len(header) >= len(row) and _POSITION_NAME.fullmatch(header[column]):
                    raise header.error(
                        f"column {column + 1} is headed {header[column][:30]!r}, but BED's columns are the protein, "
                        "the start (counted from 0), the end, the motif and a score; put them in that order"
                    )
            break
        if row.is_integer(3, 4):
            return _table(_gff, path, faults, 3)
        header = row
    if found == sniff.GFF:
        return _table(_gff, path, faults, 3)
    unnamed = motif_of_file(path)
    return _table(lambda row: _bed(row, unnamed), path, faults, 1)


def read_annotation(path: PathLike) -> list[Feature]:
    """The features that count without being asked for, from a table without a bad row."""
    with rereadable(path) as source:
        features = read_features(source, faults := Faults())
    faults.check()
    return select(features, path, None, None)


def read_regions(path: PathLike) -> list[Region]:
    """BED, GFF3, cavscan's TSV, --domtblout, pfam_scan or InterProScan TSV, told apart by content, in file order.

    cavscan's TSV and GFF3 give Call objects, and so does a loser in its BED. Of UniProt's GFF, only domains, repeats
    and motifs are read. One error lists all bad lines.
    """
    return [feature.region for feature in read_annotation(path)]


def read_regions_on(path: PathLike, lengths: Mapping[str, int], source: PathLike) -> list[Region]:
    """As `read_regions`, to lay on the proteins of `source`: with their ids, and without HMMER's chance hits."""
    features, faults = without_weak(read_annotation(path), path), Faults()
    regions = with_ids([feature.region for feature in features], lengths)
    for feature, region in zip(features, regions, strict=True):
        with faults.at(feature.line):
            if region.protein in lengths:
                feature.check_length(lengths[region.protein], path, source)
    faults.check()
    return regions
