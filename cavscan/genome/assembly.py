"""Joining CDS lines into coding sequences, in the order of translation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from cavscan.genome.cds import Cds, Piece
from cavscan.genome.features import Coding, Features, Key, Line, Transcript, is_trans_spliced

LONGEST_SLIP = 6  # bases that a ribosome may read twice; a longer overlap is two coding sequences
# NCBI's other exceptions mark a protein that is not the translation of its CDS.
_HARMLESS = ("ribosomal slippage", "trans-splicing", "RNA editing", "alternative start codon")


def _by_position(lines: Sequence[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: line.piece.start, reverse=lines[0].piece.strand == "-")


def _as_stated(lines: Sequence[Line]) -> list[Line] | None:
    """The order that the file gives, for lines whose positions do not tell it."""
    ranks = {line.rank for line in lines}
    if None not in ranks and len(ranks) == len(lines):
        return sorted(lines, key=lambda line: line.rank or 0)
    # NCBI lists the lines together and in order. Sorting the file loses that order, and sets them apart.
    return list(lines) if lines[-1].row - lines[0].row == len(lines) - 1 else None


def _overlap(lines: Sequence[Line]) -> bool:
    pieces = sorted(line.piece for line in lines)
    return any(a.gap_to(b) is not None and a.end - b.start > LONGEST_SLIP for a, b in pairwise(pieces))


def _phases_agree(lines: Sequence[Line]) -> bool:
    expected = lines[0].phase or 0
    for line in lines:
        if line.phase not in (None, expected):
            return False
        expected = (expected - line.piece.length) % 3
    return True


def _wrapped(piece: Piece, circle: int | None) -> list[Piece]:
    """GFF3 lets a feature run past the end of a circular contig."""
    if circle is None or piece.end <= circle:
        return [piece]
    beyond = piece._replace(start=max(piece.start - circle, 0), end=piece.end - circle)
    parts = [piece._replace(end=circle), beyond] if piece.start < circle else [beyond]
    return parts if piece.strand == "+" else parts[::-1]


def _has_stop(last: Piece, transcript: Transcript) -> bool | None:
    """Whether the CDS ends with its stop codon or before it, by the transcript's stop_codon lines."""
    gaps = [(gap, stop.length) for stop in transcript.stops if (gap := last.gap_to(stop)) is not None]
    if any(gap == -length for gap, length in gaps):
        return True
    return False if any(gap >= 0 for gap, _ in gaps) else None


def _ordered(lines: Sequence[Line], coding: Coding, circle: int | None) -> list[Line] | None:
    scattered = len({(line.piece.contig, line.piece.strand) for line in lines}) > 1
    ends = {position for line in lines for position in (line.piece.start, line.piece.end)}
    # Some tools number exons from the left on either strand, so only ranks that go to and fro overrule positions.
    ranks = [line.rank for line in _by_position(lines) if line.rank is not None]
    shuffled = ranks not in (sorted(ranks), sorted(ranks, reverse=True))
    if not (scattered or shuffled or is_trans_spliced(coding.attributes) or {0, circle} <= ends):
        return _by_position(lines)
    # Ensembl's GFF3 lists trans-spliced lines together too, but by position.
    if scattered and not is_trans_spliced(coding.attributes) and lines[0].rank is None:
        return None
    stated = _as_stated(lines)
    return stated if stated and _phases_agree(stated) else None


def _fault(key: Key, lines: Sequence[Line], transcript: Transcript) -> str:
    if any(line.piece.strand not in ("+", "-") for line in lines):
        return "its CDS has no strand"
    if key.contig and not key.protein and (len(transcript.spans) > 1 or sum(s.length for s in transcript.stops) > 3):
        return f"several transcripts on {key.contig} have the id {key.transcript}"
    return "its CDS lines overlap" if key.contig and _overlap(lines) else ""


def _joined(key: Key, coding: Coding, lines: Sequence[Line], features: Features) -> Cds:
    contig, values = lines[0].piece.contig, coding.attributes
    transcript = features.transcripts[contig, key.transcript]
    if fault := _fault(key, lines, transcript):
        return Cds(key.transcript, (lines[0].piece,), fault=fault)
    ordered = _ordered(lines, coding, features.circles.get(contig))
    if ordered is None:
        fault = "its CDS is trans-spliced or spans the origin, and the file does not give the order of the pieces"
        return Cds(key.transcript, (lines[0].piece,), fault=fault)

    pieces = [part for line in ordered for part in _wrapped(line.piece, features.circles.get(line.piece.contig))]
    phase = ordered[0].phase or 0
    whole = (sum(piece.length for piece in pieces) - phase) % 3 == 0
    doubts = [f"its CDS is marked {text!r}" for text in values.get("exception", ()) if text not in _HARMLESS]
    if not whole and not _phases_agree(ordered):
        doubts.append("the phases of its CDS lines disagree with their lengths")
    ensembl = "protein_version" in values or key.protein.startswith("ENS") or lines[0].id.startswith("CDS:")
    has_stop = _has_stop(ordered[-1].piece, transcript) if whole else None
    return Cds(key.transcript, tuple(pieces), phase, has_stop, ensembl, " and ".join(doubts))


def assemble(key: Key, coding: Coding, features: Features) -> Iterator[tuple[str, Cds]]:
    """The coding sequences that the lines with one key make, each with the ID of its first line."""
    lines = list({(line.piece, line.id): line for line in coding.lines}.values())
    ids = dict.fromkeys(line.id for line in lines)
    # An mRNA may have several CDS features, each with an ID. Gene finders give an ID to each line of a single one.
    if len(ids) > 1 and _overlap(lines):
        for name in ids:
            yield name, _joined(key, coding, [line for line in lines if line.id == name], features)
    else:
        yield lines[0].id, _joined(key, coding, lines, features)
