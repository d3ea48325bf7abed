"""The lines of a GFF3 or GTF file that bear on coding sequences, gathered by transcript."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from cavscan.cds import Piece
from cavscan.errors import InputError
from cavscan.formats.tables import Row, attributes, rows
from cavscan.system.files import PathLike, numbered_pieces, rereadable

Attributes = dict[str, list[str]]

_CDS = ("cds", "so:0000316")
_TRANSCRIPT = ("mrna", "transcript")
_PRODUCT = ("polypeptide", "protein")
_PHASES = {"0": 0, "1": 1, "2": 2, ".": None, "": None}
_WANTED = {*_CDS, *_TRANSCRIPT, *_PRODUCT, "stop_codon"}
# A piece of a protein, by the names of the Sequence Ontology and of GenBank.
_PEPTIDE = re.compile(r"(mature_protein|(signal_|transit_|pro|mat_|sig_)peptide)(_region)?(_of_cds)?")
_SEQUENCE_REGION = re.compile(r"##sequence-region\s+(\S+)\s+1\s+([0-9]{1,15})\s*")
_METAEUK_LINE = re.compile(r"_CDS(_\d+)?$")


class Line(NamedTuple):
    """A CDS line."""

    piece: Piece
    phase: int | None
    id: str
    rank: int | None
    """Its place in the transcript, where `part` or `exon_number` gives one."""
    row: int
    """Its place among the file's features."""


class Key(NamedTuple):
    """What the lines of one coding sequence share. The contig is empty for a trans-spliced one."""

    contig: str
    gene: str
    transcript: str
    protein: str
    peptide: bool
    """Whether they code for a piece that is cut from a protein, such as a virus's mature peptide."""


@dataclass(slots=True)
class Coding:
    """CDS lines with one key, and the source and attributes of the first."""

    source: str
    attributes: Attributes
    lines: list[Line] = field(default_factory=list)


@dataclass(slots=True)
class Transcript:
    """What the lines other than CDS say of a transcript id on one contig."""

    spans: set[Piece] = field(default_factory=set)
    stops: set[Piece] = field(default_factory=set)
    aliases: list[str] = field(default_factory=list)
    frameshift: bool = False


@dataclass(slots=True)
class Features:
    codings: dict[Key, Coding] = field(default_factory=dict)
    transcripts: defaultdict[tuple[str, str], Transcript] = field(default_factory=lambda: defaultdict(Transcript))
    """By contig and id."""
    circles: dict[str, int] = field(default_factory=dict)
    """The lengths of circular contigs."""
    lengths: dict[str, int] = field(default_factory=dict)
    """Of the contigs that have a ##sequence-region line."""
    by_contig: defaultdict[str, list[Coding]] = field(default_factory=lambda: defaultdict(list))


def first(values: Attributes, *keys: str) -> str:
    """The first value that any of the keys has."""
    return next((value for key in keys for value in values.get(key, ()) if value), "")


def jgi_name(values: Attributes) -> str:
    """JGI numbers its proteins. The prefix keeps a number apart from those of transcripts."""
    return f"jgi|{number}" if (number := first(values, "proteinId")) else ""


def is_trans_spliced(values: Attributes) -> bool:
    return any("trans-splicing" in exception for exception in values.get("exception", ()))


def _transcript_ids(values: Attributes) -> list[str]:
    """GFF3 lets transcripts share a line. A prokaryote's CDS may stand alone, and GFF2 names it by a bare word."""
    own = first(values, "ID", "transcript_id", "gene_id", "locus_tag", "Name", "name") or next(iter(values), "")
    return values.get("Parent") or [first(values, "transcript_id") or own]


def _has_frameshift(values: Attributes) -> bool:
    """Aligners of proteins keep a frameshift inside a CDS line, and count it or put it in GFF3's Gap."""
    counted = first(values, "Frameshift", "frameshift", "frameshifts").lower() not in ("", "0", "false")
    return counted or not {"F", "R"}.isdisjoint(first(values, "Gap"))


def _place(features: Features, row: Row) -> Piece:
    contig = unquote(row[0])
    if not contig or not contig.isprintable():
        raise row.error(f"the contig (column 1) is {row[0][:30]!r}, which BED cannot hold")
    start, end, circle = row.integer(3, "start"), row.integer(4, "end"), features.circles.get(contig, 0)
    # Ensembl writes a feature across the origin with a start that is negative, or after the end.
    if start < 0 < end or 0 < end < start:
        return Piece(contig, start - 1 + circle * (start < 0), end + circle, row[6])
    return Piece(contig, *row.span(3, 4, first=1), row[6])


def _add_cds(features: Features, row: Row, index: int, piece: Piece, values: Attributes, peptide: bool) -> None:
    if row[7] not in _PHASES:
        raise row.error(f"the phase (column 8) is {row[7][:30]!r}, not 0, 1, 2 or .")
    if "TCS_ID" in values:  # MetaEuk's Parent is an exon, and its ID, if it has one, is the protein that it aligned.
        values = {"Parent": [_METAEUK_LINE.sub("", ",".join(values["TCS_ID"]))]}
    rank = first(values, "part", "exon_number").partition("/")[0]
    line = Line(piece, _PHASES[row[7]], first(values, "ID"), int(rank[:9]) if rank.isdecimal() else None, index)
    contig = "" if is_trans_spliced(values) else piece.contig
    # A peptide's Parent is the CDS, which the protein's other peptides share.
    for transcript in [first(values, "ID", "protein_id", "Name")] if peptide else _transcript_ids(values):
        key = Key(contig, first(values, "gene_id"), transcript, first(values, "protein_id"), peptide)
        if key not in features.codings:
            features.by_contig[contig].append(features.codings.setdefault(key, Coding(row[1], values)))
        features.codings[key].lines.append(line)
        if _has_frameshift(values):
            features.transcripts[piece.contig, transcript].frameshift = True


def _add(features: Features, row: Row, index: int) -> None:
    kind = row[2].lower()
    if len(row) < 8 or (kind in _CDS and len(row) < 9):
        raise row.error(f"GFF3 and GTF have nine columns, but this line has {len(row)}")
    peptide = bool(_PEPTIDE.fullmatch(kind))
    if not (kind in _WANTED or peptide or "is_circular" in row[8].lower()):
        return
    piece, values = _place(features, row), attributes(row[8])
    if values.get("transcript_id") == ["unknown_transcript_1"]:  # in NCBI's older GTF, every gene without an mRNA
        del values["transcript_id"]
    if kind in _CDS or peptide:
        _add_cds(features, row, index, piece, values, peptide)
    elif kind == "stop_codon":
        for transcript in _transcript_ids(values):
            features.transcripts[piece.contig, transcript].stops.add(piece)
    elif kind in _TRANSCRIPT:
        own = features.transcripts[piece.contig, first(values, "ID", "transcript_id") or next(iter(values), "")]
        own.spans.add(piece)
        own.aliases += [first(values, "transcript_id"), first(values, "Name"), jgi_name(values)]
        own.frameshift |= _has_frameshift(values)
    elif kind in _PRODUCT:
        for transcript in values.get("Derives_from", ()):
            features.transcripts[piece.contig, transcript].aliases += [first(values, "ID"), first(values, "Name")]
    elif first(values, "Is_circular", "is_circular").lower() == "true" and piece.start == 0:
        features.circles[piece.contig] = max(piece.end, features.circles.get(piece.contig, 0))


def read_features(path: PathLike) -> Features:
    features = Features()
    with rereadable(path) as source:
        for index, row in enumerate(rows(source, numeric=(3, 4), columns=9)):
            if row[0].startswith(">"):  # In GFF3, a FASTA header implies the ##FASTA line.
                break
            _add(features, row, index)
        regions = filter(None, (_SEQUENCE_REGION.fullmatch(line) for _, line in numbered_pieces(source)))
        features.lengths = {unquote(region[1]): int(region[2]) for region in regions}
    if all(key.peptide for key in features.codings):
        raise InputError("has no CDS lines, so no protein can be placed; expected gene models as GFF3 or GTF", path)
    return features
