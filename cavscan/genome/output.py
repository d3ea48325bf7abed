"""Projected calls as BED12 and GFF3, and the table of what has no place."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from cavscan.core import Call, Region
from cavscan.formats import gff3
from cavscan.formats.bed import bed_name, colour
from cavscan.formats.headed import cell
from cavscan.formats.merged import column5
from cavscan.genome.cds import Piece
from cavscan.genome.genes import Genes
from cavscan.genome.projection import Projection, Unplaced

log = logging.getLogger(__name__)

MOST_NAMED = 20  # unplaced proteins on standard error


def bed12_lines(projections: Iterable[Projection]) -> Iterator[str]:
    for projection in projections:
        call, blocks = projection.call, projection.blocks
        contig, start, _, strand = blocks[0]
        end = blocks[-1].end
        shade = colour(call) if isinstance(call, Call) else "0"
        sizes = ",".join(str(block.length) for block in blocks)
        offsets = ",".join(str(block.start - start) for block in blocks)
        yield (
            f"{contig}\t{start}\t{end}\t{bed_name(call.motif)}\t{column5(call)}\t{strand}\t"
            f"{start}\t{end}\t{shade}\t{len(blocks)}\t{sizes}\t{offsets}\n"
        )


def _features(number: int, projection: Projection) -> Iterator[tuple[Piece, str, str, dict[str, str]]]:
    """The place, type, score and attributes of a call's protein_match, then of its parts."""
    call, blocks = projection.call, projection.blocks
    known = gff3.attributes(call) if isinstance(call, Call) else {"Name": call.motif.name or call.motif.id}
    values = {
        "ID": f"match{number}",
        **known,
        "motif": call.motif.id,
        "protein": call.protein,
        "residues": f"{call.start + 1}-{call.end}",
        "transcript": projection.transcript,
        "part": f"{projection.part}/{projection.parts}" if projection.parts > 1 else "",
    }
    yield blocks[0]._replace(end=blocks[-1].end), "protein_match", f"{call.score:.2f}", values
    for block in blocks:
        yield block, "match_part", ".", {"Parent": values["ID"]}


def gff3_lines(projections: Iterable[Projection]) -> Iterator[str]:
    """Sorted by position, as tabix needs, with every parent before its parts."""
    yield gff3.HEADER
    features = [feature for entry in enumerate(projections, 1) for feature in _features(*entry)]
    for (contig, start, end, strand), kind, score, values in sorted(features, key=lambda feature: feature[0][:2]):
        place = f"{start + 1}\t{end}\t{score}\t{strand}"
        yield f"{gff3.escape_seqid(contig)}\tcavscan\t{kind}\t{place}\t.\t{gff3.column9(values)}\n"


def unplaced_lines(unplaced: Iterable[Unplaced]) -> Iterator[str]:
    """Positions are 1-based and inclusive, and empty for a protein without a call."""
    yield "protein\tstart\tend\tmotif\treason\n"
    for entry in unplaced:
        call = f"{entry.call.start + 1}\t{entry.call.end}\t{cell(entry.call.motif.id)}" if entry.call else "\t\t"
        yield f"{cell(entry.protein)}\t{call}\t{cell(entry.reason)}\n"


def log_outcome(calls: Sequence[Region], unplaced: Sequence[Unplaced], genes: Genes, listed: str | None) -> None:
    reasons = {entry.protein: entry.reason for entry in unplaced}
    for protein in list(reasons)[:MOST_NAMED]:
        log.warning("not placed: %s: %s", protein, reasons[protein])
    if len(reasons) > MOST_NAMED:
        log.warning("not placed: %d more proteins; %s lists all", len(reasons) - MOST_NAMED, listed or "--unplaced")
    if calls and not any(genes.find(call.protein)[0] for call in calls):
        log.warning("no protein's id is in %s, whose ids look like %s", genes.path, genes.example)
    log.info("placed %d of %d calls", len(calls) - sum(entry.call is not None for entry in unplaced), len(calls))
