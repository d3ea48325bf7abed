"""Annotations of proteins, in whichever table they come."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Literal

from cavscan.core import Call, Motif, Region
from cavscan.errors import InputError
from cavscan.formats import bed, hits, tsv
from cavscan.formats.tables import MAX_HEADER_ROWS, POSITION_NAME, Faults, Row, attributes, decoded, rows
from cavscan.read import counting, domtblout, programs, prosite, sniff, uniprot_table
from cavscan.read.features import Feature, select, without_weak
from cavscan.read.names import motif_named, motif_of_file, motif_of_profile, with_ids
from cavscan.read.notes import uniprot_feature, with_copies_pooled
from cavscan.system.files import PathLike, numbered_lines, rereadable

_BLOCKS = re.compile(r"[0-9]{1,15}(,[0-9]{1,15})+,?")
_SIGNATURE = re.compile(r"[A-Za-z_]+\d{5}|G3DSA:")
_HMMER_REPORT = re.compile(r"# \w*hmm\w* :: ")
_SUMMARY = re.compile(r"(\S+ )?((sub)?totals?|sum|summe|gesamt|mean|average|median)([ :].*)?", re.IGNORECASE)
_ONE_BASED = re.compile(r"(?i:\b(ali|aln|alignment|env|envelope)[ ._]?(start|from)|seqfrom)|Gene.Start|Target.From")
_PARTIAL: dict[str, Literal["N", "C", "NC"]] = {"N": "N", "C": "C", "NC": "NC"}


def _protein(row: Row) -> str:
    if not row[0]:
        raise row.error("the protein (column 1) is missing")
    # A spreadsheet can carry a whole FASTA header, of which the id is the first word.
    return row[0].split()[0]


def _gaps(row: Row, start: int, end: int) -> tuple[tuple[int, int], ...]:
    if not (_BLOCKS.fullmatch(row[10]) and _BLOCKS.fullmatch(row[11])):
        return ()
    sizes, offsets = ([int(value) for value in row[column].rstrip(",").split(",")] for column in (10, 11))
    edges = [start + edge for offset, size in zip(offsets, sizes, strict=False) for edge in (offset, offset + size)]
    if len(sizes) != len(offsets) or 0 in sizes or edges != sorted(edges) or (edges[0], edges[-1]) != (start, end):
        raise row.error("the blocks (columns 11 and 12) must rise from the start to the end without overlap")
    return tuple(zip(edges[1:-1:2], edges[2::2], strict=True))


def _bed(row: Row, unnamed: Motif, named: bool, first: int) -> Feature:
    """`named` says that the first row has a motif, so that a row without one is amiss."""
    if _SUMMARY.fullmatch(row[0]) and (" " not in row[0] or not row[3][:1].isalpha()):
        raise row.error(f"{row[0][:30]!r} sums up other rows, and is no protein; delete this row")
    start, end = row.span(1, 2, first=first)
    if named and not row[3]:
        raise row.error("the motif (column 4) is missing, though the first row has one")
    label, _, name = row[3].partition("|")
    motif = unnamed if row[3] in ("", ".") else motif_named(label, name)
    if first:  # It is no BED, so its further columns can hold anything.
        return Feature(Region(_protein(row), start, end, motif), row.line, labels=tuple(row.fields[6:]))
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
    protein = decoded(_protein(row))
    values = {key.lower(): ",".join(value) for key, value in attributes(row[8]).items()}
    name, note = values.get("name", ""), values.get("note", "")
    if row[1] == "UniProtKB":
        return uniprot_feature(protein, start, end, row[2], note, row.line)
    if "motif" not in values and (row[2] == "protein_match" or "representative" in values):
        # InterProScan 5 and 6. Column 6 is an E-value for some analyses and a score for others, so it cannot rank.
        names = [text for text in (values.get("alias", ""), name) if text not in ("", "-")]
        label, *others = sorted(names, key=lambda text: not _SIGNATURE.match(text)) or [note or row[2]]
        motif = motif_named(label, "".join(others), values.get("signature_desc", note if names else ""))
        return Feature(
            Region(protein, start, end, motif), row.line, row[2], note, analysis=row[1], program="InterProScan"
        )
    score = row.number(5, "score", 0.0)
    if row[1].startswith("ps_scan"):
        region, level = Region(protein, start, end, motif_named(row[2], name), score), values.get("level", "")
        weak = prosite.is_weak(values.get("leveltag", level))
        return Feature(region, row.line, row[2], weak=weak, program=prosite.PROGRAM)
    if name and {"pvalue", "sequence"} <= values.keys():  # FIMO's names end in the protein's id and the strand.
        programs.check_strand(row, 6)
        motif = motif_of_profile(values.get("alias", ""), re.sub(rf"_{re.escape(protein)}[+.]?$", "", name))
        return Feature(Region(protein, start, end, motif, score), row.line, row[2], program="FIMO")
    if "motif" not in values:
        motif = motif_named(name or note or row[2], "", note if name else "")
        return Feature(Region(protein, start, end, motif, score), row.line, row[2], note, program=row[1].strip("."))
    motif = motif_named(values["motif"], "" if name == values["motif"] else name, note, values.get("clan", ""))
    numbers = Row(
        [*row.fields[:8], *(values.get(key, "") for key in ("evalue", "probability", *tsv.ADDED))], row.path, row.line
    )
    probability, columns = tsv.chance(numbers, 9, "probability", 1.0), tsv.motif_span(numbers, 11, 12)
    call = Call(
        *(protein, start, end, motif, score),
        evalue=numbers.number(8, "evalue", 0.0),
        probability=probability,
        presence=tsv.chance(numbers, 10, "presence", probability),
        motif_start=columns[0],
        motif_end=columns[1],
        partial=_PARTIAL.get(values.get("partial", ""), ""),
        level="clan" if values.get("level") == "clan" else "family",
        nested_in=values.get("nested_in", ""),
        lost_to=values.get("lost_to", ""),
        spans_stop="spans_stop" in values,
    )
    return Feature(call, row.line, row[2], note, weak=values.get("significant") == "false")


def _hit(hit: hits.Listed) -> Feature:
    region = Region(hit.protein, hit.start, hit.end, motif_named(hit.query), hit.score)
    return Feature(region, protein_length=hit.protein_length, weak=not hit.significant, program="cavscan search")


def _is_calls(row: Row, stated: int | None) -> bool:
    """Whether this is the header of cavscan's TSV, or a row that has lost it."""
    names = {field.lower() for field in row}
    if names >= {"protein", "motif", "evalue"} or row[8] in ("family", "clan"):
        return True
    if stated is None and names >= {"protein", "start", "end"} and ("motif" in names or names <= set(tsv.COLUMNS)):
        raise row.error(
            "this could be BED, whose starts count from 0, or part of cavscan's TSV, whose starts count from 1; "
            + counting.HOW_TO_TELL
        )
    return False


def _has_envelope(row: Row) -> bool:
    """Whether columns 4 and 5 lie just around columns 2 and 3, as in HMMER's tables, and not as a name and a score."""
    if not row.is_integer(1, 2, 3, 4) or row[5] in ("+", "-", "."):
        return False
    start, end, before, after = (row.integer(column, "position") for column in (1, 2, 3, 4))
    return 0 < before <= start < end <= after < before + 2 * (end - start)


def _read_bed(path: PathLike, header: Row | None, leading: list[Row], faults: Faults) -> list[Feature]:
    """BED, or a table with its first columns that says how it counts. `leading` holds the first rows of data."""
    stated = counting.stated(path)
    for column in (0, 3, 4):
        if header and leading and len(header) >= len(leading[0]) and POSITION_NAME.fullmatch(header[column]):
            raise header.error(
                f"column {column + 1} is headed {header[column][:30]!r}, but BED's columns are the protein, "
                "the start (counted from 0), the end, the motif and a score; put them in that order"
            )
    titles = header.fields if header else []
    # After a start and an end, BED's further columns may hold anything.
    titles = titles[:3] if header and re.fullmatch(r"(chrom)?start|begin|from", header[1], re.IGNORECASE) else titles
    if stated is None and leading and (_ONE_BASED.search(" ".join(titles)) or all(map(_has_envelope, leading))):
        raise leading[0].error(
            "this looks like part of another program's table, which counts from 1; keep all its columns, "
            f"in their order, or {counting.HOW_TO_TELL}"
        )
    unnamed, named = motif_of_file(path), bool(leading) and leading[0][3] not in ("", ".")
    features = list(faults.parse(rows(path, numeric=(1, 2)), lambda row: _bed(row, unnamed, named, stated or 0)))
    if stated is None and leading:
        with faults.at(leading[0].line):
            counting.check_bed(path, header, leading[0])
    return features


def _on_proteins(table: Iterable[Row]) -> Iterator[Row]:
    for row in table:
        if row[2] == "nucleic_acid" or (row[2] == "CDS" and row[6] in ("+", "-") and row[7] in ("0", "1", "2")):
            raise row.error(
                f"a row of type {row[2]} shows that this file annotates DNA, not proteins; "
                "if InterProScan was given DNA, use its TSV"
            )
        yield row


def read_features(path: PathLike, faults: Faults) -> list[Feature]:
    """The good rows of any table of annotations, which must be `rereadable`. The bad ones go to `faults`."""
    found = sniff.format_of_file(path)
    foreign = InputError(f"this looks like {found}, not a table of annotations", path)
    leading = list(islice(rows(path), MAX_HEADER_ROWS + 1))
    stated, opening = counting.stated(path), counting.opening(path)
    if opening and prosite.HEADING.match(opening[0]):
        return list(prosite.read_listing(path, faults))
    # Rows from HMMER's website start with >, as FASTA does.
    if found in sniff.SEQUENCE_FORMATS and not (found == sniff.FASTA and leading and programs.table_of(leading[0])):
        raise foreign
    if _HMMER_REPORT.match(next(numbered_lines(path), (0, ""))[1]):
        raise InputError("this is HMMER's report for reading, not its table; use --domtblout", path)
    if uniprot := uniprot_table.find_header(path):
        return with_copies_pooled(uniprot_table.read_table(*uniprot, faults))
    for index, row in enumerate(leading):
        if _is_calls(row, stated):
            return [Feature(call, line, protein_length=length) for call, line, length in tsv.read_with_lengths(path)]
        if hits.is_of_hits(row):
            return [*map(_hit, hits.read_hits(path))]
        if row.is_integer(*domtblout.WHOLE_NUMBERS):
            return domtblout.read_domains(path, faults)
        if row.is_integer(*range(11, 18)) and not row.is_integer(2):
            raise row.error("this is HMMER's --tblout, which has no positions; use --domtblout")
        if programs.is_overview(row):
            return programs.read_overview(row, faults)
        # Of a pattern's match, ps_scan gives only the place and the motif, and then a tab.
        bare = len(row) == 4 and any(line.endswith(f"\t{row[3]}\t") for line in opening)
        bare = bare and bool(prosite.ACCESSION.fullmatch(row[3])) and not counting.is_named_bed(path)
        if stated != 0 and (bare or prosite.is_match(row)):
            return prosite.read_table(path, faults)
        if table := programs.table_of(row):
            return programs.read_table(path, table, faults)
        if row.is_integer(1, 2) and found != sniff.GFF:
            return _read_bed(path, leading[index - 1] if index else None, leading[index:], faults)
        if row.is_integer(3, 4):
            found = sniff.GFF
            break
    if found in ("", sniff.TABLE):
        return _read_bed(path, None, [], faults)
    if found != sniff.GFF:
        raise foreign
    features = faults.parse(_on_proteins(rows(path, numeric=(3, 4), columns=9)), _gff)
    return with_copies_pooled(list(filter(None, features)))


def read_annotation(path: PathLike) -> list[Feature]:
    """The features that count without being asked for, from a table without a bad row."""
    with rereadable(path) as source:
        features = read_features(source, faults := Faults())
    faults.check()
    return select(features, path, None, None)


def read_regions(path: PathLike) -> list[Region]:
    """BED, GFF3, cavscan's TSV, or the table of another program, told apart by content, in file order.

    cavscan's TSV and GFF3 give Call objects, and so does a loser in its BED. Of UniProt's features, only domains,
    repeats and motifs are read. One error lists all bad lines.
    """
    return [feature.region for feature in read_annotation(path)]


def read_regions_on(path: PathLike, lengths: Mapping[str, int], source: PathLike) -> list[Region]:
    """As `read_regions`, to lay on the proteins of `source`: with their ids, and without HMMER's chance hits."""
    features, faults = without_weak(read_annotation(path), path), Faults()
    regions = with_ids([feature.region for feature in features], lengths)
    stated = {(region.protein, each.protein_length): each for each, region in zip(features, regions, strict=True)}
    for (protein, _), feature in stated.items():
        with faults.at(feature.line):
            if protein in lengths:
                feature.check_length(lengths[protein], path, source)
    faults.check()
    return regions
