"""`cavscan project`: calls and tracks from protein to genome coordinates."""

from __future__ import annotations

import argparse
import logging
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from cavscan.cli.lines import write_lines
from cavscan.cli.reading import add_reading, reading
from cavscan.errors import InputError, UsageError

if TYPE_CHECKING:
    from cavscan.genome.projection import Outline, Unplaced

log = logging.getLogger(__name__)

MOST_NAMED = 20  # unplaced proteins on standard error


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("calls", metavar="CALLS", help="a scan's BED, TSV or GFF3, or another annotation of proteins")
    parser.add_argument("--genes", metavar="GFF3_OR_GTF", required=True, help="the gene models of the proteins")
    parser.add_argument("--proteins", metavar="FASTA", help="place only proteins whose length agrees with their CDS")
    parser.add_argument("--bed", metavar="FILE", help="spliced BED12 (default: standard output)")
    parser.add_argument("--gff3", metavar="FILE", help="GFF3, with each call's protein and residues")
    parser.add_argument("--tracks", metavar="DIR", help="a scan's folder of bedGraph tracks, to project too")
    parser.add_argument("--genome-tracks", metavar="DIR", help="the folder for the projected tracks")
    parser.add_argument("--unplaced", metavar="TSV", help="every call and protein that has no place, with the reason")
    add_reading(parser)


def _outlines(args: argparse.Namespace) -> dict[str, Outline] | None:
    from cavscan.formats.bedgraph import read_lengths
    from cavscan.genome.projection import Outline
    from cavscan.read.fasta import read_proteins

    lengths = read_lengths(args.tracks) if args.tracks else {}
    if not args.proteins:
        return {protein: Outline(length) for protein, length in lengths.items()} if args.tracks else None
    outlines = {protein.id: Outline.of(protein) for protein in read_proteins(args.proteins, **reading(args))}
    for protein, length in lengths.items():
        if outlines.setdefault(protein, Outline(length)).length != length:
            found = outlines[protein].length
            raise InputError(f"{protein} has {found} residues, but its tracks have {length}", args.proteins)
    return outlines


def _name(unplaced: Sequence[Unplaced], listed: str | None) -> None:
    reasons = {entry.protein: entry.reason for entry in unplaced}
    for protein in list(reasons)[:MOST_NAMED]:
        log.warning("not placed: %s: %s", protein, reasons[protein])
    if len(reasons) > MOST_NAMED:
        log.warning("not placed: %d more proteins; %s lists all", len(reasons) - MOST_NAMED, listed or "--unplaced")


def run(args: argparse.Namespace) -> None:
    if bool(args.tracks) != bool(args.genome_tracks):
        raise UsageError("--tracks and --genome-tracks go together: the folder to read, and the folder to write")
    from cavscan.analysis.evaluation import winners
    from cavscan.formats.bedgraph import SUFFIX, track_files, track_paths
    from cavscan.genome.genes import Genes
    from cavscan.genome.output import bed12_lines, gff3_lines, unplaced_lines
    from cavscan.genome.projection import Projector
    from cavscan.genome.tracks import projecting_tracks
    from cavscan.read.annotations import read_regions_on
    from cavscan.system.files import check_outputs
    from cavscan.write.folder import check_neighbours

    bed = args.bed or (None if args.gff3 or args.genome_tracks else "-")
    inputs = [args.calls, args.genes, args.proteins, args.tracks, *track_paths(args.tracks)]
    check_outputs([bed, args.gff3, args.unplaced], inputs, [args.genome_tracks])
    if args.genome_tracks:
        check_neighbours([bed, args.gff3, args.unplaced], args.genome_tracks, SUFFIX)
    tracks, outlines = track_files(args.tracks) if args.tracks else {}, _outlines(args)
    lengths = {protein: outline.length for protein, outline in (outlines or {}).items()}
    calls, genes = winners(read_regions_on(args.calls, lengths, args.proteins or args.tracks)), Genes(args.genes)
    projector = Projector(genes, outlines)
    placed, unplaced = projector.project_all(calls)
    with projecting_tracks(tracks, projector, args.genome_tracks) if args.tracks else nullcontext():
        write_lines(
            [(bed, bed12_lines(placed)), (args.gff3, gff3_lines(placed)), (args.unplaced, unplaced_lines(unplaced))]
        )
    _name(unplaced, args.unplaced)
    if calls and not any(genes.find(call.protein)[0] for call in calls):
        log.warning("no protein's id is in %s, whose ids look like %s", args.genes, genes.example)
    log.info("placed %d of %d calls", len(calls) - sum(entry.call is not None for entry in unplaced), len(calls))
