"""`cavscan plot`."""

import argparse
import logging

from cavscan.cli.reading import reading
from cavscan.cli.report import add_scan_files

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_scan_files(parser)
    parser.add_argument(
        "--protein",
        metavar="ID",
        help="the protein to draw, if there are several: its id, or one field of an id like sp|Q9NHV9|VAV_DROME",
    )
    parser.add_argument(
        "--known", metavar="FILE", help="annotations to draw too: BED, GFF3, --domtblout or InterProScan"
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="the figure: .svg, .pdf or .png")


def run(args: argparse.Namespace) -> None:
    # Without a home folder matplotlib keeps its cache in a temporary one, which is no cause for alarm.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)

    from cavscan.formats.bedgraph import track_paths
    from cavscan.read.fasta import read_proteins
    from cavscan.report.canvas import figure_format
    from cavscan.report.figure import plot_protein
    from cavscan.report.inputs import assemble, find_protein, regions_on
    from cavscan.system.files import check_outputs

    figure_format(args.out)
    check_outputs([args.out], [args.calls, args.proteins, args.known, *track_paths(args.tracks)])
    proteins = list(read_proteins(args.proteins, **reading(args)))
    protein = find_protein(proteins, args.protein)
    own = regions_on(proteins, args.proteins, args.calls, protein.id)
    known = regions_on(proteins, args.proteins, args.known, protein.id) if args.known else []
    plot_protein(assemble([protein], own, args.tracks)[0], args.out, known)
    log.info("wrote %s", args.out)
