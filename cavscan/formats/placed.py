"""Calls and hits on a contig, as BED12 and GFF3, and the genes that they lie in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cavscan.cds import Piece, as_runs
from cavscan.core import Call, Hit, Protein, Region, Result
from cavscan.formats import gff3, hits
from cavscan.formats.bed import bed_name, bed_score, colour
from cavscan.formats.merged import column5


class Line(NamedTuple):
    """Lines go into a file by contig, and then by start."""

    contig: str
    start: int
    text: str


@dataclass(frozen=True, slots=True)
class Projection:
    """A call on one strand of one contig."""

    call: Region
    transcript: str
    blocks: tuple[Piece, ...]
    """By rising position, apart from one another."""
    part: int = 1
    parts: int = 1
    """Over 1 where the ribosome steps back, the transcript is trans-spliced or the gene spans the origin."""


def projections(call: Region, transcript: str, pieces: Iterable[Piece]) -> list[Projection]:
    """`pieces` hold the call's codons, in the order of translation."""
    runs = as_runs(pieces)
    return [Projection(call, transcript, run, part, len(runs)) for part, run in enumerate(runs, 1)]


def _on_own_gene(call: Region, protein: Protein) -> list[Projection]:
    return projections(call, protein.cds.id, protein.cds.place(call.start, call.end)) if protein.cds else []


def _bed12(projection: Projection, score: int, shade: str, thin: bool) -> Line:
    blocks = projection.blocks
    (contig, start, _, strand), end = blocks[0], blocks[-1].end
    sizes = ",".join(str(block.length) for block in blocks)
    offsets = ",".join(str(block.start - start) for block in blocks)
    text = (
        f"{contig}\t{start}\t{end}\t{bed_name(projection.call.motif)}\t{score}\t{strand}\t"
        f"{start}\t{start if thin else end}\t{shade}\t{len(blocks)}\t{sizes}\t{offsets}\n"
    )
    return Line(contig, start, text)


def bed12(projection: Projection) -> Line:
    call = projection.call
    return _bed12(projection, column5(call), colour(call) if isinstance(call, Call) else "0", call.lost)


def _feature(place: Piece, kind: str, column9: str, score: str = ".", phase: str = ".") -> Line:
    where = f"{gff3.escape_seqid(place.contig)}\tcavscan\t{kind}\t{place.start + 1}\t{place.end}"
    return Line(place.contig, place.start, f"{where}\t{score}\t{place.strand}\t{phase}\t{column9}\n")


def _match(projection: Projection, identifier: str, known: dict[str, str], more: str) -> Iterator[Line]:
    call, blocks = projection.call, projection.blocks
    values = {
        "ID": identifier,
        **known,
        "motif": call.motif.id,
        "protein": call.protein,
        "residues": f"{call.start + 1}-{call.end}",
        "transcript": projection.transcript,
        "part": f"{projection.part}/{projection.parts}" if projection.parts > 1 else "",
    }
    whole = blocks[0]._replace(end=blocks[-1].end)
    yield _feature(whole, "protein_match", gff3.column9(values) + more, f"{call.score:.2f}")
    yield from (_feature(block, "match_part", gff3.column9({"Parent": identifier})) for block in blocks)


def match(projection: Projection, identifier: str, go_terms: Sequence[str] = ()) -> Iterator[Line]:
    """A call's protein_match, and then its parts."""
    call = projection.call
    known = gff3.attributes(call) if isinstance(call, Call) else {"Name": call.motif.name or call.motif.id}
    terms = ";Ontology_term=" + ",".join(map(gff3.escape, go_terms)) if go_terms else ""
    return _match(projection, identifier, known, terms)


def calls_bed(result: Result) -> Iterator[Line]:
    return (bed12(projection) for call in result.calls for projection in _on_own_gene(call, result.protein))


def calls_gff3(result: Result) -> Iterator[Line]:
    placed = ((call, each) for call in result.calls for each in _on_own_gene(call, result.protein))
    for number, (call, projection) in enumerate(placed, 1):
        yield from match(projection, f"{call.protein}.{number}", result.terms_of(call))


def _of_hit(hit: Hit) -> list[Projection]:
    return _on_own_gene(Region(hit.protein.id, hit.start, hit.end, hit.motif, hit.score), hit.protein)


def hit_bed(hit: Hit) -> Iterator[Line]:
    return (_bed12(each, bed_score(hit.score), hits.colour(hit), not hit.significant) for each in _of_hit(hit))


def hit_gff3(hit: Hit) -> Iterator[Line]:
    values, target = hits.attributes(hit)
    for each in _of_hit(hit):
        identifier = f"{hit.protein.id}:{hit.start + 1}-{hit.end}:{hit.motif.id}" + f":{each.part}" * (each.parts > 1)
        yield from _match(each, identifier, values, f";{target}")


def gene_lines(protein: Protein) -> Iterator[str]:
    """Its CDS as GFF3, in the way of NCBI's files, which `project` reads."""
    if not (cds := protein.cds) or cds.fault:
        return
    phase, scattered = cds.phase, len({(piece.contig, piece.strand) for piece in cds.pieces}) > 1
    for number, piece in enumerate(cds.pieces, 1):
        values = {
            "ID": protein.id,
            "protein_id": protein.id,
            "Note": protein.description,
            "partial": cds.partial,
            "exception": "trans-splicing" * scattered,
            "part": str(number) * (len(cds.pieces) > 1),
        }
        yield _feature(piece, "CDS", gff3.column9(values), phase=str(phase)).text
        phase = (phase - piece.length) % 3
