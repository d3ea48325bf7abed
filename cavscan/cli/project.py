"""`cavscan project`: calls and tracks from protein to genome coordinates."""

import argparse
from contextlib import nullcontext

from cavscan.cli.lines import write_lines
from cavscan.cli.reading import add_reading, reading
from cavscan.errors import UsageError
from cavscan.system.outputs import check_outputs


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


def run(args: argparse.Namespace) -> None:
    from cavscan.formats.bedgraph import SUFFIX, track_files, track_paths
    from cavscan.genome.genes import Genes
    from cavscan.genome.output import bed12_lines, gff3_lines, log_outcome, unplaced_lines
    from cavscan.genome.projection import Projector, read_outlines
    from cavscan.genome.tracks import projecting_tracks
    from cavscan.read.annotations import read_regions_on
    from cavscan.write.folder import check_neighbours

    if bool(args.tracks) != bool(args.genome_tracks):
        raise UsageError("--tracks and --genome-tracks go together: the folder to read, and the folder to write")
    bed = args.bed or (None if args.gff3 or args.genome_tracks else "-")
    inputs = [args.calls, args.genes, args.proteins, args.tracks, *track_paths(args.tracks)]
    check_outputs([bed, args.gff3, args.unplaced], inputs, [args.genome_tracks])
    if args.genome_tracks:
        check_neighbours([bed, args.gff3, args.unplaced], args.genome_tracks, SUFFIX)
    tracks = track_files(args.tracks) if args.tracks else {}
    projector = Projector(Genes(args.genes), read_outlines(args.proteins, args.tracks, **reading(args)))
    regions = read_regions_on(args.calls, projector.lengths, args.proteins or args.tracks)
    calls = [region for region in regions if not region.lost]
    placed, unplaced = projector.project_all(calls)
    with projecting_tracks(tracks, projector, args.genome_tracks) if args.tracks else nullcontext():
        write_lines(
            [(bed, bed12_lines(placed)), (args.gff3, gff3_lines(placed)), (args.unplaced, unplaced_lines(unplaced))]
        )
    log_outcome(calls, unplaced, projector.genes, args.unplaced)
