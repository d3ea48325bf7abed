"""Projected calls as BED12 and GFF3, and the table of what has no place."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from cavscan.core import Region
from cavscan.formats import gff3
from cavscan.formats.headed import cell
from cavscan.formats.placed import Projection, bed12, match
from cavscan.genome.genes import Genes
from cavscan.genome.projection import Unplaced

log = logging.getLogger(__name__)

MOST_NAMED = 20  # unplaced proteins on standard error


def bed12_lines(projections: Iterable[Projection]) -> Iterator[str]:
    return (bed12(projection).text for projection in projections)


def gff3_lines(projections: Iterable[Projection]) -> Iterator[str]:
    """Sorted by position, as tabix needs, with every parent before its parts."""
    yield gff3.HEADER
    lines = [line for number, each in enumerate(projections, 1) for line in match(each, f"match{number}")]
    yield from (line.text for line in sorted(lines, key=lambda line: line[:2]))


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
