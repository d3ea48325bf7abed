"""The lines of a GFF3 or GTF file that bear on coding sequences, gathered by transcript."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from cavscan.errors import InputError
from cavscan.formats.tables import Row, attributes, rows
from cavscan.genome.cds import Piece
from cavscan.system.files import PathLike

Attributes = dict[str, list[str]]

_CDS = ("cds", "so:0000316")
_TRANSCRIPT = ("mrna", "transcript")
_PRODUCT = ("polypeptide", "protein")
_PHASES = {"0": 0, "1": 1, "2": 2, ".": None, "": None}
_WANTED = {*_CDS, *_TRANSCRIPT, *_PRODUCT, "stop_codon", "region"}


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


@dataclass(slots=True)
class Features:
    codings: dict[Key, Coding] = field(default_factory=dict)
    transcripts: defaultdict[tuple[str, str], Transcript] = field(default_factory=lambda: defaultdict(Transcript))
    """By contig and id."""
    circles: dict[str, int] = field(default_factory=dict)
    """The lengths of circular contigs."""


def first(values: Attributes, *keys: str) -> str:
    """The first value that any of the keys has."""
    return next((value for key in keys for value in values.get(key, ()) if value), "")


def is_trans_spliced(values: Attributes) -> bool:
    return any("trans-splicing" in exception for exception in values.get("exception", ()))


def _transcript_ids(values: Attributes) -> list[str]:
    """GFF3 lets transcripts share a line. A prokaryote's CDS may stand alone, and GFF2 names it by a bare word."""
    own = first(values, "ID", "transcript_id", "gene_id", "locus_tag", "Name") or next(iter(values), "")
    return values.get("Parent") or [first(values, "transcript_id") or own]


def _add_cds(features: Features, row: Row, index: int, piece: Piece, values: Attributes) -> None:
    if row[7] not in _PHASES:
        raise row.error(f"the phase (column 8) is {row[7][:30]!r}, not 0, 1, 2 or .")
    rank = first(values, "part", "exon_number").partition("/")[0]
    line = Line(piece, _PHASES[row[7]], first(values, "ID"), int(rank[:9]) if rank.isdecimal() else None, index)
    contig = "" if is_trans_spliced(values) else piece.contig
    for transcript in _transcript_ids(values):
        key = Key(contig, first(values, "gene_id"), transcript, first(values, "protein_id"))
        features.codings.setdefault(key, Coding(row[1], values)).lines.append(line)


def read_features(path: PathLike) -> Features:
    features = Features()
    for index, row in enumerate(rows(path, numeric=(3, 4), columns=9)):
        kind = row[2].lower()
        if len(row) < 8 or (kind in _CDS and len(row) < 9):
            raise row.error(f"GFF3 and GTF have nine columns, but this line has {len(row)}")
        if kind not in _WANTED:
            continue
        piece, values = Piece(unquote(row[0]), *row.span(3, 4, first=1), row[6]), attributes(row[8])
        if not piece.contig or not piece.contig.isprintable():
            raise row.error(f"the contig (column 1) is {row[0][:30]!r}, which BED cannot hold")
        if values.get("transcript_id") == ["unknown_transcript_1"]:  # in NCBI's older GTF, every gene without an mRNA
            del values["transcript_id"]
        if kind in _CDS:
            _add_cds(features, row, index, piece, values)
        elif kind == "stop_codon":
            for transcript in _transcript_ids(values):
                features.transcripts[piece.contig, transcript].stops.add(piece)
        elif kind in _TRANSCRIPT:
            own = first(values, "ID", "transcript_id") or next(iter(values), "")
            features.transcripts[piece.contig, own].spans.add(piece)
            features.transcripts[piece.contig, own].aliases += [first(values, "transcript_id"), first(values, "Name")]
        elif kind in _PRODUCT:
            for transcript in values.get("Derives_from", ()):
                features.transcripts[piece.contig, transcript].aliases += [first(values, "ID"), first(values, "Name")]
        elif first(values, "Is_circular") == "true":
            features.circles[piece.contig] = piece.end
    if not features.codings:
        raise InputError("has no CDS lines, so no protein can be placed; expected gene models as GFF3 or GTF", path)
    return features
