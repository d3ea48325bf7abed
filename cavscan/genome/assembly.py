"""Joining CDS lines into coding sequences, in the order of translation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from cavscan.cds import Cds, Piece
from cavscan.genome.features import Coding, Features, Key, Line, Transcript, first, is_trans_spliced

LONGEST_SLIP = 6  # bases that a ribosome may read twice; a longer overlap is two coding sequences
# NCBI's other exceptions mark a protein that is not the translation of its CDS.
_HARMLESS = ("ribosomal slippage", "trans-splicing", "RNA editing", "alternative start codon")
_OPEN_START = {"+": "start_range", "-": "end_range"}  # NCBI's marks of a missing 5' end, by strand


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


def _unrolled(lines: Sequence[Line], transcript: Transcript, circle: int | None) -> Sequence[Line]:
    """The lines of a gene across the origin, with those after the origin counted on from the contig's end."""
    pieces = sorted(line.piece for line in lines)
    if circle is None or len({(piece.contig, piece.strand) for piece in pieces}) > 1:
        return lines
    start = min((span.start for span in transcript.spans if span.end > circle), default=0)
    if len(pieces) == 2 and not transcript.spans and pieces[0].start == 0 and pieces[1].end == circle:
        start = pieces[1].start
    return [line._replace(piece=line.piece.moved(circle)) if line.piece.end <= start else line for line in lines]


def _around_another_gene(lines: Sequence[Line], features: Features) -> bool:
    """Whether two lines hold the first base and the last coding base of their contig, with a gene between them."""
    if len(lines) != 2 or (low := min(line.piece for line in lines)).start > 0:
        return False
    high = max(line.piece for line in lines)
    others = [[line.piece for line in coding.lines] for coding in features.by_contig[low.contig]]
    edges = {low.start, low.end, high.start, high.end}  # An isoform shares one of them.
    strangers = (pieces for pieces in others if all(edges.isdisjoint((it.start, it.end)) for it in pieces))
    return all(piece.end <= high.end for pieces in others for piece in pieces) and any(
        low.end < piece.end and piece.start < high.start for pieces in strangers for piece in pieces
    )


def _may_cross_origin(lines: Sequence[Line], transcript: Transcript, features: Features) -> bool:
    """The signs that positions do not give the order, on a contig that no line marks as circular, as in a GTF."""
    *earlier, last = lines = _by_position(lines)
    ranks = [line.rank for line in lines if line.rank is not None]
    stops_early = any(line.piece.gap_to(stop) in (0, -stop.length) for line in earlier for stop in transcript.stops)
    return (
        (last.piece.strand == "+" and ranks != sorted(ranks))
        or (stops_early and _has_stop(last.piece, transcript) is None)
        or _around_another_gene(lines, features)
    )


def _across_origin(lines: Sequence[Line]) -> list[Line] | None:
    """The order of their ranks, unless a converter has only numbered the lines by position."""
    stated = _as_stated(lines) if all(line.rank is not None for line in lines) else None
    return stated if stated and stated != _by_position(lines) and _phases_agree(stated) else None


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


def _fault(key: Key, coding: Coding, lines: Sequence[Line], features: Features) -> str:
    contig, pieces = lines[0].piece.contig, [line.piece for line in lines]
    transcript, whole = features.transcripts[contig, key.transcript], sum(piece.length for piece in pieces) % 3 == 0
    if any(piece.strand not in ("+", "-") for piece in pieces):
        return "its CDS has no strand"
    if any(piece.start < 0 or piece.length <= 0 for piece in pieces):
        return f"its CDS starts before base 1 or after its end, and no line marks {contig} with Is_circular=true"
    if key.contig and not key.protein and (len(transcript.spans) > 1 or sum(s.length for s in transcript.stops) > 3):
        return f"several transcripts on {key.contig} have the id {key.transcript}"
    # miniprot aligns whole codons, and its GTF has no mark for a frameshift.
    if transcript.frameshift or (coding.source == "miniprot" and not (whole and _phases_agree(_by_position(lines)))):
        return "its CDS has a frameshift, so its codons cannot be counted"
    if key.peptide and lines[0].phase is None and first(coding.attributes, _OPEN_START[pieces[0].strand]):
        return "it is a peptide whose start is missing, so its frame is unknown"
    if (length := features.lengths.get(key.contig)) and contig not in features.circles:
        unrolled = [line.piece for line in (_unrolled(lines, transcript, length) if transcript.spans else lines)]
        if min(piece.start for piece in unrolled) < length < max(piece.end for piece in unrolled):
            return f"its CDS runs past the {length:,} bases of {contig}, which no line marks with Is_circular=true"
    return "its CDS lines overlap" if key.contig and _overlap(lines) else ""


def _joined(key: Key, coding: Coding, lines: Sequence[Line], features: Features) -> Cds:
    contig, values = lines[0].piece.contig, coding.attributes
    transcript = features.transcripts[contig, key.transcript]
    if fault := _fault(key, coding, lines, features):
        return Cds(key.transcript, (lines[0].piece,), fault=fault)
    circle = features.circles.get(contig)
    if key.contig and circle is None and _may_cross_origin(lines, transcript, features):
        ordered = _across_origin(lines)
    else:
        ordered = _ordered(_unrolled(lines, transcript, circle) if key.contig else lines, coding, circle)
    if ordered is None:
        fault = "its CDS is trans-spliced or spans the origin, and the file does not give the order of the pieces"
        return Cds(key.transcript, (lines[0].piece,), fault=fault)

    pieces = [part for line in ordered for part in _wrapped(line.piece, features.circles.get(line.piece.contig))]
    phase = ordered[0].phase or 0
    whole = (sum(piece.length for piece in pieces) - phase) % 3 == 0
    doubts = [f"its CDS is marked {text!r}" for text in values.get("exception", ()) if text not in _HARMLESS]
    if not whole and not _phases_agree(ordered):
        doubts.append("the phases of its CDS lines disagree with their lengths")
    elif not whole and transcript.stops:
        doubts.append("its stop codon is out of frame")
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
